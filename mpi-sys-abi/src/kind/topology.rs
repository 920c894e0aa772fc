//! The arguments of calls on topologies.

use std::ffi::c_int;

use runtime::topology::TopologyKind;
use runtime::{Dest, Result, fail};

use super::{Sink, array, array_mut, dest_number, output};
use crate::Abi;
use crate::fault::Checked;

/// The number of dimensions of a grid.
pub fn dimension_count<A: Abi>(raw: c_int) -> Checked<usize> {
    match usize::try_from(raw) {
        Ok(count) => Ok(count),
        Err(_) => fail!(Dims, "{raw} is negative")?,
    }
}

/// An array that the call writes.
pub unsafe fn elements_mut<'a, A: Abi>(raw: *mut c_int, len: usize) -> Checked<&'a mut [c_int]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { array_mut(raw, len)? })
}

/// Where the kind of a topology is returned, with `MPI_UNDEFINED` for none.
pub unsafe fn topology_kind<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<Option<TopologyKind>>> {
    let number = |kind| match kind {
        Some(TopologyKind::Cartesian) => A::CART,
        Some(TopologyKind::Graph) => A::GRAPH,
        Some(TopologyKind::Distributed) => A::DIST_GRAPH,
        None => A::UNDEFINED,
    };
    // SAFETY: the crate's contract.
    unsafe { output(raw, number) }
}

/// Where a rank or `MPI_PROC_NULL` is returned.
pub unsafe fn neighbour_out<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<Dest>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, dest_number::<A>) }
}

/// Where at most `room` ranks are returned, of which any may be `MPI_PROC_NULL`.
pub unsafe fn neighbours_out<A: Abi>(
    raw: *mut c_int,
    room: usize,
) -> Checked<impl Sink<Vec<Dest>>> {
    // SAFETY: the crate's contract.
    let places = unsafe { super::ranks_out::<A>(raw, room)? };
    Ok(move |ranks: Vec<Dest>| places.put(ranks.into_iter().map(Some).collect()))
}

/// The weights of `len` edges, or `None` for `MPI_UNWEIGHTED`.
pub unsafe fn weights<'a, A: Abi>(raw: *const c_int, len: usize) -> Checked<Option<&'a [c_int]>> {
    // SAFETY: the crate's contract.
    Ok(is_weighted::<A>(raw, len)?.then(|| unsafe { array(raw, len) }).transpose()?)
}

/// Room for the weights of `len` edges, or `None` for `MPI_UNWEIGHTED`.
pub unsafe fn weights_room<'a, A: Abi>(
    raw: *mut c_int,
    len: usize,
) -> Checked<Option<&'a mut [c_int]>> {
    // SAFETY: the crate's contract.
    Ok(is_weighted::<A>(raw, len)?.then(|| unsafe { array_mut(raw, len) }).transpose()?)
}

fn is_weighted<A: Abi>(raw: *const c_int, len: usize) -> Result<bool> {
    let address = raw.addr().cast_signed();
    if address == A::WEIGHTS_EMPTY && len > 0 {
        return fail!(Arg, "MPI_WEIGHTS_EMPTY has no room for {len} weights");
    }
    Ok(address != A::UNWEIGHTED)
}
