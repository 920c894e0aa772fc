//! Dividing one copy between two ranks, without knowing whether the second will come.
//!
//! The owner takes pieces from the front and its partner from the back, until they meet. So an idle
//! partner does half, a busy one nothing, and each tends to get the lines that it had last time.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bootstrap::ProcessId;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::Host;

/// A rank's latest copy: its serial number, then a byte each for the end and the start of the
/// pieces that are left.
#[repr(transparent)]
pub struct Split(AtomicU64);

/// Names one of a rank's copies, so that a late partner takes nothing of a later one.
#[derive(Clone, Copy, PartialEq, FromBytes, Immutable, IntoBytes)]
#[repr(transparent)]
pub struct Serial(u64);

fn parts(state: u64) -> (Serial, u8, u8) {
    (Serial(state >> 16), state as u8, (state >> 8) as u8)
}

impl Split {
    /// For the owner, once no piece of its last copy is left.
    pub fn begin(&self, pieces: u8) -> Serial {
        let serial = parts(self.0.load(Acquire)).0.0 + 1;
        self.0.store(serial << 16 | u64::from(pieces) << 8, Release);
        Serial(serial)
    }

    /// The owner's next piece.
    pub fn take_first(&self) -> Option<u8> {
        let advance = |state| (parts(state).1 < parts(state).2).then_some(state + 1);
        self.0.fetch_update(Release, Acquire, advance).ok().map(|state| parts(state).1)
    }

    /// The partner's next piece.
    pub fn take_last(&self, copy: Serial) -> Option<u8> {
        let retreat = |state| {
            let (serial, start, end) = parts(state);
            (serial == copy && start < end).then(|| state - (1 << 8))
        };
        self.0.fetch_update(Release, Acquire, retreat).ok().map(|state| parts(state).2 - 1)
    }
}

impl Host {
    /// That of `owner`, which is of this job and host.
    pub fn split(&self, owner: ProcessId) -> &Split {
        &self.porch.home.mailbox(owner.rank).split
    }

    /// Adds `len` to the bytes that this job's ranks here have counted, and returns the sum.
    pub fn count_long_copy(&self, len: usize) -> u64 {
        self.porch.home.tallies().copied_bytes.fetch_add(len as u64, Relaxed) + len as u64
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::iter::from_fn;

    use super::*;

    #[test]
    fn each_piece_is_taken_once() {
        let split = Split(AtomicU64::new(0));
        for pieces in (0..=u8::MAX).cycle().take(2000) {
            let copy = split.begin(pieces);
            std::thread::scope(|scope| {
                let partner = scope.spawn(|| Vec::from_iter(from_fn(|| split.take_last(copy))));
                let own = Vec::from_iter(from_fn(|| split.take_first()).inspect(|piece| {
                    (piece % 16 == 0).then(std::thread::yield_now);
                }));
                let theirs = partner.join().unwrap();
                assert!(own.into_iter().chain(theirs.into_iter().rev()).eq(0..pieces));
            });
        }
    }

    #[test]
    fn a_late_partner_takes_nothing() {
        let split = Split(AtomicU64::new(0));
        let old = split.begin(1);
        assert_eq!(split.take_first(), Some(0));
        let new = split.begin(3);
        assert_eq!([split.take_last(old), split.take_last(new)], [None, Some(2)]);
    }
}
