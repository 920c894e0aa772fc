//! The arguments of calls on groups and communicators.

use std::ffi::c_int;

use runtime::Dest;

use super::{Sink, array, array_mut, sink};
use crate::Abi;
use crate::fault::Checked;

/// Triples of a first rank, a last rank and a stride.
pub unsafe fn ranges<'a, A: Abi>(raw: *const [c_int; 3], len: usize) -> Checked<&'a [[c_int; 3]]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { array(raw, len)? })
}

/// Ranks, among which `MPI_PROC_NULL` is `None`.
pub unsafe fn ranks_or_null<A: Abi>(raw: *const c_int, len: usize) -> Checked<Vec<Option<c_int>>> {
    // SAFETY: the crate's contract.
    let ranks = unsafe { array(raw, len)? };
    Ok(ranks.iter().map(|&rank| (rank != A::PROC_NULL).then_some(rank)).collect())
}

/// Where ranks are returned, with `MPI_UNDEFINED` for `None`.
pub unsafe fn ranks_out<A: Abi>(
    raw: *mut c_int,
    len: usize,
) -> Checked<impl Sink<Vec<Option<Dest>>>> {
    // SAFETY: the crate's contract.
    let places = unsafe { array_mut(raw, len)? };
    Ok(sink(move |ranks: Vec<Option<Dest>>| {
        for (place, rank) in places.iter_mut().zip(ranks) {
            *place = rank.map_or(A::UNDEFINED, dest_number::<A>);
        }
    }))
}

/// The ABI's number for a destination.
pub fn dest_number<A: Abi>(dest: Dest) -> c_int {
    match dest {
        Dest::Rank(rank) => rank.cast_signed(),
        Dest::Null => A::PROC_NULL,
    }
}
