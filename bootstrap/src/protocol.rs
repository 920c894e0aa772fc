//! What processes and their launcher say to each other.
//!
//! Each call on the launcher's door carries one [`Request`] and its reply. A process that joins
//! attaches one end of a socket pair, its lifeline. It writes [`Report`]s there and the launcher
//! writes nothing, so that each side takes the line's closing for the other's death.

use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::network::Network;
use crate::stall::Stack;
use crate::{JobId, Key, PortName};

/// The variable that tells a process its [`Seat`] and the launcher's key, as `job:rank:size:key`.
pub const SEAT_VARIABLE: &str = "OXMPI_SEAT";

/// The only argument of a launcher that a lone process starts for its children. Its standard input
/// is a link, on which it says its key, hears [`Report::Finalized`], and says its exit status.
pub const ADOPT_FLAG: &str = "--adopt-parent";

/// One of the places that a launcher started a program in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seat {
    /// The launcher's number for the job.
    pub job: u32,
    /// The rank in that job.
    pub rank: u32,
}

/// The value of [`SEAT_VARIABLE`].
#[derive(Clone, Copy, Debug)]
pub struct Invitation {
    /// Where the process belongs.
    pub seat: Seat,
    /// How many ranks the job has.
    pub size: u32,
    /// Opens the launcher's door.
    pub key: Key,
}

impl Invitation {
    /// The text for the variable.
    pub fn encode(&self) -> String {
        format!("{}:{}:{}:{}", self.seat.job, self.seat.rank, self.size, self.key)
    }

    pub(crate) fn decode(text: &str) -> Option<Self> {
        let mut fields = text.splitn(4, ':');
        let mut number = || fields.next()?.parse().ok();
        let (seat, size) = (Seat { job: number()?, rank: number()? }, number()?);
        Some(Self { seat, size, key: fields.next()?.parse().ok()? })
    }
}

/// Why a process calls on the launcher.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Takes a seat, with a lifeline attached. The reply is a [`JoinReply`].
    Join(Seat),
    /// Starts a job. The reply is a [`SpawnReply`], sent once all its ranks have joined. The
    /// launcher hangs up when the job ends.
    Spawn {
        /// What to run, in order of rank.
        programs: Vec<Program>,
        /// The port at which the parents wait.
        parent_port: PortName,
    },
}

/// The answer to [`Request::Join`].
#[derive(Debug, Serialize, Deserialize)]
pub enum JoinReply {
    /// The seat is the caller's. The job's segment is attached, and an empty message follows with
    /// the memory of the caller's [`Board`](crate::Board). If the job is profiled, another follows
    /// with that of its [`Ledger`](crate::ledger::Ledger).
    Welcome(Welcome),
    /// Another process has the seat, and the caller merely inherited its environment.
    Taken,
}

/// What a process learns when it joins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// The job's name.
    pub job: JobId,
    /// Where its ranks are.
    pub network: Arc<Network>,
    /// Which of the job's programs this process runs.
    pub appnum: u32,
    /// How many processes it makes sense to run in all.
    pub universe_size: u32,
    /// Whether the launcher may put spawned processes on other hosts.
    pub has_other_hosts: bool,
    /// Where the parents of a spawned job wait.
    pub parent_port: Option<PortName>,
    /// If the job is profiled, how many events each rank's ledger has room for.
    pub ledger_events: Option<usize>,
}

/// What a process writes on its lifeline.
#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// It may now exit.
    Finalized,
    /// It uses MPI again after all, as sessions allow.
    Resumed,
    /// Whether it has parted from all other jobs, so that none would wait for it if it failed.
    Independent(bool),
    /// It ends the job.
    Abort {
        /// The error code.
        code: i32,
        /// The reason.
        text: String,
    },
    /// `--check` has found something.
    Found(Finding),
}

/// The exit status of a job in which `--check` found a mistake.
pub const MISTAKEN: u8 = 122;

/// What `--check` has found in one process.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What follows from it.
    pub gravity: Gravity,
    /// What it is.
    pub text: String,
    /// The calls that led to it. It is empty if they would mislead.
    pub stack: Stack,
}

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gravity {
    /// It is told, and no more.
    Warning,
    /// The job goes on, and fails at its end.
    Mistake,
    /// As `Mistake`, for messages that nobody received. They explain sends that were held.
    Unreceived,
    /// The job cannot go on.
    Fatal,
}

/// One program of a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// How many ranks run it.
    pub count: u32,
    /// Its name or path.
    pub command: OsString,
    /// Its arguments, from the first on.
    pub arguments: Vec<OsString>,
    /// Its environment. A later entry overrides an earlier one.
    pub environment: Vec<(OsString, OsString)>,
    /// The folder that relative paths start from. Empty for the launcher's working directory.
    pub origin: OsString,
    /// Its working directory, if not the launcher's.
    pub directory: Option<OsString>,
    /// Folders to look for it in before those of `PATH`, separated by colons.
    pub search_path: Option<OsString>,
    /// The hosts to deal its ranks out over. With none, the launcher chooses.
    pub hosts: Vec<Slots>,
}

/// A host, and how many ranks it gets before the next has its turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slots {
    /// Its name or address.
    pub name: String,
    /// At least one.
    pub count: u32,
}

/// The answer to [`Request::Spawn`]: why it failed, if it did.
pub type SpawnReply = Result<(), String>;

/// `MPI_UNIVERSE_SIZE` when it is not set. Programs take a full universe to mean that they cannot
/// spawn, and here they always can.
pub fn default_universe_size(usable_cpus: u32, ranks: u32) -> u32 {
    usable_cpus.max(ranks + 1)
}

/// The exit status for an abort with `code`: its low byte, unless that would turn a failure into
/// success.
pub fn abort_status(code: i32) -> u8 {
    if code as u8 == 0 { u8::from(code != 0) } else { code as u8 }
}
