//! The buffer, count and datatype of a communication call.

use datatype::{Cursor, Datatype};

use crate::{Class, Error, Result, Type};

/// No object lives below this address, so data there comes from a null pointer, not `MPI_BOTTOM`.
const FIRST_PAGE: isize = 4096;

/// A number of items of a committed type, whose bytes can be counted.
#[inline(always)]
pub(crate) fn checked_count(count: i64, ty: &Type) -> Result<usize> {
    if ty.allows_count(count.cast_unsigned()) {
        Ok(count as usize)
    } else {
        Err(bad_count(count, ty))
    }
}

/// Out of line, like the next, because what a text names must be in memory even if all is well.
#[cold]
#[inline(never)]
fn bad_count(count: i64, ty: &Type) -> Error {
    let size = ty.datatype().size();
    match crate::count(count) {
        Err(negative) => negative,
        Ok(_) if !ty.is_committed() => Error::new(Class::Type, "the datatype is not committed"),
        Ok(_) => Error::new(
            Class::Count,
            format_args!("{count} elements of {size} bytes exceed the address space"),
        ),
    }
}

#[cold]
#[inline(never)]
fn null_pointer(bytes: usize) -> Error {
    Error::new(Class::Buffer, format_args!("the buffer for {bytes} bytes is a null pointer"))
}

/// Typed memory of the program's.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    base: *mut u8,
    count: usize,
    ty: &'a Type,
}

impl<'a> Buffer<'a> {
    /// Checks the three arguments. A null `base` is `MPI_BOTTOM`.
    ///
    /// # Safety
    /// The memory that they describe stays valid until the operation given it has completed.
    #[inline(always)]
    pub unsafe fn new(base: *mut u8, count: i64, ty: &'a Type) -> Result<Self> {
        let count = checked_count(count, ty)?;
        if base.is_null() {
            std::hint::cold_path();
            let bytes = count * ty.datatype().size();
            if bytes > 0 && ty.datatype().true_lb() < FIRST_PAGE {
                return Err(null_pointer(bytes));
            }
        }
        Ok(Self { base, count, ty })
    }

    /// The address that the datatype's displacements count from.
    #[inline]
    pub fn base(&self) -> *mut u8 {
        self.base
    }

    /// The number of elements.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The datatype object.
    #[inline]
    pub fn ty(&self) -> &'a Type {
        self.ty
    }

    /// The layout of one element.
    #[inline]
    pub fn datatype(&self) -> &'a Datatype {
        self.ty.datatype()
    }

    /// The size of the data when packed.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.count * self.datatype().size()
    }

    /// A cursor at the start of the data.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        // SAFETY: the caller of `new` vouched for the memory.
        unsafe { Cursor::new(self.base, self.count, self.datatype()) }
    }

    /// The same memory, for use after the datatype's handle may have been freed.
    pub(crate) fn keep(&self) -> Kept {
        Kept { base: self.base, count: self.count, datatype: self.datatype().clone() }
    }
}

/// The buffer of a persistent operation.
pub(crate) struct Kept {
    base: *mut u8,
    count: usize,
    datatype: Datatype,
}

// SAFETY: the program lends the memory to the operation, whichever thread drives that.
unsafe impl Send for Kept {}
// SAFETY: sharing it shares only an address.
unsafe impl Sync for Kept {}

impl Kept {
    /// The layout of one element.
    pub fn datatype(&self) -> &Datatype {
        &self.datatype
    }

    /// A cursor at the start of the data.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        self.part(0, self.count)
    }

    /// A cursor over `count` elements, starting with number `first`.
    #[inline]
    pub fn part(&self, first: usize, count: usize) -> Cursor {
        assert!(first + count <= self.count);
        let base = self.base.wrapping_offset(first.cast_signed() * self.datatype.extent());
        // SAFETY: it lies within the memory that the caller of `Buffer::new` vouched for.
        unsafe { Cursor::new(base, count, &self.datatype) }
    }
}
