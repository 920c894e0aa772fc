//! Whether the bytes that a peer sends from its heap are in a cache that this CPU shares.
//!
//! If they are, one copy beats two. If the peer has just written them on another chiplet or socket,
//! each line crosses to be read and again to be written next time: between two Zen 3 chiplets that
//! took twice as long as two copies through memory. So a reader times a sample now and then.

use std::hint::black_box;
use std::sync::atomic::{Ordering::SeqCst, fence};
use std::time::{Duration, Instant};

/// The messages between trials, which keeps them to a few percent of the copying at most.
const BETWEEN_TRIALS: u8 = 48;
/// A far peer must be this much quicker than memory to count as near, but a near one only quicker.
/// Part of a long message has often left the cache, and one copy from memory still beats two. On
/// Zen 3, a sample takes 0.5 from a shared cache and 1.4 to 2 from another.
const CLEARLY_CACHED: f32 = 2.0 / 3.0;
const SMALLEST_PAGE: usize = 4096;

/// What a reader has found of one peer's messages.
#[derive(Default)]
pub struct Nearness {
    is_far: bool,
    /// Whether the last trial spoke for the opposite. An interrupt can spoil one.
    is_doubted: bool,
    until_trial: u8,
}

impl Nearness {
    /// The bytes that a trial reads. On fewer, the clock is too coarse.
    pub const SAMPLE: usize = 16 << 10;

    /// Whether the next message is worth looking at: it is likely to be near, or due for a trial.
    /// If not, it is counted.
    pub fn is_hopeful(&mut self) -> bool {
        let is_hopeful = !self.is_far || self.until_trial == 0;
        self.until_trial -= u8::from(!is_hopeful);
        is_hopeful
    }

    /// Counts a message, and returns whether to read it where it lies.
    ///
    /// # Safety
    /// [`Self::SAMPLE`] bytes can be read at `message`.
    pub unsafe fn judge(&mut self, message: *const u8) -> bool {
        match self.until_trial.checked_sub(1) {
            Some(left) => self.until_trial = left,
            // Then neither a sample nor two copies could go through memory.
            None if !os::bytes::can_stream() => {}
            // SAFETY: the caller's.
            None => self.weigh(unsafe { time_against_memory(message) }),
        }
        !self.is_far
    }

    /// `ratio` is the time to read a sample, over that to read as much from memory.
    fn weigh(&mut self, ratio: f32) {
        let seems_far = ratio > if self.is_far { CLEARLY_CACHED } else { 1.0 };
        self.is_doubted = seems_far != self.is_far && !self.is_doubted;
        if !self.is_doubted {
            (self.is_far, self.until_trial) = (seems_far, BETWEEN_TRIALS);
        }
    }
}

/// # Safety
/// As for [`Nearness::judge`].
#[cold]
unsafe fn time_against_memory(sample: *const u8) -> f32 {
    let (mut cached, mut uncached) = (vec![1_u8; Nearness::SAMPLE], vec![1_u8; Nearness::SAMPLE]);
    let (cached, uncached) = (cached.as_mut_ptr(), uncached.as_mut_ptr());
    let time_to_read = |from: *const u8| -> Duration {
        // The fences keep earlier stores out of the time, and these loads in it.
        fence(SeqCst);
        let start = Instant::now();
        // SAFETY: both are a sample long.
        unsafe { os::bytes::copy(from, black_box(cached), Nearness::SAMPLE) };
        fence(SeqCst);
        start.elapsed()
    };
    // SAFETY: all three are a sample long.
    unsafe {
        // Page faults are no part of it.
        for page in (0..Nearness::SAMPLE).step_by(SMALLEST_PAGE).chain([Nearness::SAMPLE - 1]) {
            os::bytes::copy(sample.add(page), black_box(cached), 1);
        }
        os::bytes::stream(cached, uncached, Nearness::SAMPLE);
    }
    time_to_read(sample).div_duration_f32(time_to_read(uncached))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_trials_in_a_row_put_a_peer_far_and_it_is_tried_again() {
        let mut nearness = Nearness::default();
        let verdicts = [1.8, 0.5, 1.8, 1.8].map(|ratio| {
            nearness.weigh(ratio);
            nearness.is_far
        });
        assert_eq!(verdicts, [false, false, false, true]);
        assert_eq!((0..).take_while(|_| !nearness.is_hopeful()).count(), BETWEEN_TRIALS.into());
        assert!(nearness.is_hopeful());
    }

    #[test]
    fn a_sample_that_is_partly_in_memory_changes_nothing() {
        let mut nearness = Nearness::default();
        let verdicts = [0.9, 0.9, 1.1, 1.1, 0.9, 0.9, 0.6, 0.6].map(|ratio| {
            nearness.weigh(ratio);
            nearness.is_far
        });
        assert_eq!(verdicts, [false, false, false, true, true, true, true, false]);
    }
}
