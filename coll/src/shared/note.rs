//! What one rank tells others in a meeting.

use std::cell::UnsafeCell;
use std::mem::{MaybeUninit, offset_of};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use os::cache;
use pml::Pml;

use super::terms::Terms;

/// The most bytes in a note.
pub(super) const NOTE: usize = 1 << 10;
/// Those of them that share a cache line with its stamp.
const FIRST_BYTES: usize = cache::LINE - offset_of!(Note, bytes);

/// A report or a verdict. A short one is a single cache line.
#[repr(C, align(128))]
pub(super) struct Note<const LEN: usize = NOTE> {
    /// The number of the meeting. It is stored last.
    stamp: AtomicU64,
    terms: AtomicU64,
    bytes: UnsafeCell<[u8; LEN]>,
}

/// A copy of a report's terms, and of its bytes if they are few. It is posted just after the report.
///
/// A peer that looks for a note too early takes its line from the owner, and it then crosses between
/// their CPUs twice more instead of once. So a peer looks at a preview first. By the time that
/// has come, a report that was nearly due has been written undisturbed. Between two Zen 3 cores,
/// that takes 40% off a barrier's time.
pub(super) type Preview = Note<FIRST_BYTES>;

/// How many a report has. A peer looks at each once, in order, so they cover a wait of about as
/// many crossings. With one, short allreduces between Zen 3 chiplets took 1.6 times as long.
pub(super) const PREVIEWS: usize = 3;

impl<const LEN: usize> Note<LEN> {
    /// Starts to take the stamp and `len` bytes back from those who last read them.
    #[inline(always)]
    pub fn reclaim(&self, len: usize) {
        let start = std::ptr::from_ref(self).cast::<u8>();
        for offset in (0..offset_of!(Self, bytes) + len).step_by(cache::LINE) {
            cache::prefetch_to_write(start.wrapping_add(offset));
        }
    }

    #[inline(always)]
    pub fn bytes(&self) -> *mut u8 {
        self.bytes.get().cast()
    }

    #[inline(always)]
    pub fn terms(&self) -> Terms {
        Terms(self.terms.load(Relaxed))
    }

    #[inline(always)]
    pub fn post(&self, meeting: u64, terms: Terms) {
        self.terms.store(terms.0, Relaxed);
        // Pairs with the load in `latest`.
        self.stamp.store(meeting, Release);
    }

    /// The number of the meeting at which it was last posted.
    #[inline(always)]
    pub fn latest(&self) -> u64 {
        self.stamp.load(Acquire)
    }

    #[inline(always)]
    pub fn is_posted(&self, meeting: u64) -> bool {
        self.latest() == meeting
    }
}

impl Preview {
    /// Whether it has the bytes of a report that has `len`.
    #[inline(always)]
    pub fn holds(len: usize) -> bool {
        len <= FIRST_BYTES
    }
}

impl Note {
    /// Posts this report of `len` bytes, and then its previews, from the last to be looked at.
    ///
    /// # Safety
    /// Nobody else uses the bytes of any of these notes until it is posted.
    #[inline(always)]
    pub unsafe fn post_with(
        &self,
        previews: &[Preview; PREVIEWS],
        meeting: u64,
        terms: Terms,
        len: usize,
    ) {
        // SAFETY: the caller's. It comes before the post, after which a peer may reduce in place.
        let read = || unsafe { self.bytes().cast::<MaybeUninit<[u8; FIRST_BYTES]>>().read() };
        let bytes = (len > 0 && Preview::holds(len)).then(read);
        self.post(meeting, terms);
        for preview in previews.iter().rev() {
            os::jitter::point();
            if let Some(bytes) = bytes {
                // SAFETY: the caller's.
                unsafe { preview.bytes().cast::<MaybeUninit<_>>().write(bytes) };
            }
            preview.post(meeting, terms);
        }
    }

    #[inline(always)]
    pub fn wait(&self, pml: &Pml, meeting: u64) {
        if !self.is_posted(meeting) {
            self.wait_in_engine(pml, meeting);
        }
    }

    #[inline(never)]
    fn wait_in_engine(&self, pml: &Pml, meeting: u64) {
        pml.wait_until(|_| self.is_posted(meeting).then_some(()));
    }
}
