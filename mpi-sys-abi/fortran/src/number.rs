//! Integers that differ between Fortran and C.

use std::ffi::c_int;

use crate::generated::{KEY_OFFSET, PREDEFINED_KEYS};
use crate::{Address, read};

/// An argument that is the length of an array. C refuses a negative one.
#[inline(always)]
pub unsafe fn length<T: TryInto<usize>>(address: Address) -> usize {
    // SAFETY: the crate's contract.
    unsafe { read::<T>(address) }.try_into().unwrap_or(0)
}

/// C's number for an attribute key.
pub fn key(fortran: c_int) -> c_int {
    let c = fortran.wrapping_sub(KEY_OFFSET);
    if PREDEFINED_KEYS.contains(&c) { c } else { fortran }
}

/// Makes positions count from 1. `MPI_UNDEFINED` stays as it is.
pub unsafe fn count_from_one(positions: Address, len: usize) {
    for index in 0..len {
        // SAFETY: the crate's contract.
        let position = unsafe { &mut *positions.cast::<c_int>().add(index) };
        *position += c_int::from(*position >= 0);
    }
}

/// The default integers that MPI-1 has for addresses, as C wants them.
pub unsafe fn widened(integers: Address, len: usize) -> Vec<isize> {
    // SAFETY: the crate's contract.
    (0..len).map(|index| unsafe { integers.cast::<c_int>().add(index).read() } as isize).collect()
}
