//! Callbacks and attributes.
//!
//! A callback that has extra state gets a C function that calls it. The others, and attributes,
//! need the C library to know that they are Fortran's: see [`Mark`].

use std::ffi::c_int;
use std::ptr::null_mut;

use crate::generated::{Datatype, Handle, SUCCESS, null_conversions};
use crate::handle::Object;
use crate::{Address, lend, read};

unsafe extern "C" {
    safe fn oxmpi_fortran_mark(address: Address, bytes: usize);
}

/// While it lives, the C library takes this address for that of a Fortran procedure or integer.
pub struct Mark(pub Address);

impl Mark {
    /// Attributes that pass through the address are of type `Value`.
    pub fn new<Value>(address: Address) -> Self {
        oxmpi_fortran_mark(address, size_of::<Value>());
        Self(address)
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        oxmpi_fortran_mark(self.0, 0);
    }
}

/// The extra state that C holds for three Fortran procedures and their own.
pub struct Bundle {
    procedures: [Address; 3],
    state: isize,
}

impl Bundle {
    /// It lives until [`grequest_free`]. A data representation is never freed.
    pub unsafe fn leak(procedures: [Address; 3], state: Address) -> Address {
        // SAFETY: the crate's contract.
        lend(Box::leak(Box::new(Self { procedures, state: unsafe { read(state) } })))
    }
}

/// Calls a procedure of a bundle with these arguments and then `ierror`, which it gives back.
macro_rules! call {
    ($procedure:expr, $($argument:expr),*) => {{
        let mut ierror = SUCCESS;
        // SAFETY: the crate's contract, and `Bundle::leak` made the state that C passes back.
        unsafe {
            type Procedure = unsafe extern "C-unwind" fn($(call!(@ $argument),)* Address);
            std::mem::transmute::<Address, Procedure>($procedure)($($argument,)* lend(&mut ierror));
        }
        ierror
    }};
    (@ $argument:expr) => { Address };
}

/// The procedure at `AT` in its bundle, as C calls it. So are those below.
pub unsafe extern "C-unwind" fn grequest_query<const AT: usize>(
    bundle: *mut Bundle,
    status: Address,
) -> c_int {
    call!((*bundle).procedures[AT], (&raw mut (*bundle).state).cast(), status)
}

pub unsafe extern "C-unwind" fn grequest_free<const AT: usize>(bundle: *mut Bundle) -> c_int {
    // SAFETY: `Bundle::leak` made it, and this is the request's last callback.
    let mut bundle = unsafe { Box::from_raw(bundle) };
    call!(bundle.procedures[AT], lend(&mut bundle.state))
}

pub unsafe extern "C-unwind" fn grequest_cancel<const AT: usize>(
    bundle: *mut Bundle,
    mut complete: c_int,
) -> c_int {
    call!((*bundle).procedures[AT], (&raw mut (*bundle).state).cast(), lend(&mut complete))
}

pub unsafe extern "C-unwind" fn file_extent<const AT: usize>(
    datatype: Handle,
    extent: Address,
    bundle: *mut Bundle,
) -> c_int {
    let datatype = &mut Datatype::to_fortran(datatype);
    call!((*bundle).procedures[AT], lend(datatype), extent, (&raw mut (*bundle).state).cast())
}

pub unsafe extern "C-unwind" fn conversion<const AT: usize, Count>(
    user: Address,
    datatype: Handle,
    mut count: Count,
    file: Address,
    mut position: i64,
    bundle: *mut Bundle,
) -> c_int {
    let datatype = &mut Datatype::to_fortran(datatype);
    call!(
        (*bundle).procedures[AT],
        user,
        lend(datatype),
        lend(&mut count),
        file,
        lend(&mut position),
        (&raw mut (*bundle).state).cast()
    )
}

/// `function`, unless `procedure` is `MPI_CONVERSION_FN_NULL` under any of its names.
pub fn unless_null(procedure: Address, function: Address) -> Address {
    if null_conversions().contains(&procedure) { null_mut() } else { function }
}
