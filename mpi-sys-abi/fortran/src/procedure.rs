//! The procedures that only Fortran has.

use std::ffi::c_int;

use crate::generated::SUCCESS;
use crate::{Address, read, report, write};

/// `==` on handles if `EQUAL`, or else `/=`.
pub unsafe extern "C" fn compare<const EQUAL: bool>(left: Address, right: Address) -> c_int {
    // SAFETY: the crate's contract.
    unsafe { c_int::from((read::<c_int>(left) == read(right)) == EQUAL) }
}

/// Assigns a derived type of `N` integers.
pub unsafe extern "C" fn copy<const N: usize>(from: Address, to: Address) {
    // SAFETY: the crate's contract.
    unsafe { write::<[c_int; N]>(to, read(from)) }
}

/// `MPI_Sizeof`, for a type of `BYTES` bytes.
pub unsafe extern "C" fn sizeof<const BYTES: c_int>(_: Address, size: Address, ierror: Address) {
    // SAFETY: the crate's contract.
    unsafe {
        write(size, BYTES);
        report(ierror, SUCCESS);
    }
}

/// `MPI_F_sync_reg`, whose whole effect is that the compiler cannot see into it.
pub extern "C" fn nothing() {}

/// `MPI_COMM_DUP_FN` and its kin if `KEEP`, or else `MPI_COMM_NULL_COPY_FN` and its kin.
pub unsafe extern "C" fn copy_attribute<Value, const KEEP: bool>(
    _object: Address,
    _key: Address,
    _extra_state: Address,
    old: Address,
    new: Address,
    flag: Address,
    ierror: Address,
) {
    // SAFETY: the crate's contract.
    unsafe {
        if KEEP {
            write::<Value>(new, read(old));
        }
        write(flag, c_int::from(KEEP));
        report(ierror, SUCCESS);
    }
}

/// `MPI_COMM_NULL_DELETE_FN` and its kin.
pub unsafe extern "C" fn delete_attribute(
    _object: Address,
    _key: Address,
    _value: Address,
    _extra_state: Address,
    ierror: Address,
) {
    // SAFETY: the crate's contract.
    unsafe { report(ierror, SUCCESS) }
}
