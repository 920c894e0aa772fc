//! The one source of events: the message engine, by the host's monotonic clock.

use super::entry;
use crate::Result;

/// Whether a source's events are delivered in the order of their timestamps.
#[derive(Clone, Copy)]
pub enum Order {
    /// They are.
    Ordered,
}

/// Where events come from.
pub struct Source {
    /// Its name.
    pub name: &'static str,
    /// What it is.
    pub help: &'static str,
    /// The order of its events.
    pub order: Order,
    /// The rate of its clock.
    pub ticks_per_second: i64,
}

/// The index of the engine.
pub const ENGINE: i32 = 0;

static ALL: &[Source] = &[Source {
    name: "message_engine",
    help: "The matching of messages, timed by the host's monotonic clock",
    order: Order::Ordered,
    ticks_per_second: 1_000_000_000,
}];

impl Source {
    /// The source with an index.
    pub fn at(index: i32) -> Result<&'static Self> {
        entry(ALL, index)
    }

    /// `MPI_T_source_get_timestamp`.
    pub fn now(&self) -> i64 {
        (os::clock::now() * self.ticks_per_second as f64) as i64
    }
}

pub(super) fn engine_time() -> i64 {
    ALL[ENGINE as usize].now()
}

/// `MPI_T_source_get_num`.
pub fn count() -> Result<usize> {
    super::count(ALL)
}
