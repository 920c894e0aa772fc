//! C strings without an allocator.

use core::ffi::c_char;

/// `PATH_MAX`.
const ROOM: usize = 4096;

/// A string, and zeros after it.
pub struct Text {
    bytes: [u8; ROOM],
    len: usize,
}

impl Text {
    pub const EMPTY: Self = Self { bytes: [0; ROOM], len: 0 };

    /// The parts one after another, if they fit.
    pub fn join(parts: &[&[u8]]) -> Option<Self> {
        Self::filled_by(|room| {
            parts.iter().try_fold(0, |len, part| {
                room.get_mut(len..len + part.len())?.copy_from_slice(part);
                Some(len + part.len())
            })
        })
    }

    /// What `fill` writes. It returns the length.
    pub fn filled_by(fill: impl FnOnce(&mut [u8]) -> Option<usize>) -> Option<Self> {
        let mut text = Self::EMPTY;
        text.len = fill(&mut text.bytes[..ROOM - 1])?;
        Some(text)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.bytes.as_ptr().cast()
    }
}
