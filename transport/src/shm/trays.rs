//! Places for the bytes of long frames, which two ranks pass back and forth.
//!
//! In a ring each line crosses between two caches twice a lap: to be read, and back to be written
//! again. A tray that a rank has just read is in its own cache, so it answers on that one, and each
//! line crosses once. Between two Zen 4 cores, an exchange of 32 KiB took a third of the time that
//! it took in rings with ordinary stores.
//!
//! A rank with nothing to answer takes its own trays in turn. Together they are larger than a
//! second-level cache, so the reader has let go of each before it is written again. Crowded ranks
//! take only a few, and pass short frames on to any rank on the tray that they last read. Among 8 on
//! two Zen 3 cores, that took a sixth off a shift of 4 KiB round a ring.
//!
//! A tray's state says who read it last, or that it is taken. Its owner and that reader may both try
//! for it, so it need not be given back. With no tray to be had, a frame goes in the ring. So
//! a tray that a closed rank never reads costs only speed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bootstrap::ProcessId;
use os::cache::{self, LINE};

use super::layout::JobMemory;
use crate::FRAME_LIMIT;

/// The trays that each rank brings.
pub(super) const PER_RANK: u32 = 64;
/// Crowded ranks share their caches. Among 8 on two Zen 3 cores, an exchange of 512 KiB was 1.2
/// times as fast on this many as on all, and 1.6 times as fast as on none.
const USED_IN_A_CROWD: u32 = 8;
/// The state has two lines before the bytes, and two more follow them. So the bytes never start within
/// a line of a page's start, as long buffers do. Zen 5 copies 20% slower between addresses that are
/// less than a line apart modulo a page.
pub(super) const TRAY: usize = MARGIN + FRAME_LIMIT + MARGIN;
const MARGIN: usize = 2 * LINE;

/// A shorter frame is quicker in the ring, where the reader can fetch it along with its cell.
pub const SHORTEST_ON_TRAY: usize = 257;
/// A shorter frame takes a cold tray only in answer to one that came in a ring. In a flow that goes
/// one way, the trays would not outgrow the reader's cache.
const SHORTEST_ON_COLD_TRAY: usize = 16 << 10;
/// How many unanswered frames are remembered. Older ones have left the cache.
const MOST_UNANSWERED: usize = 32;

/// The state of a tray from its taking until its last frame has been read. A new one's is zero.
const TAKEN: u32 = u32::MAX;

const fn read_by(rank: u32) -> u32 {
    rank + 1
}

/// Where on a tray the bytes of a frame lie. It is kept in the frame's cell.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Portion {
    pub(super) tray: u32,
    pub(super) offset: u16,
    /// Whether no later frame is on the same tray.
    pub(super) is_last: bool,
}

const _: () = assert!(FRAME_LIMIT <= u16::MAX as usize);

/// A long frame that this rank has read, or all those of one tray.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) from: u32,
    /// There is none if it came in a ring.
    pub(super) tray: Option<u32>,
    pub(super) len: u32,
}

impl Reading {
    /// Whether its bytes run on into those of `next`.
    #[inline]
    fn adjoins(self, next: Self) -> bool {
        let is_full = self.len as usize == FRAME_LIMIT;
        is_full && self.from == next.from && self.tray.is_some_and(|it| next.tray == Some(it + 1))
    }
}

/// Which cache is likely to have a tray that has just been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Warmth {
    Ours,
    /// The receiver's, which read it last.
    Theirs,
    Unknown,
}

/// One rank's use of its job's trays.
pub(super) struct Trays {
    memory: Arc<JobMemory>,
    me: u32,
    first_own: u32,
    is_crowded: bool,
    turn: u32,
    /// The latest is last. Owners may have taken some of the trays since.
    unanswered: VecDeque<Reading>,
}

impl Trays {
    pub(super) fn new(memory: Arc<JobMemory>, ProcessId { job, rank }: ProcessId) -> Self {
        let first_own = memory.place_of(rank) as u32 * PER_RANK;
        let is_crowded = job.is_crowded();
        Self { memory, me: rank, first_own, is_crowded, turn: 0, unanswered: VecDeque::new() }
    }

