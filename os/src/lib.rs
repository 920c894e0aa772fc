//! Shared segments, sleep and wake, and CPU topology.

pub mod activity;
pub mod backend;
pub mod bytes;
pub mod cache;
pub mod clock;
pub mod cpus;
mod fence;
pub mod futex;
pub mod host;
pub mod memory;
pub mod poller;
pub mod process;
pub mod remote;
mod segment;
pub mod socket;
pub mod stack;
pub mod stdio;
pub mod tcp;
pub mod tether;
pub mod thread;

pub use fence::RemoteFence;
pub use segment::Segment;
