//! Where the posts of a [bulletin](super::bulletin) and their data lie.
//!
//! Each post has a *slot* for data that does not fit beside its stamp. A long piece takes the slots of
//! the next posts too, which are skipped.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU32, AtomicU64};

use os::cache::LINE;

pub(super) const POSTS: u64 = 48;
/// A page. A reader's CPU fetches on past the end of a piece, and within a page would take the lines
/// that the root has just reclaimed for the next.
pub(super) const SLOT: usize = 4 << 10;
/// Longer data keeps off the stamp's line altogether. A waiting reader would take that line back
/// while the root writes the others: on Zen 5, 64 bytes took 1.2 to 1.7 times as long.
pub(super) const BYTES_BESIDE_STAMP: usize = LINE / 2;

#[repr(C, align(128))]
pub(super) struct Post {
    /// Its number. It is stored last.
    pub stamp: AtomicU64,
    /// Of the whole broadcast, or zero if its data comes by messages.
    pub len: AtomicU64,
    pub root: AtomicU32,
    /// The most bytes in a piece, as the root has chosen.
    pub piece_len: AtomicU32,
    short: Short,
}

#[repr(C, align(32))]
struct Short(UnsafeCell<[u8; BYTES_BESIDE_STAMP]>);

#[repr(C)]
pub(super) struct Board {
    slots: UnsafeCell<[u8; POSTS as usize * SLOT]>,
    posts: [Post; POSTS as usize],
}

impl Board {
    #[inline(always)]
    pub fn post(&self, number: u64) -> &Post {
        &self.posts[(number % POSTS) as usize]
    }

    /// Where the piece in this post lies, if the whole broadcast has `len` bytes.
    #[inline(always)]
    pub fn bytes(&self, number: u64, len: usize) -> *mut u8 {
        match len {
            ..=BYTES_BESIDE_STAMP => self.post(number).short.0.get().cast(),
            _ => self.slots.get().cast::<u8>().wrapping_add((number % POSTS) as usize * SLOT),
        }
    }
}

/// Part of a broadcast, which takes the posts from `first` to `last`.
pub(super) struct Piece {
    pub first: u64,
    pub last: u64,
    pub len: usize,
}

impl Piece {
    /// As much of `len` bytes as fits between the post `latest` and the end of the ring.
    #[inline(always)]
    pub fn after(latest: u64, len: usize) -> Self {
        let first = latest + 1;
        let len = len.min((POSTS - first % POSTS) as usize * SLOT);
        Self { first, last: latest + len.div_ceil(SLOT).max(1) as u64, len }
    }
}

/// Cuts `len` bytes up for the posts that follow `latest`. There is at least one piece.
#[inline(always)]
pub(super) fn pieces(mut latest: u64, len: usize, each: u32) -> impl Iterator<Item = Piece> {
    let mut rest = Some(len);
    std::iter::from_fn(move || {
        let remaining = rest?;
        let piece = Piece::after(latest, remaining.min(each as usize));
        (latest, rest) = (piece.last, (piece.len < remaining).then(|| remaining - piece.len));
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_the_data_and_stop_at_the_end_of_the_ring() {
        let cut = |latest, len, each: usize| -> Vec<_> {
            pieces(latest, len, each as u32).map(|it| (it.first, it.last, it.len)).collect()
        };
        assert_eq!(cut(7, 0, 100), [(8, 8, 0)]);
        assert_eq!(cut(7, 101, 100), [(8, 8, 100), (9, 9, 1)]);
        assert_eq!(cut(7, SLOT + 1, 2 * SLOT), [(8, 9, SLOT + 1)]);
        assert_eq!(
            cut(POSTS - 2, 4 * SLOT, 2 * SLOT),
            [
                (POSTS - 1, POSTS - 1, SLOT),
                (POSTS, POSTS + 1, 2 * SLOT),
                (POSTS + 2, POSTS + 2, SLOT)
            ]
        );
    }
}
