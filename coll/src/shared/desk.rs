//! The head of a desk, and whether the desk is free.
//!
//! Members leave a huddle when they like, and a slow one may still be reading a quick one's desk.
//! So each counts its departure at the desk of the huddle's rank 0, the *keeper*, and a desk is
//! free once all have. That count only grows, so it answers for an old huddle while the keeper's
//! desk serves a new one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use crossbeam_utils::CachePadded;
use pml::{Desks, Pml};

use super::note::{Note, PREVIEWS, Preview};

#[repr(C)]
pub(super) struct Head {
    /// At the keeper, how many ranks have come to a meeting that has no tiers.
    pub arrivals: AtomicU32,
    /// At the keeper, the latest such meeting that it is to end, since all have come.
    pub cue: AtomicU64,
    departures: AtomicU64,
    /// Whether a [`Claim`] stands. It guards the next four, which only the owner's process uses.
    is_claimed: AtomicBool,
    keeper_rank: AtomicU32,
    keeper_desk: AtomicU32,
    /// The keeper's count of departures at which the last huddle has left this desk.
    free_at: AtomicU64,
    last_stamp: AtomicU64,
    /// Meetings use them in rotation. A peer may still be reading the last, while the owner writes
    /// the present one and takes the next back into its cache. A fourth spares a division.
    reports: [Note; 4],
    /// The outcome, for the ranks that have reported to this one.
    pub verdict: Note,
    /// Those of each report.
    previews: [[Preview; PREVIEWS]; 4],
    /// The number of the latest post that the owner has finished with.
    pub last_post_read: CachePadded<AtomicU64>,
    /// At the keeper, one more than the rank of a root that waits for room to post, or zero.
    pub waiting_root: CachePadded<AtomicU32>,
}

const _: () = assert!(size_of::<Head>() <= Desks::HEAD);

impl Head {
    #[inline(always)]
    pub fn of(desks: &Desks, place: u32) -> &Self {
        // SAFETY: a head fits, is aligned, and is valid with any bits. `desks` keeps it mapped.
        unsafe { &*desks.head(place).cast() }
    }

    #[inline(always)]
    pub fn report(&self, meeting: u64) -> &Note {
        &self.reports[meeting as usize % self.reports.len()]
    }

    #[inline(always)]
    pub fn previews(&self, meeting: u64) -> &[Preview; PREVIEWS] {
        &self.previews[meeting as usize % self.previews.len()]
    }
}

/// A desk of this rank's that nobody else in the process will take.
pub(super) struct Claim {
    number: u32,
    desk: Desks,
}

/// A free desk of this process, which has `rank` in its job.
pub(super) fn claim(pml: &Pml, rank: u32) -> Option<Claim> {
    (0..pml.desks_per_rank()).find_map(|number| {
        let desk = pml.desks([(rank, number)]);
        // Pairs with the store in `Claim::drop`.
        let is_ours = !Head::of(&desk, 0).is_claimed.swap(true, Acquire);
        is_ours.then(|| Claim { number, desk }).filter(|claim| claim.is_deserted(pml))
    })
}

impl Claim {
    fn head(&self) -> &Head {
        Head::of(&self.desk, 0)
    }

    fn is_deserted(&self, pml: &Pml) -> bool {
        let Head { keeper_rank, keeper_desk, free_at, .. } = self.head();
        let keeper = || pml.desks([(keeper_rank.load(Relaxed), keeper_desk.load(Relaxed))]);
        let free_at = free_at.load(Relaxed);
        // Pairs with the increment in `Lease::end`.
        free_at == 0 || Head::of(&keeper(), 0).departures.load(Acquire) >= free_at
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// The number of the last meeting or post at this desk, and of the departures from huddles that
    /// it has kept.
    pub fn history(&self) -> (u64, u64) {
        (self.head().last_stamp.load(Relaxed), self.head().departures.load(Relaxed))
    }

    /// Gives the desk to a huddle, until the count at the desk of its keeper is `free_at`.
    pub fn lease(self, (keeper_rank, keeper_desk): (u32, u32), free_at: u64) -> Lease {
        let head = self.head();
        head.keeper_rank.store(keeper_rank, Relaxed);
        head.keeper_desk.store(keeper_desk, Relaxed);
        head.free_at.store(free_at, Relaxed);
        Lease(self)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Pairs with the swap in `claim`.
        self.head().is_claimed.store(false, Release);
    }
}

/// A desk that serves a huddle.
pub(super) struct Lease(Claim);

impl Lease {
    /// This rank is done with all desks of the huddle.
    pub fn end(self, last_stamp: u64, keeper: &Head) {
        self.0.head().last_stamp.store(last_stamp, Relaxed);
        // Pairs with the load in `Claim::is_deserted`.
        keeper.departures.fetch_add(1, Release);
    }
}
