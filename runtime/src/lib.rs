//! MPI's objects as a Rust API.
//!
//! Each MPI function is one function here. It takes checked arguments in the order of the C
//! binding and returns the outputs, and it sees no ABI's numbers.

// `new` gives the program a handle, as the MPI call does.
#![allow(clippy::new_ret_no_self)]

mod arguments;
mod attribute;
mod buffer;
mod class;
mod error;
mod info;
mod name;
mod object;
pub mod op;
pub mod status;
mod table;
pub mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arguments::{Comparison, Dest, Root, SendMode, Source, SplitType, Tag, ThreadLevel, count};
pub use attribute::{Attributes, Copier, Deleter, Keyval, Stored, Value};
pub use buffer::Buffer;
pub use class::Class;
pub use error::{Code, Error, Result};
pub use info::{Hints, Info};
pub use name::Name;
pub use object::{Held, Id, Kind, Object, Table};
pub use op::Op;
pub use status::Status;
pub use types::Type;

/// Locks a mutex. A panic ends the job, so poisoning tells nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
