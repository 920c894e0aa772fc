//! The Fortran entry points. Each converts its arguments and calls the C function of its name.
//!
//! This source is built once for each family of libraries, around what `../generator` writes for
//! that family. It is linked to the C library by name alone, so it knows no crate of the runtime.
//!
//! # Safety
//! Every `unsafe fn` here has one contract, MPI's: an [`Address`] is a sentinel, or points to an
//! argument of the type that the standard gives it.

use std::ffi::{c_int, c_void};

#[macro_use]
mod export;

mod callback;
mod handle;
mod number;
mod procedure;
#[cfg(descriptors)]
mod section;
mod text;

unsafe extern "C" {
    safe fn oxmpi_fortran_loaded();
}

/// From now on `MPI_Abi_get_fortran_info` describes Fortran's types.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = oxmpi_fortran_loaded;

/// An argument, as Fortran passes it.
type Address = *mut c_void;

/// Reads an argument.
#[inline(always)]
unsafe fn read<T>(address: Address) -> T {
    // SAFETY: the crate's contract.
    unsafe { address.cast::<T>().read() }
}

/// Sets an argument.
#[inline(always)]
unsafe fn write<T>(address: Address, value: T) {
    // SAFETY: the crate's contract.
    unsafe { address.cast::<T>().write(value) }
}

/// Sets `ierror`, which is null where the caller left it out.
#[inline(always)]
unsafe fn report(ierror: Address, code: c_int) {
    if !ierror.is_null() {
        // SAFETY: the crate's contract.
        unsafe { write(ierror, code) }
    }
}

/// Lends a variable to a procedure.
#[inline(always)]
fn lend<T>(variable: &mut T) -> Address {
    std::ptr::from_mut(variable).cast()
}

// It declares every pointer as an `Address`, where the other modules have typed ones.
#[allow(clashing_extern_declarations)]
#[allow(unused, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
