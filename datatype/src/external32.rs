//! The portable external32 representation: big-endian, unpadded and of fixed sizes.

use std::ptr;

use crate::cursor::STAGING;
use crate::predefined::{Form, Scalar};
use crate::program::Run;
use crate::walk::Walk;
use crate::wide::{LongDouble, Quad};
use crate::{Cursor, Datatype, Predefined};

const _: () = assert!(cfg!(target_endian = "little"), "conversion reverses each number's bytes");

impl Predefined {
    pub(crate) fn external_size(self) -> usize {
        match self {
            Self::Long | Self::UnsignedLong => 4,
            Self::Wchar => 2,
            _ => self.size(),
        }
    }
}

/// How the numbers of one basic type are converted.
#[derive(Clone, Copy)]
struct Conversion {
    scalar: Scalar,
    /// The bytes of a number in external32: never more than in memory.
    width: usize,
}

impl Conversion {
    fn of(element: Predefined) -> Self {
        match element.form() {
            Form::Real(scalar) => Self { scalar, width: element.external_size() },
            Form::Complex(scalar) => Self { scalar, width: scalar.size() },
            Form::Pair(..) | Form::Marker => unreachable!("signatures hold only basic types"),
        }
    }

    /// Converts one number. As the standard prescribes, a narrowed integer loses its high bytes.
    fn export(self, native: &mut [u8], external: &mut [u8]) {
        if self.scalar == Scalar::Extended {
            replace_bits(native, |bits| Quad::from(LongDouble(bits)).0);
        }
        external.iter_mut().rev().zip(native).for_each(|(to, from)| *to = *from);
    }

    fn import(self, external: &[u8], native: &mut [u8]) {
        let is_negative = self.scalar == Scalar::I64 && external[0] >= 0x80;
        native[self.width..].fill(if is_negative { 0xff } else { 0 });
        native.iter_mut().zip(external.iter().rev()).for_each(|(to, from)| *to = *from);
        if self.scalar == Scalar::Extended {
            replace_bits(native, |bits| LongDouble::from(Quad(bits)).0);
        }
    }
}

fn replace_bits(number: &mut [u8], convert: impl Fn(u128) -> u128) {
    let number: &mut [u8; 16] = number.try_into().expect("a long double fills 16 bytes");
    *number = convert(u128::from_ne_bytes(*number)).to_ne_bytes();
}

impl Datatype {
    /// The bytes of one item in external32.
    pub fn external_size(&self) -> usize {
        self.0.signature.external_size
    }

    /// Visits `count` items as batches of like numbers, with room for each in both representations.
    fn for_each_batch(
        &self,
        count: usize,
        mut visit: impl FnMut(Conversion, &mut [u8], &mut [u8]),
    ) {
        let mut left = count * self.size();
        if left == 0 {
            return;
        }
        let items = Run::repeat(&self.0.signature, count, self.size() as isize);
        let mut walk = Walk::new(ptr::null_mut(), items);
        let (mut native, mut external) = ([0; STAGING], [0; STAGING]);
        while left > 0 {
            // Every element's size divides `STAGING`, so a batch never splits one.
            let (_, len) = walk.next_span(STAGING);
            let conversion = Conversion::of(walk.element());
            let external_len = len / conversion.scalar.size() * conversion.width;
            visit(conversion, &mut native[..len], &mut external[..external_len]);
            left -= len;
        }
    }

    /// Writes `count` items at `base` to `to` in external32.
    ///
    /// # Safety
    /// The items must be valid to read, and `to` to write `count * external_size()` bytes.
    pub unsafe fn pack_external(&self, base: *const u8, count: usize, mut to: *mut u8) {
        // SAFETY: the caller vouches for the items, which are only read.
        let mut items = unsafe { Cursor::new(base.cast_mut(), count, self) };
        self.for_each_batch(count, |conversion, native, external| {
            // SAFETY: the batches add up to the items' size.
            unsafe { items.pack(native.as_mut_ptr(), native.len()) };
            let numbers = native.chunks_exact_mut(conversion.scalar.size());
            for (native, external) in numbers.zip(external.chunks_exact_mut(conversion.width)) {
                conversion.export(native, external);
            }
            // SAFETY: the batches add up to the room that the caller vouches for.
            unsafe { to.copy_from_nonoverlapping(external.as_ptr(), external.len()) };
            to = to.wrapping_add(external.len());
        });
    }

    /// Reads external32 at `from` into `count` items at `base`.
    ///
    /// # Safety
    /// The items must be valid to write, and `from` to read `count * external_size()` bytes.
    pub unsafe fn unpack_external(&self, mut from: *const u8, base: *mut u8, count: usize) {
        // SAFETY: the caller vouches for the items.
        let mut items = unsafe { Cursor::new(base, count, self) };
        self.for_each_batch(count, |conversion, native, external| {
            // SAFETY: the batches add up to the bytes that the caller vouches for.
            unsafe { from.copy_to_nonoverlapping(external.as_mut_ptr(), external.len()) };
            from = from.wrapping_add(external.len());
            let numbers = native.chunks_exact_mut(conversion.scalar.size());
            for (native, external) in numbers.zip(external.chunks_exact(conversion.width)) {
                conversion.import(external, native);
            }
            // SAFETY: the batches add up to the items' size.
            unsafe { items.unpack(native.as_ptr(), native.len()) };
        });
    }
}
