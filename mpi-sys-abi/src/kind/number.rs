//! Integers, truth values and addresses, alone and in arrays.

use std::ffi::{c_int, c_void};
use std::fmt::Display;

use runtime::{Result, fail};

use super::{Place, Sink, array, output};
use crate::Abi;
use crate::fault::Checked;

/// `int`, `MPI_Aint` or `MPI_Count`: what lets one kind serve a function and its large-count twin.
pub trait Integer: Copy + Display + TryFrom<i64> + 'static {
    /// The same number in 64 bits.
    fn widen(self) -> i64;

    /// A result in this type, if it fits.
    fn narrow(value: impl TryInto<i64> + Copy + Display) -> Result<Self> {
        match value.try_into().ok().and_then(|wide| Self::try_from(wide).ok()) {
            Some(narrow) => Ok(narrow),
            None => fail!(ValueTooLarge, "{value} does not fit in {} bytes", size_of::<Self>()),
        }
    }
}

macro_rules! integer {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            #[inline]
            fn widen(self) -> i64 {
                self as i64
            }
        }
    )*};
}

integer!(i32, i64, isize);

/// Any integer, for the runtime to check.
pub fn integer<A: Abi>(raw: impl Integer) -> Checked<i64> {
    Ok(raw.widen())
}

/// A number of elements.
#[inline]
pub fn count<A: Abi>(raw: impl Integer) -> Checked<usize> {
    Ok(runtime::count(raw.widen())?)
}

/// The length of an array, where the standard calls a negative one a bad argument.
pub fn length<A: Abi>(raw: impl Integer) -> Checked<usize> {
    match usize::try_from(raw.widen()) {
        Ok(len) => Ok(len),
        Err(_) => fail!(Arg, "the length {raw} is negative")?,
    }
}

/// An integer, or `MPI_UNDEFINED`.
pub fn optional_int<A: Abi>(raw: c_int) -> Checked<Option<c_int>> {
    Ok((raw != A::UNDEFINED).then_some(raw))
}

/// A truth value.
pub fn logical<A: Abi>(raw: c_int) -> Checked<bool> {
    Ok(raw != 0)
}

/// An array, as it is.
pub unsafe fn elements<'a, A: Abi>(raw: *const c_int, len: usize) -> Checked<&'a [c_int]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { array(raw, len)? })
}

/// Takes an integer of any type, and fails if it does not fit.
pub struct NumberOut<N>(Place<N>);

impl<N: Integer, T: TryInto<i64> + Copy + Display> Sink<T> for NumberOut<N> {
    fn put(self, value: T) -> Checked<()> {
        self.0.set(N::narrow(value)?);
        Ok(())
    }
}

/// Where an integer is returned.
pub unsafe fn number_out<A: Abi>(raw: *mut impl Integer) -> Checked<NumberOut<impl Integer>> {
    // SAFETY: the crate's contract.
    Ok(NumberOut(unsafe { Place::new(raw)? }))
}

/// Takes an integer of any type, and stores `MPI_UNDEFINED` for none or one that does not fit.
pub struct OptionalOut<N>(Place<N>, N);

impl<N: Integer, T: TryInto<i64>> Sink<Option<T>> for OptionalOut<N> {
    fn put(self, value: Option<T>) -> Checked<()> {
        let fitting = value.and_then(|value| N::try_from(value.try_into().ok()?).ok());
        self.0.set(fitting.unwrap_or(self.1));
        Ok(())
    }
}

/// Where an integer or `MPI_UNDEFINED` is returned.
pub unsafe fn optional_out<A: Abi>(raw: *mut impl Integer) -> Checked<OptionalOut<impl Integer>> {
    // SAFETY: the crate's contract.
    Ok(OptionalOut(unsafe { Place::new(raw)? }, Integer::narrow(A::UNDEFINED)?))
}

/// Where a truth value is returned.
pub unsafe fn flag<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<bool>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, c_int::from) }
}

/// Where a pointer is returned.
pub unsafe fn pointer_out<A: Abi>(raw: *mut *mut c_void) -> Checked<impl Sink<*mut u8>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, <*mut u8>::cast) }
}
