//! Shared segments, sleep and wake, sockets, processes and CPU topology, on either [`backend`].

pub mod activity;
pub mod backend;
pub mod bytes;
pub mod cache;
pub mod clock;
pub mod cpus;
mod fence;
pub mod futex;
pub mod host;
pub mod jitter;
mod launch;
pub mod lending;
mod lock;
pub mod memory;
pub mod poller;
pub mod process;
pub mod remote;
mod segment;
pub mod socket;
#[cfg(target_os = "linux")]
pub mod stack;
pub mod stdio;
pub mod tcp;
pub mod tether;
pub mod thread;

pub use fence::RemoteFence;
pub use launch::Launch;
pub use lock::lock;
pub use segment::Segment;

/// Only ELF programs are looked into.
#[cfg(not(target_os = "linux"))]
pub mod stack {
    /// The calls that this thread is known to be in.
    pub fn calls() -> Vec<(std::path::PathBuf, u64)> {
        Vec::new()
    }
}
