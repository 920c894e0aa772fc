//! Whether long messages should go to a lane through the caches or past them.
//!
//! An ordinary store first takes its line back from the reader. That is quick if both CPUs share a
//! cache. Between sockets or chiplets it costs as much as the reader's fetch, and going through
//! memory is twice as fast. A virtual machine does not say which holds, and moves its CPUs about.
//! So a sender tries both now and then, on free room in the lane.

use std::sync::atomic::{Ordering::SeqCst, fence};
use std::time::Instant;

use crate::ring::Writer;

/// The bytes that each kind of store is timed on.
const SAMPLE: usize = 16 << 10;

/// The bytes sent between trials, which makes them under 1% of the copying.
const BETWEEN_TRIALS: usize = 8 << 20;

/// The same at first, and after a trial that was put off or has to be confirmed. A lane is shorter
/// than this, so the reader has been through all of it.
const BEFORE_RETRIAL: usize = 512 << 10;

pub(super) struct Stores {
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
    #[inline]
    pub(super) fn are_streaming(&self) -> bool {
        self.streaming
    }

    /// Notes that `len` bytes have gone to the ring of `writer`.
    #[inline]
    pub(super) fn count(&mut self, len: usize, writer: &mut Writer) {
        self.until_trial = self.until_trial.saturating_sub(len);
        if self.until_trial == 0 {
            self.until_trial = BEFORE_RETRIAL;
            if let Some(room) = writer.idle_room(2 * SAMPLE as u32) {
                // SAFETY: the room is that long, aligned, and nobody else's.
                self.weigh(unsafe { does_streaming_win(room) });
            }
        }
    }

    fn weigh(&mut self, streaming_wins: bool) {
        self.is_doubted = streaming_wins != self.streaming && !self.is_doubted;
        if !self.is_doubted {
            (self.streaming, self.until_trial) = (streaming_wins, BETWEEN_TRIALS);
        }
    }
}

/// # Safety
/// `room` is the start of a cache line, and valid to write two samples.
#[cold]
unsafe fn does_streaming_win(room: *mut u8) -> bool {
    let source = vec![1; SAMPLE];
    let time = |copy: unsafe fn(*const u8, *mut u8, usize), to| {
        // The fences keep earlier stores out of the time, and these in it.
        fence(SeqCst);
        let start = Instant::now();
        // SAFETY: the caller's.
        unsafe { copy(source.as_ptr(), to, SAMPLE) };
        fence(SeqCst);
        start.elapsed()
    };
    let (ordinary, streaming) =
        (time(os::bytes::copy, room), time(os::bytes::stream, room.wrapping_add(SAMPLE)));
    // It must win clearly, because it also makes the reader go to memory.
    3 * ordinary > 4 * streaming
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_two_trials_in_a_row_to_change_the_kind() {
        let mut stores = Stores::default();
        let trials = [true, false, true, true, true, false, true, false, false];
        let kinds = trials.map(|verdict| {
            stores.weigh(verdict);
            stores.are_streaming()
        });
        assert_eq!(kinds, [false, false, false, true, true, true, true, true, false]);
    }
}
