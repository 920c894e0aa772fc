//! Buffers for the tests' requests.

use datatype::Cursor;

/// Bytes that depend on both `seed` and their place.
pub fn pattern(seed: usize, len: usize) -> Vec<u8> {
    (0..len).map(|at| (at + at / 251 + seed * 31) as u8).collect()
}

/// A cursor over `buffer`, which the test keeps until its request is done.
pub fn cursor(buffer: &mut [u8]) -> Cursor {
    // SAFETY: see above.
    unsafe { Cursor::bytes(buffer.as_mut_ptr(), buffer.len()) }
}
