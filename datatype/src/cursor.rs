//! A position in a typed buffer.

use std::mem::MaybeUninit;
use std::ptr;

use crate::Datatype;
use crate::program::Run;
use crate::walk::Walk;

/// The bytes that pass through the stack at once when neither side of a copy is contiguous.
pub(crate) const STAGING: usize = 4096;

/// A position in a typed buffer, seen as a stream of packed bytes.
///
/// It outlives the [`Datatype`] that it was made from. Over contiguous data it is a pointer and a
/// length, with no allocation and no reference count.
#[derive(Clone)]
pub struct Cursor {
    /// The next byte, when there is no walk.
    at: *mut u8,
    remaining: usize,
    walk: Option<Box<Walk>>,
}

const _: () = assert!(size_of::<Cursor>() == 24);

// SAFETY: the maker of a cursor lends it the buffer, whichever thread uses it, and the programs
// that a walk points into are immutable and kept alive by the walk.
unsafe impl Send for Cursor {}

impl Cursor {
    /// Stands at the start of `count` items. `base` may be null if the type holds addresses.
    ///
    /// # Safety
    /// `count * datatype.size()` must not overflow. Whenever this cursor or a clone copies, the
    /// items must be valid to read, or to write if it is the destination.
    #[inline]
    pub unsafe fn new(base: *mut u8, count: usize, datatype: &Datatype) -> Self {
        let walk = (!datatype.is_contiguous(count)).then(|| Self::walk(base, count, datatype));
        let at = ptr::with_exposed_provenance_mut(
            base.expose_provenance().wrapping_add_signed(datatype.true_lb()),
        );
        Self { at, remaining: count * datatype.size(), walk }
    }

    #[inline(never)]
    fn walk(base: *mut u8, count: usize, datatype: &Datatype) -> Box<Walk> {
        Box::new(Walk::new(base, Run::repeat(&datatype.0.layout, count, datatype.extent())))
    }

    /// Stands at the start of `len` plain bytes.
    ///
    /// # Safety
    /// As for [`Cursor::new`].
    #[inline]
    pub unsafe fn bytes(base: *mut u8, len: usize) -> Self {
        Self { at: base, remaining: len, walk: None }
    }

    /// Stands at the start of `bytes`.
    ///
    /// # Safety
    /// It and its clones are only read from, and only while `bytes` lasts.
    #[inline]
    pub unsafe fn reading(bytes: &[u8]) -> Self {
        Self { at: bytes.as_ptr().cast_mut(), remaining: bytes.len(), walk: None }
    }

    /// A cursor with nothing left.
    #[inline]
    pub fn empty() -> Self {
        Self { at: ptr::dangling_mut(), remaining: 0, walk: None }
    }

    /// The packed bytes that are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// The remaining bytes, if they are one span. A cursor that began on scattered data may not
    /// notice that its last block has come.
    #[inline]
    pub fn as_contiguous(&self) -> Option<*mut u8> {
        match &self.walk {
            None => Some(self.at),
            Some(walk) => walk.peek(self.remaining),
        }
    }

    /// The address and length of the remaining bytes, if the data was contiguous from the start.
    #[inline(always)]
    pub fn span(&self) -> Option<(*mut u8, usize)> {
        self.walk.is_none().then_some((self.at, self.remaining))
    }

    /// Accounts for `len` bytes, and returns where they are if there is no walk.
    #[inline]
    fn consume(&mut self, len: usize) -> *mut u8 {
        debug_assert!(len <= self.remaining);
        self.remaining -= len;
        let at = self.at;
        self.at = at.wrapping_add(len);
        at
    }

    /// Copies the next `len` bytes out of the buffer.
    ///
    /// # Safety
    /// `len` is at most [`Cursor::remaining`], and `to` is valid for `len` bytes outside the
    /// buffer.
    #[inline]
    pub unsafe fn pack(&mut self, to: *mut u8, len: usize) {
        let at = self.consume(len);
        // SAFETY: the caller vouches for `to`, and the cursor's maker for the buffer.
        unsafe {
            match &mut self.walk {
                None => os::bytes::copy(at, to, len),
                Some(walk) => walk.copy::<true>(to, len),
            }
        }
    }

