//! Short broadcasts with no meeting: the root posts the data once, and goes on.
//!
//! The *posts* are a ring in the keeper's desk, which every member reads in order. A root waits
//! only when the slowest member is a whole lap behind.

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
/// Longer data takes several posts, so that one is read while the next is written.
const PIECE: usize = 2 << 10;
/// A reader fetches this much along with the stamp, rather than one after the other.
const BYTES_WITH_STAMP: usize = 256;
const NOBODY: u32 = u32::MAX;

#[repr(C, align(128))]
struct Post {
    /// Its number. It is stored last.
    stamp: AtomicU64,
    /// Of the whole broadcast, or zero if its data comes by messages.
    len: AtomicU64,
    root: AtomicU32,
    bytes: Piece,
}

/// Its start shares the stamp's line.
#[repr(C, align(32))]
struct Piece(UnsafeCell<[u8; PIECE]>);

const _: () = assert!(TURN_ROOM + POSTS as usize * size_of::<Post>() <= Desks::AREA);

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
    fn post(&self, number: u64) -> &Post {
        let ring = self.desks.area(0).wrapping_add(TURN_ROOM).cast::<Post>();
        // SAFETY: the ring fits, is aligned, and is valid with any bits. `desks` keeps it mapped.
        unsafe { &*ring.add((number % POSTS) as usize) }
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
        // A rank that never waits must still see to its other operations.
        if before / POSTS != self.bulletin.latest.load(Relaxed) / POSTS {
            pml.catch_up();
        }
        outcome
    }

    #[inline(always)]
    fn write_posts(&self, pml: &Pml, mut data: Cursor) {
        let (len, mut number) = (data.remaining(), self.bulletin.latest.load(Relaxed));
        for _ in 0..posts_for(len) {
            number += 1;
            if number > self.bulletin.read_by_all.load(Relaxed) + POSTS {
                self.await_room(pml, number - POSTS);
            }
            let post = self.post(number);
            // SAFETY: the piece fits, and all have finished with the post that was here.
            unsafe { data.pack(post.bytes.0.get().cast(), data.remaining().min(PIECE)) };
            post.len.store(len as u64, Relaxed);
            post.root.store(self.me, Relaxed);
            os::jitter::point();
            // Pairs with the load in `await_post`.
            post.stamp.store(number, Release);
        }
        self.finish_with(number);
        self.desks.wake(self.others());
        if len > LINE {
            pml.expect_to_write(std::ptr::from_ref(self.post(number + 1)).cast(), len);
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
        let (expected, mut number) = (data.remaining(), self.bulletin.latest.load(Relaxed));
        let first = self.await_post(pml, number + 1, root, expected);
        let (len, is_from_root) =
            (first.len.load(Relaxed) as usize, first.root.load(Relaxed) == root);
        data.truncate(len.min(expected));
        for _ in 0..posts_for(len) {
            number += 1;
            let post = self.await_post(pml, number, root, 0);
            // SAFETY: the post stands until we finish with it, and the length is within both.
            unsafe { data.unpack(post.bytes.0.get().cast(), data.remaining().min(PIECE)) };
            self.finish_with(number);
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
        let post = self.post(number);
        let is_posted = || {
            let (bytes, early) = (post.bytes.0.get().cast::<u8>(), expected <= BYTES_WITH_STAMP);
            let rest = (LINE / 2..if early { expected } else { 0 }).step_by(LINE);
            rest.for_each(|offset| cache::prefetch(bytes.wrapping_add(offset)));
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

#[inline(always)]
fn posts_for(len: usize) -> usize {
    len.div_ceil(PIECE).max(1)
}

#[cold]
fn mismatch(sent: usize, room: usize) -> Failure {
    match sent.cmp(&room) {
        std::cmp::Ordering::Less => Error::short(sent, room),
        std::cmp::Ordering::Equal => Arc::new(Error::Disagreement { bytes: room }),
        std::cmp::Ordering::Greater => Arc::new(Truncated { sent, room }),
    }
}
