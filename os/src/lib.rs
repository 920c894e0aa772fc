//! Shared segments, sleep and wake, and CPU topology.

pub mod cpus;
pub mod poller;
pub mod process;
mod segment;
pub mod socket;

pub use segment::Segment;
