//! Shared segments, sleep and wake, and CPU topology.

mod segment;

pub use segment::Segment;
