//! Partitioned communication.
//!
//! The n-th send and the n-th receive that two processes initialise with one tag derive the same
//! context, so pairing them takes no message. Partitions leave as soon as they are ready: a
//! [`Header`] says where in the packed data they belong, and the data follows it. So the two sides
//! may divide the data differently.

mod receive;
mod send;

use std::sync::Mutex;

use pml::Context;
use rustc_hash::FxHashMap;

pub use receive::{parrived, precv_init};
pub use send::{pready, pready_list, pready_range, psend_init};

use crate::buffer::Kept;
use crate::context::Purpose;
use crate::request::{Operation, Rich};
use crate::{Buffer, Comm, Request, Result, Tag, Type, fail, lock};

const HEADER_TAG: i32 = 0;
const DATA_TAG: i32 = 1;

/// The offset of the data that follows, doubled, plus one if it is the last of its round.
type Header = u64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    To(u32),
    From(u32),
}

/// How many partitioned operations a communicator has initialised, by peer and tag.
#[derive(Default)]
pub(crate) struct Pairings(Mutex<FxHashMap<(Direction, i32), u64>>);

fn next_context(comm: &Comm, direction: Direction, tag: Tag) -> Context {
    let mut counts = lock(&comm.pairings.0);
    let count = counts.entry((direction, tag.get())).or_default();
    *count += 1;
    Purpose::Partitioned.of(comm.channel().context()).derive(tag.get() as u64).derive(*count)
}

/// A buffer in equal parts.
pub struct Partitions {
    whole: Kept,
    count: usize,
    /// The elements and the packed bytes of one part.
    elements: usize,
    bytes: usize,
}

impl Partitions {
    /// Checks a buffer of `count` partitions with `elements` each.
    ///
    /// # Safety
    /// As for [`Buffer::new`].
    pub unsafe fn new(base: *mut u8, count: i32, elements: usize, ty: &Type) -> Result<Self> {
        let Ok(count) = usize::try_from(count) else {
            return fail!(Arg, "the number of partitions, {count}, is negative");
        };
        let Ok(all) = i64::try_from(count.saturating_mul(elements)) else {
            return fail!(Count, "{count} partitions of {elements} exceed the address space");
        };
        // SAFETY: by the caller's promise.
        let whole = unsafe { Buffer::new(base, all, ty) }?;
        let bytes = whole.bytes().checked_div(count).unwrap_or(0);
        Ok(Self { whole: whole.keep(), count, elements, bytes })
    }

    fn checked(&self, partition: i32) -> Result<usize> {
        match usize::try_from(partition) {
            Ok(partition) if partition < self.count => Ok(partition),
            _ => fail!(Arg, "there is no partition {partition} among {}", self.count),
        }
    }
}

/// Calls `act` on the operation of a partitioned request, and blames its errors on the request.
fn with<T: Operation, R>(
    request: Request,
    what: &str,
    act: impl FnOnce(&Rich, &T) -> Result<R>,
) -> Result<R> {
    let refusal = || fail!(Request, "the request is not a partitioned {what}");
    let Some(rich) = request.as_rich()? else { return refusal() };
    let outcome = rich.operation().map_or_else(refusal, |operation| act(rich, operation));
    outcome.map_err(|error| rich.blame(error))
}
