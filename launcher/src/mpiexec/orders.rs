//! What the supervisor and the agents say to each other.
//!
//! An agent on another host reads a [`Briefing`] from its standard input, and then calls the
//! supervisor over TCP once for each [`Greeting`]. On its last call it takes [`Order`]s and gives
//! [`News`].

use std::net::SocketAddr;
use std::sync::Arc;

use bootstrap::ledger::Account;
use bootstrap::network::Network;
use bootstrap::protocol::{Program, Report, Seat, SpawnReply};
use bootstrap::switchboard::Site;
use bootstrap::{Capacity, JobId, Key, PortName, ProcessId};
use serde::{Deserialize, Serialize};

use super::binding::Binding;
use super::hosts::Means;
use super::output::Style;
use crate::diagnosis::Member;
use crate::failure::Failure;

#[derive(Clone, Serialize, Deserialize)]
pub struct Briefing {
    /// It comes first, so that any version can read it.
    pub version: String,
    /// Opens the supervisor's door, at one of the addresses.
    pub key: Key,
    pub addresses: Vec<SocketAddr>,
    /// What the supervisor calls the host. Agents that Slurm starts ask Slurm.
    pub host: Option<String>,
    pub means: Means,
    pub style: Style,
}

/// What a call is for. It follows the name of the caller's host.
#[derive(Serialize, Deserialize)]
pub enum Greeting {
    /// The ranks' standard output or error, after an empty answer.
    Output(usize),
    /// A rank's standard input.
    Input,
    Agent(Introduction),
}

#[derive(Serialize, Deserialize)]
pub struct Introduction {
    pub site: Site,
    pub capacity: Capacity,
    /// The time of day at which the host's monotonic clock was zero.
    pub epoch: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    /// Start agents on these hosts.
    Summon(Vec<String>, Box<Briefing>),
    /// Start this host's ranks of a job, which is at this place among its sites.
    Start(Arc<Commission>, u32),
    /// Signal all jobs.
    Signal(i32),
    /// Kill all that is left of a job.
    Kill(u32),
    /// Forget a job. If it has ended well, spare what its ranks left running.
    Dismiss {
        job: u32,
        ended_well: bool,
    },
    /// Give [`News::Seen`]. Unless `in_any_case`, all that matters is whether all ranks are
    /// blocked.
    Look {
        survey: u64,
        roll_call: u64,
        in_any_case: bool,
    },
    CallRoll(u64),
    AllowBuffering,
    /// Answer the process that gave [`News::Spawn`] with this number.
    Answer(u64, SpawnReply),
    /// Tell it that its children have ended.
    HangUp(u64),
    /// Copy the rest of the output, and exit.
    Finish,
}

/// A job, as each agent needs it.
#[derive(Serialize, Deserialize)]
pub struct Commission {
    pub number: u32,
    /// The name of its first world, from which the others' follow.
    pub id: JobId,
    pub programs: Vec<Program>,
    pub network: Arc<Network>,
    pub binding: Binding,
    /// The rank that gets standard input.
    pub reader: Option<u32>,
    pub universe_size: u32,
    pub has_other_hosts: bool,
    pub parent_port: Option<PortName>,
    /// If it is profiled, how many events each rank's first ledger has room for.
    pub ledger_events: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    /// A process has called `MPI_Init` in a seat.
    Joined(Seat, ProcessId),
    /// What that process has reported.
    Report(Seat, Report),
    /// Its lifeline has closed.
    Left(Seat),
    /// What its ledger held in the end.
    Account(Seat, ProcessId, Account),
    /// A rank has ended, with this wait status, and maybe in an MPI call.
    Exited(Seat, i32, Option<String>),
    /// A job cannot go on.
    Failed(u32, Failure),
    /// The agent cannot go on.
    Broke(Failure),
    /// A process asks for a new job. The number stands for it in orders.
    Spawn(u64, Vec<Program>, PortName),
    /// The ranks of all jobs, for a survey. There are none if that needs only to know that one is
    /// free.
    Seen(u64, Option<Vec<Member>>),
    /// The command that was to start agents on these hosts has ended, and said this.
    SummonsEnded(Vec<String>, String),
}

/// As in `rank 3 of spawned job 1`.
pub fn name(seat: Seat) -> String {
    crate::diagnosis::name_ranks([seat])
}

pub fn desertion(seat: Seat) -> Failure {
    Failure::new(1, format!("{} ended without calling MPI_Finalize", name(seat)))
}
