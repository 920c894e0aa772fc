//! The caller's memory, once it is known not to be null.

use std::ptr::NonNull;
use std::slice;

use runtime::{Result, fail};

use crate::fault::Checked;

/// Where a result of type `T` goes. A closure will do.
pub trait Sink<T> {
    /// Stores the result, or fails if C cannot hold it.
    fn put(self, value: T) -> Checked<()>;
}

impl<T, F: FnOnce(T) -> Checked<()>> Sink<T> for F {
    #[inline(always)]
    fn put(self, value: T) -> Checked<()> {
        self(value)
    }
}

/// A sink that cannot fail.
#[inline(always)]
pub fn sink<T>(store: impl FnOnce(T)) -> impl Sink<T> {
    #[inline(always)]
    move |value| {
        store(value);
        Ok(())
    }
}

/// A variable of the caller's. Two parameters may name the same one, so it is no `&mut`.
#[derive(Clone, Copy)]
pub struct Place<T>(NonNull<T>);

impl<T: Copy> Place<T> {
    /// Refuses a null pointer.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T) -> Result<Self> {
        NonNull::new(pointer).map_or_else(|| fail!(Arg, "the pointer is null"), |p| Ok(Self(p)))
    }

    /// Reads the variable.
    #[inline(always)]
    pub fn get(self) -> T {
        // SAFETY: the caller of `new` vouched for the pointer.
        unsafe { self.0.read() }
    }

    /// Writes the variable.
    #[inline(always)]
    pub fn set(self, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.0.write(value) }
    }
}

/// A sink that stores what `convert` makes of a result.
#[inline(always)]
pub unsafe fn output<T, C: Copy>(
    pointer: *mut C,
    convert: impl FnOnce(T) -> C,
) -> Checked<impl Sink<T>> {
    // SAFETY: the crate's contract.
    let place = unsafe { Place::new(pointer)? };
    Ok(sink(
        #[inline(always)]
        move |value| place.set(convert(value)),
    ))
}

/// An array that the call reads. An empty one may be null.
#[inline]
pub unsafe fn array<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { slice::from_raw_parts(start(pointer.cast_mut(), len)?.as_ptr(), len) })
}

/// An array that the call writes. An empty one may be null.
#[inline]
pub unsafe fn array_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T]> {
    // SAFETY: the crate's contract.
    Ok(unsafe { slice::from_raw_parts_mut(start(pointer, len)?.as_ptr(), len) })
}

#[inline]
fn start<T>(pointer: *mut T, len: usize) -> Result<NonNull<T>> {
    match NonNull::new(pointer) {
        _ if len == 0 => Ok(NonNull::dangling()),
        Some(start) => Ok(start),
        None => fail!(Arg, "the array of {len} elements is a null pointer"),
    }
}