    #[inline]
    fn state(&self, tray: u32) -> &AtomicU32 {
        // SAFETY: a tray starts with an aligned line, and any bits are a valid atomic.
        unsafe { &*self.memory.tray(tray).cast() }
    }

    /// [`FRAME_LIMIT`] bytes that start a cache line.
    #[inline]
    pub(super) fn bytes(&self, tray: u32) -> *mut u8 {
        self.memory.tray(tray).wrapping_add(MARGIN)
    }

    /// The bytes of a frame, for its reader, which will [`finish`](Self::finish) after the last.
    #[inline]
    pub(super) fn bytes_to_read(&self, Portion { tray, offset, is_last }: Portion) -> *const u8 {
        if is_last {
            cache::prefetch_to_write(self.memory.tray(tray));
        }
        self.bytes(tray).wrapping_add(offset.into())
    }

    /// A tray for `len` bytes to rank `to`, if they are better off on one. Nobody else writes to it
    /// until its last frame has been read.
    #[inline]
    pub(super) fn take(&mut self, to: u32, len: usize) -> Option<(u32, Warmth)> {
        let mut is_answer = false;
        while let Some(reading) = self.take_unanswered(to, len) {
            is_answer = true;
            let Some(tray) = reading.tray else { break };
            if self.try_take(tray, read_by(self.me)) {
                let is_warm = 2 * reading.len as usize > len;
                return Some((tray, if is_warm { Warmth::Ours } else { Warmth::Unknown }));
            }
        }
        if !is_answer && len < SHORTEST_ON_COLD_TRAY {
            return None;
        }
        let tray = self.first_own + self.turn;
        self.turn = (self.turn + 1) % if self.is_crowded { USED_IN_A_CROWD } else { PER_RANK };
        let state = self.state(tray).load(Relaxed);
        let warmth = if state == read_by(to) { Warmth::Theirs } else { Warmth::Unknown };
        let is_ours = state != TAKEN && self.try_take(tray, state);
        // The next one's state comes while this one is filled.
        cache::prefetch_to_write(self.memory.tray(self.first_own + self.turn));
        is_ours.then_some((tray, warmth))
    }

    /// False if [`Self::take`] is bound to give none for `len` bytes.
    #[inline(always)]
    pub(super) fn may_serve(&self, len: usize) -> bool {
        len >= SHORTEST_ON_TRAY && (len >= SHORTEST_ON_COLD_TRAY || !self.unanswered.is_empty())
    }

    /// The latest is the warmest. But full loads go back on a row of trays from its start, so that
    /// the reader's CPU fetches ahead from each into the next.
    #[inline]
    fn take_unanswered(&mut self, from: u32, len: usize) -> Option<Reading> {
        let unanswered = &self.unanswered;
        let is_any_good = self.is_crowded && len < SHORTEST_ON_COLD_TRAY;
        let mut place = unanswered.iter().rposition(|it| is_any_good || it.from == from)?;
        while len == FRAME_LIMIT && place > 0 && unanswered[place - 1].adjoins(unanswered[place]) {
            place -= 1;
        }
        self.unanswered.remove(place)
    }

    #[inline]
    fn try_take(&self, tray: u32, state: u32) -> bool {
        // Pairs with the store in `finish`.
        self.state(tray).compare_exchange(state, TAKEN, Acquire, Relaxed).is_ok()
    }

    /// Frees the tray of a frame that this rank has finished with, and remembers the frame.
    #[inline]
    pub(super) fn finish(&mut self, reading: Reading) {
        if let Some(tray) = reading.tray {
            // Pairs with the exchange in `try_take`.
            self.state(tray).store(read_by(self.me), Release);
        }
        if self.unanswered.len() == MOST_UNANSWERED {
            self.unanswered.pop_front();
        }
        self.unanswered.push_back(reading);
    }

