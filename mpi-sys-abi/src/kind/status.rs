//! Statuses.

use std::ffi::c_int;
use std::ptr::NonNull;

use runtime::{Result, Source, Status, Tag, fail};

use super::{Place, Sink, sink};
use crate::fault::{Blame, Checked};
use crate::status::Layout;
use crate::{Abi, RawStatus};

/// The ABI's number for a source.
#[inline(always)]
pub fn source_number<A: Abi>(source: Source) -> c_int {
    match source {
        Source::Rank(rank) => rank.cast_signed(),
        Source::Any => A::ANY_SOURCE,
        Source::Null => A::PROC_NULL,
    }
}

/// Writes every field, but `MPI_ERROR` only for a null or inactive request.
#[inline(always)]
pub fn store_status<A: Abi>(raw: &mut RawStatus<A>, status: Status) {
    *raw.source() = source_number::<A>(status.source);
    *raw.tag() = status.tag.map_or(A::ANY_TAG, Tag::get);
    raw.set_hidden(status.bytes, status.cancelled);
    if status.inactive {
        *raw.error() = A::SUCCESS;
    }
}

/// Reads a status that the program may have written anything in.
pub fn load_status<A: Abi>(mut raw: RawStatus<A>) -> Status {
    let source = match *raw.source() {
        any if any == A::ANY_SOURCE => Source::Any,
        null if null == A::PROC_NULL => Source::Null,
        rank => Source::Rank(rank.cast_unsigned()),
    };
    let tag = Some(*raw.tag()).filter(|&tag| tag != A::ANY_TAG).map(Tag::reported);
    let (bytes, cancelled) = raw.hidden();
    Status { source, tag, bytes, cancelled, inactive: false }
}

/// A status that the program passes in, and that the call may change.
pub unsafe fn status_mut<'a, A: Abi>(raw: *mut RawStatus<A>) -> Checked<&'a mut RawStatus<A>> {
    if raw.addr().cast_signed() == A::STATUS_IGNORE || raw.is_null() {
        fail!(Arg, "MPI_STATUS_IGNORE and a null pointer are not allowed here")?;
    }
    // SAFETY: the crate's contract.
    Ok(unsafe { &mut *raw })
}

/// A copy of a status that the program passes in.
pub unsafe fn status_copy<A: Abi>(raw: *const RawStatus<A>) -> Checked<RawStatus<A>> {
    // SAFETY: the crate's contract, and nothing is written.
    unsafe { status_mut::<A>(raw.cast_mut()).copied() }
}

/// What a status that the program passes in says.
pub unsafe fn status_in<A: Abi>(raw: *const RawStatus<A>) -> Checked<Status> {
    // SAFETY: the crate's contract.
    unsafe { status_copy::<A>(raw).map(load_status::<A>) }
}

/// Where a status is returned, unless it is `MPI_STATUS_IGNORE`.
pub struct StatusOut<A: Abi>(Option<NonNull<RawStatus<A>>>);

impl<A: Abi> StatusOut<A> {
    /// Refuses a null pointer, unless that is how the ABI ignores a status.
    #[inline(always)]
    pub unsafe fn new(raw: *mut RawStatus<A>) -> Result<Self> {
        match NonNull::new(raw) {
            _ if raw.addr().cast_signed() == A::STATUS_IGNORE => Ok(Self(None)),
            None => fail!(Arg, "the pointer is null, which is not MPI_STATUS_IGNORE"),
            place => Ok(Self(place)),
        }
    }

    /// Stores a status.
    #[inline(always)]
    pub fn set(&self, status: Status) {
        if let Some(mut place) = self.0 {
            // SAFETY: the caller of `new` vouched for the pointer.
            let raw = unsafe { place.as_mut() };
            store_status::<A>(raw, status);
        }
    }

    /// Stores the status that a failed operation still has, as a truncated receive does.
    #[inline(always)]
    pub fn check<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|error| error.status().into_iter().for_each(|status| self.set(status)))
    }
}

/// Where the status of a blocking operation is returned.
#[inline(always)]
pub unsafe fn status<A: Abi>(raw: *mut RawStatus<A>) -> Checked<impl Sink<Result<Status>>> {
    // SAFETY: the crate's contract.
    let status = unsafe { StatusOut::<A>::new(raw)? };
    Ok(move |outcome| {
        status.set(status.check(outcome)?);
        Ok(())
    })
}

/// Where a flag, and a status if the flag is set, are returned.
#[inline(always)]
pub unsafe fn flagged_status<A: Abi>(
    flag: *mut c_int,
    status: *mut RawStatus<A>,
) -> Checked<impl Sink<Result<Option<Status>>>> {
    // SAFETY: the crate's contract.
    let (flag, status) = unsafe { (Place::new(flag)?, StatusOut::<A>::new(status).part(1)?) };
    Ok(move |outcome: Result<Option<Status>>| {
        let done = outcome.as_ref().map_or_else(runtime::Error::status, |status| *status);
        flag.set(done.is_some().into());
        done.into_iter().for_each(|done| status.set(done));
        Ok(outcome.map(drop)?)
    })
}

/// Where a whole status is copied to, for a binding that lays it out as C does.
pub unsafe fn converted_status<A: Abi>(raw: *mut RawStatus<A>) -> Checked<impl Sink<RawStatus<A>>> {
    // SAFETY: the crate's contract.
    let place = unsafe { status_mut::<A>(raw)? };
    Ok(sink(move |status| *place = status))
}
