//! The callbacks of generalised requests.

use std::ffi::{c_int, c_void};

use runtime::grequest::Callbacks;
use runtime::{Result, Status, fail};

use super::{load_status, store_status};
use crate::fault::{Blame, Checked};
use crate::{Abi, RawStatus, code};

/// `MPI_Grequest_query_function`.
pub type QueryFn<A> = unsafe extern "C-unwind" fn(*mut c_void, *mut RawStatus<A>) -> c_int;
/// `MPI_Grequest_free_function`.
pub type FreeFn = unsafe extern "C-unwind" fn(*mut c_void) -> c_int;
/// `MPI_Grequest_cancel_function`.
pub type CancelFn = unsafe extern "C-unwind" fn(*mut c_void, c_int) -> c_int;

/// A callback that the program must give.
pub fn required<F>(function: Option<F>) -> Result<F> {
    function.map_or_else(|| fail!(Arg, "the function is a null pointer"), Ok)
}

/// The three callbacks and their state.
pub unsafe fn grequest_callbacks<A: Abi>(
    query: Option<QueryFn<A>>,
    free: Option<FreeFn>,
    cancel: Option<CancelFn>,
    extra_state: *mut c_void,
) -> Checked<Callbacks> {
    let (query, free) = (required(query)?, required(free).part(1)?);
    let cancel = required(cancel).part(2)?;
    let state = extra_state.expose_provenance();
    Ok(Callbacks {
        query: Box::new(move |status: &mut Status| {
            let mut raw = RawStatus::<A>::default();
            store_status::<A>(&mut raw, *status);
            // SAFETY: the crate's contract.
            let returned = unsafe { query(state as *mut c_void, &mut raw) };
            *status = load_status::<A>(raw);
            code::returned::<A>(returned, "query")
        }),
        // SAFETY: the crate's contract.
        free: Box::new(move || code::returned::<A>(unsafe { free(state as *mut c_void) }, "free")),
        cancel: Box::new(move |complete| {
            // SAFETY: the crate's contract.
            code::returned::<A>(unsafe { cancel(state as *mut c_void, complete.into()) }, "cancel")
        }),
    })
}
