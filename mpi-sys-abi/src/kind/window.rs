//! The arguments of one-sided calls.

use std::ffi::c_int;

use runtime::op::Builtin;
use runtime::window::{Assertions, Target};
use runtime::{Buffer, Dest, Op, Type, Win, fail};

use super::{Integer, Pointer, blame_data, message_data};
use crate::fault::{Blame, Checked};
use crate::handle::ObjectHandle;
use crate::{Abi, Raw};

/// The rank of a member, or `MPI_PROC_NULL`.
#[inline(always)]
pub fn member<A: Abi>(raw: c_int, win: &Win) -> Checked<Dest> {
    Ok(if raw == A::PROC_NULL { Dest::Null } else { Dest::Rank(win.peer(raw)?) })
}

/// A rank, a displacement, a count and a datatype.
#[inline(always)]
pub fn target<A: Abi>(
    rank: c_int,
    displacement: isize,
    count: impl Integer,
    datatype: Raw<A>,
    win: &Win,
) -> Checked<Target<'static>> {
    let (rank, ty) = (member::<A>(rank, win)?, Type::from_handle::<A>(datatype).part(3)?);
    Target::new(rank, displacement, count.widen(), ty).map_err(blame_data).part(1)
}

/// A rank and a displacement, for one item.
#[inline(always)]
pub fn target_item<A: Abi>(
    rank: c_int,
    displacement: isize,
    ty: &'static Type,
    win: &Win,
) -> Checked<Target<'static>> {
    Ok(Target::new(member::<A>(rank, win)?, displacement, 1, ty)?)
}

/// The address of one item.
#[inline(always)]
pub unsafe fn item<A: Abi>(buf: impl Pointer, ty: &'static Type) -> Checked<Buffer<'static>> {
    // SAFETY: the crate's contract.
    Ok(unsafe { Buffer::new(buf.bytes(), 1, ty) }?)
}

#[inline(always)]
fn takes_operand(op: &Op) -> bool {
    op.builtin() != Some(Builtin::NoOp)
}

/// The same, but ignored with `MPI_NO_OP`.
#[inline(always)]
pub unsafe fn item_for_op<A: Abi>(
    buf: impl Pointer,
    ty: &'static Type,
    op: &Op,
) -> Checked<Option<Buffer<'static>>> {
    // SAFETY: the crate's contract.
    takes_operand(op).then(|| unsafe { item::<A>(buf, ty) }).transpose()
}

/// A buffer, a count and a datatype, which are ignored with `MPI_NO_OP`.
#[inline]
pub unsafe fn data_for_op<A: Abi>(
    buf: impl Pointer,
    count: impl Integer,
    datatype: Raw<A>,
    op: &Op,
) -> Checked<Option<Buffer<'static>>> {
    // SAFETY: the crate's contract.
    takes_operand(op).then(|| unsafe { message_data::<A>(buf, count, datatype) }).transpose()
}

/// Any of the assertions for windows. Those that do not concern the call are ignored.
#[inline]
pub fn assertions<A: Abi>(raw: c_int) -> Checked<Assertions> {
    let known =
        A::MODE_NOCHECK | A::MODE_NOPRECEDE | A::MODE_NOPUT | A::MODE_NOSTORE | A::MODE_NOSUCCEED;
    if raw & !known != 0 {
        fail!(Assert, "{:#x} is none of the MPI_MODE_ assertions for windows", raw & !known)?;
    }
    Ok(Assertions {
        no_check: raw & A::MODE_NOCHECK != 0,
        no_succeed: raw & A::MODE_NOSUCCEED != 0,
    })
}