    /// Like [`Cursor::pack`], and past the caches if the bytes are contiguous and `is_streamed`.
    ///
    /// # Safety
    /// As for [`Cursor::pack`].
    #[inline]
    pub unsafe fn pack_piece(&mut self, to: *mut u8, len: usize, is_streamed: bool) {
        // SAFETY: the caller vouches for `to`, and the cursor's maker for the buffer.
        unsafe {
            match self.walk {
                None if is_streamed => os::bytes::stream(self.consume(len), to, len),
                _ => self.pack(to, len),
            }
        }
    }

    /// Copies the next `len` bytes into the buffer.
    ///
    /// # Safety
    /// `len` is at most [`Cursor::remaining`], and `from` is valid for `len` bytes outside the
    /// buffer.
    #[inline]
    pub unsafe fn unpack(&mut self, from: *const u8, len: usize) {
        let at = self.consume(len);
        // SAFETY: the caller vouches for `from`, which is only read, and the maker for the buffer.
        unsafe {
            match &mut self.walk {
                None => os::bytes::copy(from, at, len),
                Some(walk) => walk.copy::<false>(from.cast_mut(), len),
            }
        }
    }

    /// Passes over `len` bytes, or all that remain, in a time that does not depend on `len`.
    #[inline]
    pub fn skip(&mut self, len: usize) {
        self.consume(len.min(self.remaining));
        if let Some(walk) = &mut self.walk
            && self.remaining > 0
        {
            walk.seek(walk.end - self.remaining);
        }
    }

    /// A cursor over at most the next `len` bytes.
    #[inline]
    pub fn first(&self, len: usize) -> Self {
        let mut first = self.clone();
        first.truncate(len);
        first
    }

    /// Keeps at most the next `len` bytes.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        let excess = self.remaining.saturating_sub(len);
        self.remaining -= excess;
        if let Some(walk) = &mut self.walk {
            walk.end -= excess;
        }
    }

    /// Passes over the next adjacent bytes, at most `most` of them, and returns where they are.
    /// The span is never empty, and may happen to touch the next one.
    #[inline]
    pub fn next_span(&mut self, most: usize) -> Option<(*mut u8, usize)> {
        let most = most.min(self.remaining);
        if most == 0 {
            return None;
        }
        let span = self.walk.as_mut().map_or((self.at, most), |walk| walk.next_span(most));
        self.consume(span.1);
        Some(span)
    }

    /// Copies until either cursor ends, and returns the number of bytes.
    #[inline]
    pub fn copy_from(&mut self, source: &mut Self) -> usize {
        let len = self.remaining.min(source.remaining);
        // SAFETY: each cursor's maker vouches for its buffer, and both have `len` bytes left.
        unsafe {
            match (&self.walk, &source.walk) {
                (None, None) if source.at.addr().abs_diff(self.at.addr()) >= len => {
                    os::bytes::copy(source.consume(len), self.consume(len), len);
                }
                (None, None) => ptr::copy(source.consume(len), self.consume(len), len),
                (None, Some(_)) => source.pack(self.consume(len), len),
                (Some(_), None) => self.unpack(source.consume(len), len),
                (Some(_), Some(_)) => self.copy_staged(source, len),
            }
        }
        len
    }

    /// # Safety
    /// Both cursors have `len` bytes left.
    #[inline(never)]
    unsafe fn copy_staged(&mut self, source: &mut Self, len: usize) {
        let mut staging = MaybeUninit::<[u8; STAGING]>::uninit();
        for done in (0..len).step_by(STAGING) {
            let part = STAGING.min(len - done);
            // SAFETY: `part` fits the staging area, and the caller checked that both have it left.
            unsafe {
                source.pack(staging.as_mut_ptr().cast(), part);
                self.unpack(staging.as_ptr().cast(), part);
            }
        }
    }
}

impl Default for Cursor {
    #[inline]
    fn default() -> Self {
        Self::empty()
    }
}
