//! The names of jobs, processes and machines.

use serde::{Deserialize, Serialize};

use crate::Key;

/// Names the processes that were started together. Drawn at random, so that separately started
/// jobs can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId(pub u64);

impl JobId {
    /// A name that also tells whether the job has more ranks than CPUs. Whoever knows the members
    /// of a group thereby agrees on its crowding, with no exchange.
    pub fn new(random: u64, crowded: bool) -> Self {
        Self(random << 2 | u64::from(crowded))
    }

    /// The name for the same job under `--check`, on which groups agree in the same way.
    #[must_use]
    pub fn checked(self) -> Self {
        Self(self.0 | 2)
    }

    /// The name of the `index`-th program that a script runs in this job's seats.
    #[must_use]
    pub fn nth(self, index: u32) -> Self {
        Self(self.0.wrapping_add(u64::from(index) << 2))
    }

    /// Whether the job's ranks look for mistakes.
    pub fn is_checked(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether the job's ranks must share CPUs.
    pub fn is_crowded(self) -> bool {
        self.0 & 1 == 1
    }

    /// Draws the name of a new job.
    pub fn random(crowded: bool) -> std::io::Result<Self> {
        crate::key::random().map(|bytes| Self::new(u64::from_ne_bytes(bytes), crowded))
    }
}

/// Names a process among all jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    /// The job that it was started in.
    pub job: JobId,
    /// Its rank in that job.
    pub rank: u32,
}

/// Names the processes that can share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Machine(pub u64);

impl Machine {
    /// The one that this process is on.
    pub fn this() -> Self {
        Self(Key::from_text(os::host::identity().as_bytes()).fingerprint())
    }
}
