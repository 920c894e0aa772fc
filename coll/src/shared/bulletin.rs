//! Short broadcasts with no meeting: the root posts the data once, and goes on.
//!
//! The *posts* are a ring in the keeper's desk, which every member reads in order. A root waits
//! only when the slowest member is a lap behind, or half of one before a trial of [`Stores`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};
use std::sync::{Arc, Mutex};

use datatype::Cursor;
use os::cache::{self, LINE};
use pml::{Desks, Failure, Pml, Stores, Truncated};

use super::Huddle;
use super::board::{BYTES_BESIDE_STAMP, Board, POSTS, Piece, Post, SLOT, pieces};
use super::turn::TURN_ROOM;
use crate::{Buffer, Error};

/// Data goes in pieces, so that one is read while the next is written. Each takes a post.
const SHORT_PIECE: usize = SLOT / 2;
/// The same where writing takes no lines back, and so is quick beside posting.
const LONG_PIECE: usize = 2 * SLOT;
/// The readers may have been through only half of it.
const TRIAL_ROOM: usize = 2 * Stores::SHORTEST_TRIAL;
/// A reader fetches this much along with the stamp, rather than one after the other. With more, it
/// hinders the root.
const BYTES_WITH_STAMP: usize = 512;
/// A reader looks for a root to wake after each this many posts. The fence in that took 7% of the
/// time of 1 KiB between two Zen 5 cores.
const POSTS_PER_WAKING: u64 = 8;
const NOBODY: u32 = u32::MAX;

const _: () = assert!(TURN_ROOM + size_of::<Board>() <= Desks::AREA);

/// One member's place in the ring. MPI has the caller order the collectives on a channel.
pub(super) struct Bulletin {
    /// The number of the latest post that it has written or read.
    pub latest: AtomicU64,
    /// That of one which all are known to have finished with.
    read_by_all: AtomicU64,
    /// The rank that it is waiting for.
    awaited: AtomicU32,
    /// How it writes long posts.
    stores: Mutex<Stores>,
}

impl Bulletin {
    pub fn after(latest: u64) -> Self {
        Self {
            latest: latest.into(),
            read_by_all: latest.into(),
            awaited: NOBODY.into(),
            stores: Mutex::default(),
        }
    }

    pub fn absentee(&self) -> Option<u32> {
        Some(self.awaited.load(Relaxed)).filter(|&rank| rank != NOBODY)
    }

    #[inline(never)]
    fn wait_for(&self, pml: &Pml, rank: u32, is_over: impl Fn() -> bool) {
        self.awaited.store(rank, Relaxed);
        pml.wait_until(|_| is_over().then_some(()));
        self.awaited.store(NOBODY, Relaxed);
    }
}

impl Huddle {
    #[inline(always)]
    fn board(&self) -> &Board {
        // SAFETY: it fits, is aligned, and is valid with any bits. `desks` keeps it mapped.
        unsafe { &*self.desks.area(0).add(TURN_ROOM).cast() }
    }

    /// `MPI_Bcast`, of data that is not empty. Unless the root's `is_posted`, it only tells the
    /// others so and there is no outcome. So a member with a wrong length still goes the same way.
    ///
    /// # Safety
    /// See [the crate's rules](crate#safety).
    #[inline]
    pub unsafe fn announce(
        &self,
        pml: &Pml,
        data: Buffer,
        root: u32,
        is_posted: bool,
    ) -> Option<Result<(), Failure>> {
        let before = self.bulletin.latest.load(Relaxed);
        let outcome = match self.me == root {
            true => {
                self.write_posts(pml, if is_posted { data.into() } else { Cursor::empty() });
                is_posted.then_some(Ok(()))
            }
            false => self.read_posts(pml, data.into(), root),
        };
        // A rank that never waits must still see to its other operations. A reader with messages to
        // come would only take them in ahead of their receives, and copy each once more.
        let awaits_messages = outcome.is_none() && self.me != root;
        if !awaits_messages && before / POSTS != self.bulletin.latest.load(Relaxed) / POSTS {
            pml.catch_up();
        }
        outcome
    }

    #[inline(always)]
    fn write_posts(&self, pml: &Pml, mut data: Cursor) {
        let (board, len) = (self.board(), data.remaining());
        let fetches = !os::bytes::skips_fetching(len) || os::jitter::strays();
        let may_stream = fetches && len > SHORT_PIECE && data.span().is_some();
        let is_streamed = may_stream && self.prefers_streaming(pml, len);
        let takes_lines_back = fetches && !is_streamed;
        let piece_len = if takes_lines_back { SHORT_PIECE } else { LONG_PIECE } as u32;
        let mut latest = self.bulletin.latest.load(Relaxed);
        for piece in pieces(latest, len, piece_len) {
            self.make_room(pml, &piece);
            // SAFETY: the piece fits, and all have finished with the posts that were here.
            unsafe { data.pack_piece(board.bytes(piece.first, len), piece.len, is_streamed) };
            let post = board.post(piece.first);
            post.len.store(len as u64, Relaxed);
            post.root.store(self.me, Relaxed);
            post.piece_len.store(piece_len, Relaxed);
            os::jitter::point();
            // Pairs with the load in `await_post`.
            post.stamp.store(piece.first, Release);
            latest = piece.last;
        }
        self.finish_with(latest);
        self.desks.wake(self.others());
        if len > BYTES_BESIDE_STAMP && takes_lines_back {
            self.reclaim(pml, latest, len);
        }
    }

