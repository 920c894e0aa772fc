//! How a process finds its job.

mod identity;

pub use identity::{JobId, ProcessId};
