//! Short broadcasts with no meeting: the root posts the data once, and goes on.
//!
//! The *posts* are a ring in the keeper's desk, which every member reads in order. A root waits
//! only when the slowest member is a whole lap behind. Each post has a *slot* for data that does not
//! fit beside its stamp. A long piece runs on into the next slots, whose posts are skipped.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use datatype::Cursor;
use os::cache::{self, LINE};
use pml::{Desks, Failure, Pml, Truncated};

use super::Huddle;
use super::turn::TURN_ROOM;
use crate::{Buffer, Error};

const POSTS: u64 = 48;
const SLOT: usize = 2 << 10;
/// Data goes in pieces, so that one is read while the next is written. They have one slot, or this
/// many on a CPU that is quicker at long copies.
const MOST_SLOTS_IN_A_PIECE: u32 = 4;
/// Longer data keeps off the stamp's line altogether. A waiting reader would take that line back
/// while the root writes the others: on Zen 5, 64 bytes took 1.2 to 1.7 times as long.
const BYTES_BESIDE_STAMP: usize = LINE / 2;
/// A reader fetches this much along with the stamp, rather than one after the other. With more, it
/// hinders the root.
const BYTES_WITH_STAMP: usize = 512;
const NOBODY: u32 = u32::MAX;

#[repr(C, align(128))]
struct Post {
    /// Its number. It is stored last.
    stamp: AtomicU64,
    /// Of the whole broadcast, or zero if its data comes by messages.
    len: AtomicU64,
    root: AtomicU32,
    /// In each piece. The root says, since a tool such as Valgrind makes one rank's CPU look different.
    slots: AtomicU32,
    short: Short,
}

#[repr(C, align(32))]
struct Short(UnsafeCell<[u8; BYTES_BESIDE_STAMP]>);

#[repr(C)]
struct Board {
    posts: [Post; POSTS as usize],
    slots: UnsafeCell<[u8; POSTS as usize * SLOT]>,
}

const _: () = assert!(TURN_ROOM + size_of::<Board>() <= Desks::AREA);

impl Board {
    #[inline(always)]
    fn post(&self, number: u64) -> &Post {
        &self.posts[(number % POSTS) as usize]
    }

    /// Where the piece in this post lies, if the whole broadcast has `len` bytes.
    #[inline(always)]
    fn bytes(&self, number: u64, len: usize) -> *mut u8 {
        match len {
            ..=BYTES_BESIDE_STAMP => self.post(number).short.0.get().cast(),
            _ => self.slots.get().cast::<u8>().wrapping_add((number % POSTS) as usize * SLOT),
        }
    }
}

/// Part of a broadcast, which takes the posts from `first` to `last`.
struct Piece {
    first: u64,
    last: u64,
    len: usize,
}

/// Cuts `len` bytes up for the posts that follow `latest`. There is at least one piece, and none
/// passes the end of the ring.
#[inline(always)]
fn pieces(latest: u64, len: usize, slots: u32) -> impl Iterator<Item = Piece> {
    let (mut last, mut rest) = (latest, Some(len));
    std::iter::from_fn(move || {
        let (first, remaining) = (last + 1, rest?);
        let len = remaining.min(u64::from(slots).clamp(1, POSTS - first % POSTS) as usize * SLOT);
        last += len.div_ceil(SLOT).max(1) as u64;
        rest = (len < remaining).then(|| remaining - len);
        Some(Piece { first, last, len })
    })
}

/// One member's place in the ring. MPI has the caller order the collectives on a channel.
pub(super) struct Bulletin {
    /// The number of the latest post that it has written or read.
    pub latest: AtomicU64,
    /// That of one which all are known to have finished with.
    read_by_all: AtomicU64,
    /// The rank that it is waiting for.
    awaited: AtomicU32,
}

impl Bulletin {
    pub fn after(latest: u64) -> Self {
        Self { latest: latest.into(), read_by_all: latest.into(), awaited: NOBODY.into() }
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
        let slots = if os::bytes::skips_fetching(len) { MOST_SLOTS_IN_A_PIECE } else { 1 };
        let mut latest = self.bulletin.latest.load(Relaxed);
        for piece in pieces(latest, len, slots) {
            if piece.last > self.bulletin.read_by_all.load(Relaxed) + POSTS {
                self.await_room(pml, piece.last - POSTS);
            }
            // SAFETY: the piece fits, and all have finished with the posts that were here.
            unsafe { data.pack(board.bytes(piece.first, len), piece.len) };
            let post = board.post(piece.first);
            post.len.store(len as u64, Relaxed);
            post.root.store(self.me, Relaxed);
            post.slots.store(slots, Relaxed);
            os::jitter::point();
            // Pairs with the load in `await_post`.
            post.stamp.store(piece.first, Release);
            latest = piece.last;
        }
        self.finish_with(latest);
        self.desks.wake(self.others());
        if len > BYTES_BESIDE_STAMP {
            pml.expect_to_write(board.bytes(latest + 1, len), len);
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
                // pairs with that in `read_posts`.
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
        for piece in pieces(latest, len, first.slots.load(Relaxed)) {
            self.await_post(pml, piece.first, root, 0);
            if data.remaining() > piece.len {
                cache::prefetch(std::ptr::from_ref(self.board().post(piece.last + 1)).cast());
            }
            let bytes = self.board().bytes(piece.first, len);
            // SAFETY: the piece stands until we finish with it, and the length is within both.
            unsafe { data.unpack(bytes, data.remaining().min(piece.len)) };
            self.finish_with(piece.last);
            // Pairs with the fence in the `wake` of `await_room`.
            fence(SeqCst);
            if let Some(waiting) = self.head(0).waiting_root.load(Relaxed).checked_sub(1) {
                self.desks.wake([waiting]);
            }
        }
        let is_right = len == expected && is_from_root;
        (len > 0).then(|| if is_right { Ok(()) } else { Err(mismatch(len, expected)) })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_the_data_and_stop_at_the_end_of_the_ring() {
        let cut = |latest, len, slots| -> Vec<_> {
            pieces(latest, len, slots).map(|piece| (piece.first, piece.last, piece.len)).collect()
        };
        assert_eq!(cut(7, 0, 1), [(8, 8, 0)]);
        assert_eq!(cut(7, SLOT + 1, 1), [(8, 8, SLOT), (9, 9, 1)]);
        assert_eq!(cut(7, SLOT + 1, 4), [(8, 9, SLOT + 1)]);
        assert_eq!(
            cut(POSTS - 3, 7 * SLOT, 4),
            [
                (POSTS - 2, POSTS - 1, 2 * SLOT),
                (POSTS, POSTS + 3, 4 * SLOT),
                (POSTS + 4, POSTS + 4, SLOT)
            ]
        );
    }
}
