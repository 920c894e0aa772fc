//! Packing into and out of the program's own bytes. Each call returns the new position.

use crate::{Buffer, Result, Type, fail};

/// The program's buffer of packed bytes, and a position in it.
#[derive(Clone, Copy)]
pub struct Packed {
    base: *mut u8,
    size: usize,
    position: usize,
}

impl Packed {
    /// Checks the size.
    ///
    /// # Safety
    /// Unless it is null, `base` is valid for `size` bytes during the call that is given it.
    pub unsafe fn new(base: *mut u8, size: i64) -> Result<Self> {
        match usize::try_from(size) {
            Ok(size) => Ok(Self { base, size, position: 0 }),
            Err(_) => fail!(Count, "the size {size} is negative"),
        }
    }

    /// Moves to a position, if it is within the buffer.
    pub fn at(self, position: i64) -> Result<Self> {
        match usize::try_from(position) {
            Ok(position) if position <= self.size => Ok(Self { position, ..self }),
            _ => fail!(Arg, "the position {position} is outside 0..={}", self.size),
        }
    }

    /// Hands `copy` the address of the next `len` bytes, and returns the position after them.
    fn advance(self, len: usize, copy: impl FnOnce(*mut u8)) -> Result<usize> {
        let Self { size, position, .. } = self;
        if len > size - position {
            return fail!(
                Truncate,
                "{len} bytes at position {position} overrun the packed buffer of {size}"
            );
        }
        if len > 0 {
            if self.base.is_null() {
                return fail!(Arg, "the packed buffer is a null pointer");
            }
            copy(self.base.wrapping_add(position));
        }
        Ok(position + len)
    }
}

fn total(count: i64, each: usize) -> Result<usize> {
    match crate::count(count)?.checked_mul(each).filter(|&bytes| isize::try_from(bytes).is_ok()) {
        Some(bytes) => Ok(bytes),
        None => fail!(Count, "{count} elements of {each} bytes exceed the address space"),
    }
}

/// `MPI_Pack_size`. Packed data has no header, so this is exact.
pub fn pack_size(count: i64, ty: &Type) -> Result<usize> {
    total(count, ty.datatype().size())
}

/// `MPI_Pack`.
pub fn pack(data: Buffer, packed: Packed) -> Result<usize> {
    // SAFETY: the buffer holds these bytes, and `advance` checks that they fit.
    packed.advance(data.bytes(), |to| unsafe { data.cursor().pack(to, data.bytes()) })
}

/// `MPI_Unpack`.
pub fn unpack(packed: Packed, data: Buffer) -> Result<usize> {
    // SAFETY: the buffer has room for these bytes, and `advance` checks that they exist.
    packed.advance(data.bytes(), |from| unsafe { data.cursor().unpack(from, data.bytes()) })
}

/// `MPI_Pack_external_size`.
pub fn pack_external_size(datarep: &str, count: i64, ty: &Type) -> Result<usize> {
    if datarep != "external32" {
        return fail!(
            UnsupportedDatarep,
            "the representation is {datarep:?}, but must be \"external32\""
        );
    }
    total(count, ty.datatype().external_size())
}

/// `MPI_Pack_external`.
pub fn pack_external(datarep: &str, data: Buffer, packed: Packed) -> Result<usize> {
    let len = pack_external_size(datarep, data.count() as i64, data.ty())?;
    // SAFETY: the buffer holds these items, and `advance` checks that they fit.
    packed
        .advance(len, |to| unsafe { data.datatype().pack_external(data.base(), data.count(), to) })
}

/// `MPI_Unpack_external`.
pub fn unpack_external(datarep: &str, packed: Packed, data: Buffer) -> Result<usize> {
    let len = pack_external_size(datarep, data.count() as i64, data.ty())?;
    // SAFETY: the buffer has room for these items, and `advance` checks that they exist.
    packed.advance(len, |from| unsafe {
        data.datatype().unpack_external(from, data.base(), data.count())
    })
}
