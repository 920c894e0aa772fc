//! Callbacks and attributes.
//!
//! A callback that has extra state gets a C function that calls it. The others, and attributes,
//! need the C library to know that they are Fortran's: see [`Mark`].

use std::ffi::c_int;
use std::ptr::null_mut;

use crate::generated::{Datatype, Handle, SUCCESS, null_conversions};
use crate::handle::Object;
use crate::{Address, lend, read, write};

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
    /// A copy, as the caller's variable may be gone before the procedures run.
    state: isize,
    variable: Address,
}

impl Bundle {
    /// It lives until [`grequest_free`]. A data representation is never freed.
    pub unsafe fn leak(procedures: [Address; 3], variable: Address) -> Address {
        // SAFETY: the crate's contract.
        lend(Box::leak(Box::new(Self { procedures, state: unsafe { read(variable) }, variable })))
    }

    /// Lends the state to a procedure. MPICH and Open MPI lend the caller's variable itself, so a
    /// procedure that changes its state means to change that.
    unsafe fn with_state(bundle: *mut Self, procedure: impl FnOnce(Address) -> c_int) -> c_int {
        // SAFETY: `leak` made the bundle. A program that assigns to the state keeps its variable.
        unsafe {
            let before = (*bundle).state;
            let mut state = before;
            let code = procedure(lend(&mut state));
            if state != before {
                (*bundle).state = state;
                write((*bundle).variable, state);
            }
            code
        }
    }
}

/// Calls a procedure of a bundle with these arguments and then `ierror`, which it gives back.
/// `$state` names the extra state among them.
macro_rules! call {
    ($bundle:ident[$at:ident], |$state:ident| $($argument:expr),*) => {
        // SAFETY: the crate's contract, and `Bundle::leak` made the state that C passes back.
        unsafe {
            type Procedure = unsafe extern "C-unwind" fn($(call!(@ $argument),)* Address);
            let procedure = std::mem::transmute::<Address, Procedure>((*$bundle).procedures[$at]);
            Bundle::with_state($bundle, |$state| {
                let mut ierror = SUCCESS;
                procedure($($argument,)* lend(&mut ierror));
                ierror
            })
        }
    };
    (@ $argument:expr) => { Address };
}

/// The procedure at `AT` in its bundle, as C calls it. So are those below.
pub unsafe extern "C-unwind" fn grequest_query<const AT: usize>(
    bundle: *mut Bundle,
    status: Address,
) -> c_int {
    call!(bundle[AT], |state| state, status)
}

pub unsafe extern "C-unwind" fn grequest_free<const AT: usize>(bundle: *mut Bundle) -> c_int {
    let code = call!(bundle[AT], |state| state);
    // SAFETY: `Bundle::leak` made it, and this is the request's last callback.
    drop(unsafe { Box::from_raw(bundle) });
    code
}

pub unsafe extern "C-unwind" fn grequest_cancel<const AT: usize>(
    bundle: *mut Bundle,
    mut complete: c_int,
) -> c_int {
    call!(bundle[AT], |state| state, lend(&mut complete))
}

pub unsafe extern "C-unwind" fn file_extent<const AT: usize>(
    datatype: Handle,
    extent: Address,
    bundle: *mut Bundle,
) -> c_int {
    let datatype = &mut Datatype::to_fortran(datatype);
    call!(bundle[AT], |state| lend(datatype), extent, state)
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
    let (count, position) = (lend(&mut count), lend(&mut position));
    call!(bundle[AT], |state| user, lend(datatype), count, file, position, state)
}

/// `function`, unless `procedure` is `MPI_CONVERSION_FN_NULL` under any of its names.
pub fn unless_null(procedure: Address, function: Address) -> Address {
    if null_conversions().contains(&procedure) { null_mut() } else { function }
}
