//! The arguments of collective calls.
//!
//! Which of them matter depends on the rank, so the runtime checks them. Here nothing is read
//! through a pointer, and a bad handle only becomes `None`.

use std::ffi::c_int;
use std::hint::cold_path;

use runtime::collective::{Address, Blocks, Data, Integers, Types};
use runtime::{Comm, Root, Type};

use super::{Integer, Pointer};
use crate::fault::Checked;
use crate::handle::ObjectHandle;
use crate::{Abi, Raw};

/// The root, or on an intercommunicator `MPI_ROOT` or `MPI_PROC_NULL`.
#[inline(always)]
pub fn root<A: Abi>(raw: c_int, comm: &Comm) -> Checked<Root> {
    if raw < 0 {
        cold_path();
    }
    Ok(match raw {
        0.. => comm.root(raw)?,
        here if here == A::ROOT => Root::Here,
        null if null == A::PROC_NULL => Root::Null,
        rank => comm.root(rank)?,
    })
}

/// A buffer, or `MPI_IN_PLACE`.
#[inline(always)]
pub fn operand<A: Abi>(buf: impl Pointer) -> Checked<Address> {
    Ok(if buf.is(A::IN_PLACE) { Address::InPlace } else { Address::At(buf.bytes()) })
}

/// A buffer, a count and a datatype.
#[inline(always)]
pub unsafe fn block<A: Abi>(
    buf: impl Pointer,
    count: impl Integer,
    datatype: Raw<A>,
) -> Checked<Data<'static>> {
    // SAFETY: the crate's contract.
    Ok(unsafe { Data::new(operand::<A>(buf)?, count.widen(), Type::if_valid::<A>(datatype)?) })
}

/// A count or displacement for each peer.
#[inline(always)]
pub fn per_peer<A: Abi>(raw: *const impl Integer) -> Checked<Integers> {
    fn is_narrow<N>(_: *const N) -> bool {
        size_of::<N>() == size_of::<i32>()
    }
    Ok(if is_narrow(raw) { Integers::Narrow(raw.cast()) } else { Integers::Wide(raw.cast()) })
}

/// The buffer of a `v` call.
#[inline(always)]
pub unsafe fn varied_blocks<A: Abi>(
    buf: impl Pointer,
    counts: *const impl Integer,
    displs: *const impl Integer,
    datatype: Raw<A>,
) -> Checked<Blocks<'static>> {
    let (counts, displs) = (per_peer::<A>(counts)?, per_peer::<A>(displs)?);
    let ty = Type::if_valid::<A>(datatype)?;
    // SAFETY: the crate's contract.
    Ok(unsafe { Blocks::of_one_type(operand::<A>(buf)?, counts, displs, ty) })
}

/// The buffer of a `w` call.
pub unsafe fn typed_blocks<A: Abi>(
    buf: impl Pointer,
    counts: *const impl Integer,
    displs: *const impl Integer,
    datatypes: *const Raw<A>,
) -> Checked<Blocks<'static>> {
    unsafe fn lookup<A: Abi>(array: *const (), index: usize) -> Option<&'static Type> {
        // SAFETY: the runtime asks only for the entries that are significant.
        Type::from_handle::<A>(unsafe { array.cast::<Raw<A>>().add(index).read() }).ok()
    }
    let (counts, displs) = (per_peer::<A>(counts)?, per_peer::<A>(displs)?);
    let types = Types::new(datatypes.cast(), lookup::<A>);
    // SAFETY: the crate's contract.
    Ok(unsafe { Blocks::of_many_types(operand::<A>(buf)?, counts, displs, types) })
}
