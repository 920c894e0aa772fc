//! Requests, and the outputs of the calls that complete them.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::slice;

use runtime::request::{Requests, Statuses};
use runtime::{Class, Code, Error, Request, Result, Status};

use super::{Place, Sink, StatusOut, array_mut, output, store_status};
use crate::fault::{Blame, Checked};
use crate::handle::{Handle, Word, no_object};
use crate::status::Layout;
use crate::{Abi, Raw, RawStatus, code};

/// Where a new request is returned.
#[inline(always)]
pub unsafe fn new_request<A: Abi>(raw: *mut Raw<A>) -> Checked<impl Sink<Request>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, |request: Request| Request::raw::<A, _>(Some(request.id()))) }
}

/// A request, which may not be null.
#[inline]
pub fn request<A: Abi>(raw: Raw<A>) -> Checked<Request> {
    let id = A::decode::<Request>(raw.bits());
    let invalid = || no_object::<A, Request>(raw.bits(), Class::Request, "request").into();
    id.map(Request::from_id).ok_or_else(invalid)
}

/// A request, or `MPI_REQUEST_NULL`.
pub fn optional_request<A: Abi>(raw: Raw<A>) -> Checked<Option<Request>> {
    if Request::is_null::<A>(raw) { Ok(None) } else { request::<A>(raw).map(Some) }
}

/// A request that the call leaves as it is, although C passes its address.
#[inline]
pub unsafe fn kept_request<A: Abi>(raw: *mut Raw<A>) -> Checked<Request> {
    // SAFETY: the crate's contract.
    request::<A>(unsafe { Place::new(raw)? }.get())
}

/// A request that the call sets to null.
pub unsafe fn freed_request<A: Abi>(raw: *mut Raw<A>) -> Checked<(Request, impl FnOnce())> {
    // SAFETY: the crate's contract.
    let place = unsafe { Place::new(raw)? };
    Ok((request::<A>(place.get())?, move || place.set(Request::raw::<A, _>(None))))
}

/// Request handles, read and cleared where they are.
pub struct RequestArray<A: Abi, Handles>(Handles, PhantomData<A>);

impl<A: Abi, Handles: AsRef<[Raw<A>]> + AsMut<[Raw<A>]>> Requests for RequestArray<A, Handles> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.0.as_ref().len()
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<Request> {
        let raw = self.0.as_ref()[index];
        match A::decode::<Request>(raw.bits()) {
            Some(id) => Some(Request::from_id(id)),
            None if Request::is_null::<A>(raw) => None,
            None => Some(Request::INVALID),
        }
    }

    #[inline(always)]
    fn clear(&mut self, index: usize) {
        self.0.as_mut()[index] = Request::raw::<A, _>(None);
    }
}

/// One request to complete.
#[inline(always)]
pub unsafe fn pending<A: Abi>(raw: *mut Raw<A>) -> Checked<impl Requests> {
    // SAFETY: the crate's contract.
    unsafe { Place::new(raw)? };
    // SAFETY: the crate's contract, and it is not null.
    Ok(RequestArray::<A, _>(slice::from_mut(unsafe { &mut *raw }), PhantomData))
}

/// A count and that many requests to complete.
#[inline(always)]
pub unsafe fn all_pending<A: Abi>(count: c_int, raw: *mut Raw<A>) -> Checked<impl Requests> {
    // SAFETY: the crate's contract.
    let handles = unsafe { array_mut(raw, super::count::<A>(count)?).part(1)? };
    Ok(RequestArray::<A, _>(handles, PhantomData))
}

/// One request to ask about.
pub fn watched<A: Abi>(raw: Raw<A>) -> Checked<impl Requests> {
    Ok(RequestArray::<A, _>([raw], PhantomData))
}

/// A count and that many requests to ask about.
pub unsafe fn all_watched<A: Abi>(count: c_int, raw: *const Raw<A>) -> Checked<impl Requests> {
    // SAFETY: the crate's contract.
    let handles = unsafe { super::array(raw, super::count::<A>(count)?).part(1)? };
    Ok(RequestArray::<A, _>(handles.to_vec(), PhantomData))
}

