//! The arguments of type constructors, of packing and of reduction operations.

use std::ffi::c_int;
use std::sync::Arc;

use runtime::op::Reducer;
use runtime::types::{self, DistributionKind, Number, Packed};
use runtime::{Buffer, Id, Result, Type};

use super::{
    Choice, Integer, Place, Pointer, Sink, array, array_mut, message_data, required, sink,
    typed_data,
};
use crate::fault::{Blame, Checked};
use crate::handle::Handle;
use crate::{Abi, Raw, fortran};

/// `MPI_User_function` and its large-count twin.
pub type UserFn<A, N> = unsafe extern "C-unwind" fn(*const u8, *mut u8, *mut N, *mut Raw<A>);

/// An array of a constructor's numbers, in their C type.
pub unsafe fn numbers<'a, A: Abi>(
    raw: *const (impl Number + 'a),
    len: usize,
) -> Checked<&'a [impl Number]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { array(raw, len)? })
}

/// How each dimension of a distributed array is dealt out.
pub unsafe fn distributions<A: Abi>(
    raw: *const c_int,
    len: usize,
) -> Checked<Vec<DistributionKind>> {
    let element = |(index, &raw)| {
        DistributionKind::from_constant::<A>(raw).map_err(|fault| fault.in_element(index))
    };
    // SAFETY: the crate's contract.
    unsafe { array(raw, len)? }.iter().enumerate().map(element).collect()
}

/// Each dimension's block length, or `MPI_DISTRIBUTE_DFLT_DARG`.
pub unsafe fn distribution_blocks<A: Abi>(
    raw: *const c_int,
    len: usize,
) -> Checked<Vec<Option<c_int>>> {
    let element = |&raw| (raw != A::DISTRIBUTE_DFLT_DARG).then_some(raw);
    // SAFETY: the crate's contract.
    Ok(unsafe { array(raw, len)? }.iter().map(element).collect())
}

/// Where at most `room` of a constructor's `int` arguments are returned.
pub unsafe fn contents_integers<A: Abi>(
    raw: *mut c_int,
    room: usize,
) -> Checked<impl Sink<Vec<types::Integer>>> {
    // SAFETY: the crate's contract.
    let places = unsafe { array_mut(raw, room)? };
    Ok(sink(move |integers: Vec<_>| {
        for (place, integer) in places.iter_mut().zip(integers) {
            *place = match integer {
                types::Integer::Plain(number) => number,
                types::Integer::Order(order) => order.constant::<A>(),
                types::Integer::Distribution(kind) => kind.constant::<A>(),
                types::Integer::DefaultBlock => A::DISTRIBUTE_DFLT_DARG,
                types::Integer::Undefined => A::UNDEFINED,
            };
        }
    }))
}

/// Where at most `room` of a constructor's addresses or large counts are returned.
pub unsafe fn contents_numbers<A: Abi>(
    raw: *mut impl Integer,
    room: usize,
) -> Checked<impl Sink<Vec<i64>>> {
    // SAFETY: the crate's contract.
    let places = unsafe { array_mut(raw, room)? };
    Ok(move |numbers: Vec<i64>| {
        for (place, number) in places.iter_mut().zip(numbers) {
            *place = Integer::narrow(number)?;
        }
        Ok(())
    })
}

/// Packed bytes, and the caller's variable that holds the position in them.
pub struct Positioned<N>(Packed, Place<N>);

impl<N: Integer> Positioned<N> {
    /// Runs a call that returns the new position, and stores that.
    pub fn advance(self, call: impl FnOnce(Packed) -> Result<usize>) -> Result<()> {
        self.1.set(N::narrow(call(self.0)?)?);
        Ok(())
    }
}

/// A buffer of packed bytes, its size and a position.
pub unsafe fn packed<A: Abi>(
    buffer: impl Pointer,
    size: impl Integer,
    position: *mut impl Integer,
) -> Checked<Positioned<impl Integer>> {
    // SAFETY: the crate's contract.
    let position = unsafe { Place::new(position) }.part(2)?;
    // SAFETY: the crate's contract.
    let packed = unsafe { Packed::new(buffer.bytes(), size.widen()) }.part(1)?;
    Ok(Positioned(packed.at(position.get().widen()).part(2)?, position))
}

/// The function of a user's operation.
pub unsafe fn reducer<A: Abi>(function: Option<UserFn<A, impl Integer>>) -> Checked<Reducer> {
    let function = required(function)?;
    let from_fortran = fortran::marked(function as usize).is_some();
    Ok(Arc::new(move |input, inout, count, ty: Id<Type>| {
        let mut count = Integer::narrow(count).expect("the runtime passes counts that fit an int");
        let (mut raw, mut int) = (Type::raw::<A, _>(Some(ty.get())), None);
        let ty = if from_fortran {
            std::ptr::from_mut(int.insert(fortran::handle::<A, Type>(Some(ty.get())))).cast()
        } else {
            &raw mut raw
        };
        // SAFETY: the crate's contract. Fortran's function differs only in the handle that it
        // reads.
        unsafe { function(input, inout, &mut count, ty) }
    }))
}

/// Two buffers that share a count and a datatype.
#[inline(always)]
pub unsafe fn operands<A: Abi>(
    inbuf: impl Pointer,
    inoutbuf: impl Pointer,
    count: impl Integer,
    datatype: Raw<A>,
) -> Checked<(Buffer<'static>, Buffer<'static>)> {
    // SAFETY: the crate's contract.
    let inout = unsafe { message_data::<A>(inoutbuf, count, datatype) }.part(1)?;
    // SAFETY: the crate's contract.
    Ok((unsafe { typed_data::<A>(inbuf, count, inout.ty())? }, inout))
}