    /// Takes back the lines that another broadcast of `len` bytes would need, during the next wait.
    #[inline(always)]
    fn reclaim(&self, pml: &Pml, latest: u64, len: usize) {
        let first = self.board().bytes(latest + 1, len);
        // Asking for the first piece at once too saves an eighth on Zen 3, and costs a tenth on Zen 5.
        let at_once = if os::bytes::skips_fetching(LONG_PIECE) { 0 } else { len.min(SHORT_PIECE) };
        for line in 0..at_once.div_ceil(LINE) {
            cache::prefetch_to_write(first.wrapping_add(line * LINE));
        }
        let span = if len > SHORT_PIECE { len.div_ceil(SHORT_PIECE) * SLOT } else { len };
        pml.expect_to_write(first, Piece::after(latest, span).len);
    }

    /// Counts a broadcast that is about to be written. Between two Zen 3 chiplets, streaming takes two
    /// fifths off the time of 16 KiB, and within one it doubles it.
    fn prefers_streaming(&self, pml: &Pml, len: usize) -> bool {
        let stores = || os::lock(&self.bulletin.stores);
        let is_trial_due = stores().count(len);
        if is_trial_due {
            // The nearest slots have been reclaimed, so they would tell nothing.
            let reclaimed = (len.div_ceil(SHORT_PIECE) as u64).min(POSTS / 2);
            let latest = self.bulletin.latest.load(Relaxed);
            let room = Piece::after(latest + reclaimed, TRIAL_ROOM);
            if room.len == TRIAL_ROOM {
                self.make_room(pml, &room);
                // SAFETY: slots are aligned, and all have finished with these. No other root writes
                // before it has read this broadcast.
                unsafe { stores().hold_trial(self.board().bytes(room.first, room.len), room.len) };
            }
        }
        stores().are_streaming(len)
    }

    #[inline(always)]
    fn make_room(&self, pml: &Pml, piece: &Piece) {
        if piece.last > self.bulletin.read_by_all.load(Relaxed) + POSTS {
            self.await_room(pml, (piece.last - POSTS).next_multiple_of(POSTS_PER_WAKING));
        }
    }

    /// Waits until all have finished with the post of this `number`.
    #[cold]
    fn await_room(&self, pml: &Pml, number: u64) {
        let (mut least, waiting_root) = (number + POSTS - 1, &self.head(0).waiting_root);
        for peer in self.others() {
            // Pairs with the store in `finish_with`.
            let last_read = || self.head(peer).last_post_read.load(Acquire);
            if last_read() < number {
                waiting_root.store(self.me + 1, Relaxed);
                // Readers may have slept through this broadcast's earlier posts. The fence in there
                // pairs with that in `wake_waiting_root`.
                self.desks.wake(self.others());
                self.bulletin.wait_for(pml, peer, || last_read() >= number);
                waiting_root.store(0, Relaxed);
            }
            least = least.min(last_read());
        }
        self.bulletin.read_by_all.store(least, Relaxed);
    }

    /// Reads as many posts as the root has written, even if it expected another length.
    #[inline(always)]
    fn read_posts(&self, pml: &Pml, mut data: Cursor, root: u32) -> Option<Result<(), Failure>> {
        let (expected, latest) = (data.remaining(), self.bulletin.latest.load(Relaxed));
        let first = self.await_post(pml, latest + 1, root, expected);
        let (len, is_from_root) =
            (first.len.load(Relaxed) as usize, first.root.load(Relaxed) == root);
        data.truncate(len.min(expected));
        for piece in pieces(latest, len, first.piece_len.load(Relaxed)) {
            self.await_post(pml, piece.first, root, 0);
            if data.remaining() > piece.len {
                cache::prefetch(std::ptr::from_ref(self.board().post(piece.last + 1)).cast());
            }
            let bytes = self.board().bytes(piece.first, len);
            // SAFETY: the piece stands until we finish with it, and the length is within both.
            unsafe { data.unpack(bytes, data.remaining().min(piece.len)) };
            self.finish_with(piece.last);
            if piece.first.next_multiple_of(POSTS_PER_WAKING) <= piece.last {
                self.wake_waiting_root();
            }
        }
        let is_right = len == expected && is_from_root;
        (len > 0).then(|| if is_right { Ok(()) } else { Err(mismatch(len, expected)) })
    }

    fn wake_waiting_root(&self) {
        // Pairs with the fence in the `wake` of `await_room`.
        fence(SeqCst);
        if let Some(waiting) = self.head(0).waiting_root.load(Relaxed).checked_sub(1) {
            self.desks.wake([waiting]);
        }
    }

    #[inline(always)]
    fn await_post(&self, pml: &Pml, number: u64, root: u32, expected: usize) -> &Post {
        let post = self.board().post(number);
        let bytes = self.board().bytes(number, expected);
        let early = if expected <= BYTES_WITH_STAMP { expected } else { 0 };
        let is_posted = || {
            (0..early).step_by(LINE).for_each(|offset| cache::prefetch(bytes.wrapping_add(offset)));
            // Pairs with the store in `write_posts`.
            post.stamp.load(Acquire) == number
        };
        if !is_posted() {
            self.bulletin.wait_for(pml, root, is_posted);
        }
        post
    }

    #[inline(always)]
    fn finish_with(&self, number: u64) {
        self.bulletin.latest.store(number, Relaxed);
        os::jitter::point();
        // Pairs with the load in `await_room`.
        self.head(self.me).last_post_read.store(number, Release);
    }
}

#[cold]
fn mismatch(sent: usize, room: usize) -> Failure {
    match sent.cmp(&room) {
        std::cmp::Ordering::Less => Error::short(sent, room),
        std::cmp::Ordering::Equal => Arc::new(Error::Disagreement { bytes: room }),
        std::cmp::Ordering::Greater => Arc::new(Truncated { sent, room }),
    }
}
