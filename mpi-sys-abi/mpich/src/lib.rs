//! `libmpi.so.12`: oxmpi behind the ABI of MPICH and Intel MPI.

use std::ffi::{c_int, c_void};

use mpi_sys_abi::{Constants, Mpich as A};

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

/// The copy callback that `MPI_COMM_DUP_FN` and its kin stand for in this ABI.
#[unsafe(no_mangle)]
unsafe extern "C" fn MPIR_Dup_fn(
    _object: c_int,
    _keyval: c_int,
    _extra_state: *mut c_void,
    value: *mut c_void,
    copy: *mut *mut c_void,
    flag: *mut c_int,
) -> c_int {
    // SAFETY: a copy callback is given places for its two outputs.
    unsafe {
        copy.write(value);
        flag.write(1);
    }
    A::SUCCESS
}

mpi_sys_abi::export_fortran_hooks!();