    /// Frees a tray that was taken for `to` and not used, and keeps it for the next try.
    pub(super) fn put_back(&mut self, to: u32, tray: u32) {
        self.finish(Reading { from: to, tray: Some(tray), len: 0 });
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::os::fd::AsFd;

    use super::*;
    use crate::shm::Roster;

    const SHORT: usize = SHORTEST_ON_TRAY;

    fn job() -> [Trays; 3] {
        job_that(false)
    }

    fn job_that(is_crowded: bool) -> [Trays; 3] {
        let segment = os::Segment::sparse().unwrap();
        let memory = Arc::new(JobMemory::map(Roster::All(3), segment.as_fd()).unwrap());
        let job = bootstrap::JobId::new(1, is_crowded);
        [0, 1, 2].map(|rank| Trays::new(memory.clone(), ProcessId { job, rank }))
    }

    /// Sends a frame and has it read at once.
    fn pass(job: &mut [Trays], from: u32, to: u32, len: usize) -> Option<(u32, Warmth)> {
        let taken = job[from as usize].take(to, len);
        job[to as usize].finish(Reading { from, tray: taken.map(|it| it.0), len: len as u32 });
        taken
    }

    #[test]
    fn a_pair_comes_to_answer_on_one_tray_which_no_third_rank_gets() {
        let job = &mut job();
        assert_eq!(pass(job, 0, 1, SHORT), None);
        assert_eq!(pass(job, 1, 0, SHORT), Some((PER_RANK, Warmth::Unknown)));
        assert_eq!(pass(job, 0, 2, SHORT), None);
        assert_eq!(pass(job, 0, 1, SHORT), Some((PER_RANK, Warmth::Ours)));
        assert_eq!(pass(job, 1, 0, FRAME_LIMIT), Some((PER_RANK, Warmth::Unknown)));
    }

    #[test]
    fn a_crowd_passes_a_tray_on_but_only_with_short_frames() {
        let job = &mut job_that(true);
        let lengths = [SHORT - 1, SHORT, SHORTEST_ON_COLD_TRAY];
        assert_eq!(lengths.map(|len| job[0].may_serve(len)), [false, false, true]);
        assert_eq!(pass(job, 0, 1, SHORT), None);
        assert_eq!(lengths.map(|len| job[1].may_serve(len)), [false, true, true]);
        assert_eq!(pass(job, 1, 2, SHORT), Some((PER_RANK, Warmth::Unknown)));
        assert_eq!(pass(job, 2, 0, SHORT), Some((PER_RANK, Warmth::Ours)));
        assert_eq!(pass(job, 0, 1, SHORTEST_ON_COLD_TRAY), Some((0, Warmth::Unknown)));
    }

    #[test]
    fn a_flow_one_way_takes_all_of_the_senders_trays_in_turn() {
        let job = &mut job();
        for warmth in [Warmth::Unknown, Warmth::Theirs] {
            for tray in 0..PER_RANK {
                assert_eq!(pass(job, 0, 1, FRAME_LIMIT), Some((tray, warmth)));
            }
        }
        assert_eq!(job[1].unanswered.len(), MOST_UNANSWERED);
    }

    #[test]
    fn full_frames_go_back_on_a_row_from_its_start_and_shorter_ones_on_the_latest() {
        let job = &mut job();
        (0..4).for_each(|tray| assert_eq!(pass(job, 0, 1, FRAME_LIMIT).unwrap().0, tray));
        let answers = [SHORT, FRAME_LIMIT, FRAME_LIMIT, FRAME_LIMIT];
        assert_eq!(answers.map(|len| job[1].take(0, len).unwrap().0), [3, 0, 1, 2]);
    }

    #[test]
    fn a_taken_tray_goes_to_neither_its_owner_nor_its_last_reader() {
        let job = &mut job();
        assert_eq!(pass(job, 0, 1, FRAME_LIMIT), Some((0, Warmth::Unknown)));
        assert!((0..PER_RANK).all(|_| job[0].take(2, FRAME_LIMIT).is_some()));
        assert!((0..PER_RANK).all(|_| job[0].take(2, FRAME_LIMIT).is_none()));
        assert_eq!(job[1].take(0, FRAME_LIMIT), Some((PER_RANK, Warmth::Unknown)));
        job[0].put_back(2, 7);
        assert_eq!(job[0].take(2, FRAME_LIMIT), Some((7, Warmth::Unknown)));
    }
}
