//! Windows, epochs and atomics for one-sided communication.
//!
//! A [`Window`] checks each call against its epoch and its target's bounds, and hands it to one of
//! two paths. All members of a window use the same path, so accumulates on different paths never
//! meet.
//!
//! | Path | Windows | Data | Accumulates are atomic through |
//! |---|---|---|---|
//! | `direct` | allocated, shared | loads and stores in one shared segment | CPU atomics, or the target's gate |
//! | `message` | created, dynamic | notices, and sends for long data | the target's engine lock |

mod access;
mod create;
mod direct;
mod epoch;
mod error;
mod message;
mod synchronise;
mod update;
mod window;

pub use access::{Completion, Target};
pub use create::{Allocation, Excuse, Placement};
pub use epoch::LockKind;
pub use error::{Error, Result};
pub use update::{ElementUpdate, Rule, Update};
pub use window::{Part, Window};

use os::lock;
