//! Copying evenly spaced blocks, with no call to `memcpy` for a small one.

use std::mem::MaybeUninit;

/// The first of some evenly spaced blocks, and the distance to the next.
#[derive(Clone, Copy)]
pub(crate) struct Blocks {
    pub at: *mut u8,
    pub stride: isize,
}

impl Blocks {
    #[inline(always)]
    pub fn nth(self, index: usize) -> *mut u8 {
        self.at.wrapping_offset(self.stride.wrapping_mul(index as isize))
    }
}

/// Copies `N` bytes at `offset` as one load and one store.
#[inline(always)]
unsafe fn copy_fixed<const N: usize>(from: *const u8, to: *mut u8, offset: usize) {
    // SAFETY: the caller vouches for the bytes, and this type allows any contents and alignment.
    unsafe {
        let bytes = from.add(offset).cast::<MaybeUninit<[u8; N]>>().read();
        to.add(offset).cast::<MaybeUninit<[u8; N]>>().write(bytes);
    }
}

/// Copies from `N` to `2 * N` bytes as two moves that may overlap.
#[inline(always)]
unsafe fn copy_ends<const N: usize>(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: both moves lie within the `len` bytes that the caller vouches for.
    unsafe {
        copy_fixed::<N>(from, to, 0);
        copy_fixed::<N>(from, to, len - N);
    }
}

/// Copies one block, with few branches because neighbouring blocks often differ in length.
///
/// # Safety
/// As for [`os::bytes::copy`].
#[inline(always)]
pub(crate) unsafe fn copy_block(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: each arm touches exactly `len` bytes.
    unsafe {
        match len {
            8..=16 => copy_ends::<8>(from, to, len),
            4..8 => copy_ends::<4>(from, to, len),
            17..=32 => copy_ends::<16>(from, to, len),
            33..=64 => copy_ends::<32>(from, to, len),
            1 => copy_fixed::<1>(from, to, 0),
            _ => os::bytes::copy(from, to, len),
        }
    }
}

#[inline(always)]
fn for_each(mut from: Blocks, mut to: Blocks, count: usize, copy: impl Fn(*const u8, *mut u8)) {
    const UNROLL: usize = 4;
    for _ in 0..count / UNROLL {
        for index in 0..UNROLL {
            copy(from.nth(index), to.nth(index));
        }
        (from.at, to.at) = (from.nth(UNROLL), to.nth(UNROLL));
    }
    for index in 0..count % UNROLL {
        copy(from.nth(index), to.nth(index));
    }
}

/// Copies `count` blocks of `len` bytes.
///
/// # Safety
/// As for [`os::bytes::copy`], for each pair of blocks.
pub(crate) unsafe fn copy_blocks(from: Blocks, to: Blocks, count: usize, len: usize) {
    // SAFETY: each arm touches exactly `len` bytes of each block.
    unsafe {
        match len {
            1 => for_each(from, to, count, |from, to| copy_fixed::<1>(from, to, 0)),
            2 => for_each(from, to, count, |from, to| copy_fixed::<2>(from, to, 0)),
            4 => for_each(from, to, count, |from, to| copy_fixed::<4>(from, to, 0)),
            8 => for_each(from, to, count, |from, to| copy_fixed::<8>(from, to, 0)),
            16 => for_each(from, to, count, |from, to| copy_fixed::<16>(from, to, 0)),
            32 => for_each(from, to, count, |from, to| copy_fixed::<32>(from, to, 0)),
            3 => for_each(from, to, count, |from, to| copy_ends::<2>(from, to, len)),
            5..8 => for_each(from, to, count, |from, to| copy_ends::<4>(from, to, len)),
            9..16 => for_each(from, to, count, |from, to| copy_ends::<8>(from, to, len)),
            17..32 => for_each(from, to, count, |from, to| copy_ends::<16>(from, to, len)),
            33..=64 => for_each(from, to, count, |from, to| copy_ends::<32>(from, to, len)),
            65..=128 => for_each(from, to, count, |from, to| copy_ends::<64>(from, to, len)),
            _ => for_each(from, to, count, |from, to| os::bytes::copy(from, to, len)),
        }
    }
}