/// The caller's statuses. There are none for `MPI_STATUSES_IGNORE`.
struct StatusArray<A: Abi>(&'static mut [RawStatus<A>]);

impl<A: Abi> Statuses for StatusArray<A> {
    #[inline(always)]
    fn set(&mut self, index: usize, status: Status) {
        if let Some(raw) = self.0.get_mut(index) {
            store_status::<A>(raw, status);
        }
    }

    fn set_error(&mut self, index: usize, code: Code) {
        if let Some(raw) = self.0.get_mut(index) {
            *raw.error() = code::number::<A>(code);
        }
    }
}

/// Room for a status for each request.
#[inline(always)]
pub unsafe fn statuses<A: Abi>(
    raw: *mut RawStatus<A>,
    len: usize,
) -> Checked<impl Statuses + use<A>> {
    let ignored = raw.addr().cast_signed() == A::STATUSES_IGNORE;
    // SAFETY: the crate's contract.
    Ok(StatusArray::<A>(unsafe { array_mut(raw, if ignored { 0 } else { len })? }))
}

/// Where it is returned whether all requests are complete, which they are if some failed.
#[inline]
pub unsafe fn all_done<A: Abi>(flag: *mut c_int) -> Checked<impl Sink<Result<bool>>> {
    // SAFETY: the crate's contract.
    let flag = unsafe { Place::new(flag)? };
    Ok(move |outcome: Result<bool>| {
        let done = outcome.as_ref().map_or_else(|error| error.class() == Class::InStatus, |d| *d);
        flag.set(done.into());
        Ok(outcome.map(drop)?)
    })
}

/// A completed request's index, or `None` if none was active, and its status.
type Any = (Option<usize>, Status);

fn failed_one(error: &Error) -> Option<Any> {
    Some((error.index(), error.status()?))
}

fn index_number<A: Abi>(index: Option<usize>) -> c_int {
    index.map_or(A::UNDEFINED, |index| index as c_int)
}

/// Where the index and status of one completed request are returned.
#[inline]
pub unsafe fn one_done<A: Abi>(
    index: *mut c_int,
    status: *mut RawStatus<A>,
) -> Checked<impl Sink<Result<Any>>> {
    // SAFETY: the crate's contract.
    let (index, status) = unsafe { (Place::new(index)?, StatusOut::<A>::new(status).part(1)?) };
    Ok(move |outcome: Result<Any>| {
        let done = outcome.as_ref().map_or_else(failed_one, |done| Some(*done));
        index.set(index_number::<A>(done.and_then(|(index, _)| index)));
        done.into_iter().for_each(|(_, done)| status.set(done));
        Ok(outcome.map(drop)?)
    })
}

/// The same, with a flag that says whether there was one.
#[inline]
pub unsafe fn maybe_one_done<A: Abi>(
    index: *mut c_int,
    flag: *mut c_int,
    status: *mut RawStatus<A>,
) -> Checked<impl Sink<Result<Option<Any>>>> {
    // SAFETY: the crate's contract.
    let (index, rest) =
        unsafe { (Place::new(index)?, super::flagged_status::<A>(flag, status).part(1)?) };
    Ok(move |outcome: Result<Option<Any>>| {
        let done = outcome.as_ref().map_or_else(failed_one, |done| *done);
        index.set(index_number::<A>(done.and_then(|(index, _)| index)));
        rest.put(outcome.map(|done| done.map(|(_, status)| status)))
    })
}

/// The count and indices of the requests that one call completed.
pub struct SomeDone<A> {
    count: Place<c_int>,
    indices: &'static mut [c_int],
    abi: PhantomData<A>,
}

impl<A: Abi> SomeDone<A> {
    /// Runs a call that gives these outputs, which it does even if some requests failed.
    #[inline]
    pub fn fill(
        self,
        call: impl FnOnce(&mut Option<usize>, &mut [c_int]) -> Result<()>,
    ) -> Result<()> {
        let mut count = Some(0);
        let outcome = call(&mut count, self.indices);
        self.count.set(index_number::<A>(count));
        outcome
    }
}

/// Room for those outputs, for `len` requests.
#[inline]
pub unsafe fn some_done<A: Abi>(
    outcount: *mut c_int,
    indices: *mut c_int,
    len: usize,
) -> Checked<SomeDone<A>> {
    // SAFETY: the crate's contract.
    let (count, indices) = unsafe { (Place::new(outcount)?, array_mut(indices, len).part(1)?) };
    Ok(SomeDone { count, indices, abi: PhantomData })
}
