//! Groups, matching, message protocols, requests and progress.
//!
//! [`Engine`] is the protocol state of one process. It never blocks, and touches no clock or
//! thread, so [`sim`] can run many of them in one test. [`Pml`] puts an engine behind a lock, and
//! adds the one loop that waits and the helper thread.

pub mod atlas;
mod channel;
mod context;
mod driver;
mod engine;
mod group;
mod hosts;
mod matching;
mod request;
pub mod sim;
mod task;
mod wire;

pub use bootstrap::{JobId, ProcessId};
pub use transport::{Desks, Heap, Nearness, Spot, Stores, View};

pub use channel::{Channel, Route};
pub use context::Context;
pub use driver::{Guard, Pml, Watcher};
pub use engine::{Counters, Engine, MessageId, Mode, Outstanding, Reduction, Tap};
pub use engine::{Event, Events, Happening, Observer, Topic};
pub use group::Group;
pub use hosts::Hosts;
pub use matching::{Envelope, Pattern};
pub use request::{Failure, NO_SOURCE, NO_TAG, RequestId, Status, Truncated};
pub use task::{Handler, Step, Task};
pub use wire::{EAGER_LIMIT, NOTICE_LIMIT};
