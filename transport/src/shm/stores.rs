//! Whether long messages should go to a peer through the caches or past them.
//!
//! An ordinary store first takes its line back from the reader. That is quick if both CPUs share a
//! cache. Between sockets or chiplets it costs as much as the reader's fetch, and going through
//! memory is twice as fast. A virtual machine does not say which holds, and moves its CPUs about.
//! So a sender tries both now and then, on room that the reader has been through. A CPU whose
//! ordinary copy takes no line back never streams.

use std::sync::atomic::{Ordering::SeqCst, fence};
use std::time::Instant;

use os::cache::LINE;

/// A frame up to this long gains more from a [`Warmup`](crate::Warmup) than from streaming.
const LONGEST_CACHED: usize = 2 << 10;

/// The bytes sent between trials, which makes them under 1% of the copying.
const BETWEEN_TRIALS: usize = 8 << 20;

/// The same at first, and after a trial that was put off or has to be confirmed. A lane is shorter
/// than this, so the reader has been through all of it.
const BEFORE_RETRIAL: usize = 512 << 10;

/// What a writer has found of the way to its readers.
pub struct Stores {
    streaming: bool,
    /// Whether the last trial spoke for the other kind. An interrupt can spoil one.
    is_doubted: bool,
    until_trial: usize,
}

impl Default for Stores {
    fn default() -> Self {
        Self { streaming: false, is_doubted: false, until_trial: BEFORE_RETRIAL }
    }
}

impl Stores {
    /// On less room than this, the clock is too coarse.
    pub const SHORTEST_TRIAL: usize = 16 << 10;

    /// Whether `len` bytes are best written by [`os::bytes::stream`].
    #[inline]
    pub fn are_streaming(&self, len: usize) -> bool {
        self.streaming && len > LONGEST_CACHED
    }

    /// Notes that `len` bytes are sent, and returns whether a trial is due. If there is no room for
    /// it, it is put off.
    #[inline]
    pub fn count(&mut self, len: usize) -> bool {
        let is_due = len >= self.until_trial;
        self.until_trial = if is_due { BEFORE_RETRIAL } else { self.until_trial - len };
        is_due
    }

    /// Tries both kinds on `len` bytes that the readers have been through.
    ///
    /// # Safety
    /// `room` is the start of a cache line, and that many bytes are the caller's to write.
    #[cold]
    pub unsafe fn hold_trial(&mut self, room: *mut u8, len: usize) {
        let may_win = !os::bytes::skips_fetching(len) || os::jitter::strays();
        // SAFETY: the caller's.
        let wins = may_win && unsafe { does_streaming_win(room, len) };
        self.weigh(wins || os::jitter::strays());
    }

    fn weigh(&mut self, streaming_wins: bool) {
        self.is_doubted = streaming_wins != self.streaming && !self.is_doubted;
        if !self.is_doubted {
            (self.streaming, self.until_trial) = (streaming_wins, BETWEEN_TRIALS);
        }
    }
}

/// # Safety
/// `room` is the start of a cache line, and valid to write `len` bytes.
unsafe fn does_streaming_win(room: *mut u8, len: usize) -> bool {
    let sample = len / 2 / LINE * LINE;
    let source = vec![1; sample];
    let time = |copy: unsafe fn(*const u8, *mut u8, usize), to| {
        // The fences keep earlier stores out of the time, and these in it.
        fence(SeqCst);
        let start = Instant::now();
        // SAFETY: the caller's.
        unsafe { copy(source.as_ptr(), to, sample) };
        fence(SeqCst);
        start.elapsed()
    };
    let (ordinary, streaming) =
        (time(os::bytes::copy, room), time(os::bytes::stream, room.wrapping_add(sample)));
    // It must win clearly, because it also makes the reader go to memory.
    3 * ordinary > 4 * streaming
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_that_is_put_off_soon_falls_due_again() {
        let mut stores = Stores::default();
        let dues = [(); 4].map(|()| stores.count(BEFORE_RETRIAL / 2));
        assert_eq!(dues, [false, true, false, true]);
    }

    #[test]
    fn it_takes_two_trials_in_a_row_to_change_the_kind() {
        let mut stores = Stores::default();
        let trials = [true, false, true, true, true, false, true, false, false];
        let kinds = trials.map(|verdict| {
            stores.weigh(verdict);
            stores.streaming
        });
        assert_eq!(kinds, [false, false, false, true, true, true, true, true, false]);
    }
}
