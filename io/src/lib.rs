//! Files, views and collective I/O.
//!
//! A [`View`] turns a stream of bytes into spans of the file, and [`Data`] is the program's buffer
//! as such a stream. An access moves one to the other, alone or together with the other ranks.
//!
//! Each access is written once, as an `async` function that makes its own system calls and awaits
//! only messages and user code. A blocking call runs it on the caller's thread, and a nonblocking
//! one on the file's worker thread. It is never polled under the engine's lock.

mod collective;
mod conversion;
mod data;
mod error;
mod file;
mod hints;
mod independent;
mod mode;
mod runner;
mod shared;
mod storage;
mod team;
mod view;
mod worker;

pub use conversion::{Callback, Method, Widths};
pub use data::Data;
pub use error::{Error, Kind, Result};
pub use file::{Access, Displacement, File, Position, Scope, Whence};
pub use hints::Hints;
pub use mode::{Direction, Mode};
pub use storage::delete;
pub use view::View;

use os::lock;

/// Makes `buffer` at least `len` bytes long.
fn grow(buffer: &mut Vec<u8>, len: usize) -> Result<()> {
    if buffer.try_reserve(len.saturating_sub(buffer.len())).is_err() {
        return error::fail!(NoMem, "there is no memory for a buffer of {len} bytes");
    }
    buffer.resize(len.max(buffer.len()), 0);
    Ok(())
}
