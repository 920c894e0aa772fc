//! What a process that has been blocked for a while says of itself.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::{JobId, ProcessId};

/// A process in which a thread sleeps in MPI until another wakes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stall {
    /// Of each thread that sleeps so, the calls that it is in.
    pub stacks: Vec<Stack>,
    /// The first few sends and receives that wait for a peer, and the last probe that found
    /// nothing.
    pub pending: Vec<Transfer>,
    /// The first few messages that have arrived and wait for a receive.
    pub unmatched: Vec<Transfer>,
    /// Whether `--check` holds sends of it that would otherwise have completed.
    pub holds_sends: bool,
    /// Why it might go on even if no other process moved.
    pub doubts: Vec<Doubt>,
    /// The other jobs that could wake it.
    pub acquaintances: Vec<JobId>,
    /// Its queues, and what it has sent.
    pub traffic: Traffic,
}

/// Calls, innermost first: each one's file, and its address there.
pub type Stack = Vec<(OsString, u64)>;

/// One end of a message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    /// Which end.
    pub role: Role,
    /// The other end, unless any will do or it is unknown.
    pub peer: Option<ProcessId>,
    /// The tag, unless any will do.
    pub tag: Option<i32>,
    /// The communicator, unless the transfer is the library's own business.
    pub comm: Option<Communicator>,
    /// Whether it is a step of a collective.
    pub is_collective: bool,
}

/// What a process does with a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It sends it.
    Send,
    /// It receives it.
    Receive,
    /// It looks for it.
    Probe,
}

/// A communicator, as a report names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Communicator {
    /// The same on all members.
    pub context: u64,
    /// Empty if it has none.
    pub name: String,
    /// The size of the process's own group.
    pub size: u32,
}

/// A reason why a blocked process is not proof of a deadlock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// A thread is not asleep in MPI.
    Thread,
    /// A debugger is attached.
    Debugger,
    /// A timer may run a signal handler.
    Timer,
    /// A port is open.
    Port,
    /// A generalised request is pending.
    GeneralisedRequest,
    /// It has met a job that its launcher cannot see.
    Stranger,
    /// Bytes may be on their way over a network.
    Network,
}

/// Queue depths and traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    /// Receives that wait for a message.
    pub posted: u64,
    /// Messages that wait for a receive.
    pub unexpected: u64,
    /// Bytes sent, collectives' included.
    pub bytes_sent: u64,
    /// Frames handed to the transport.
    pub frames_sent: u64,
    /// Frames taken from the transport.
    pub frames_received: u64,
}
