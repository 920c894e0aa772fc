//! Shared memory that each rank has for the layers above, to use as they agree.

use std::sync::Arc;
use std::sync::atomic::{Ordering::SeqCst, fence};

use super::Porch;
use super::layout::{Bells, JobMemory};

struct Desk {
    head: *mut u8,
    area: *mut u8,
    owner: *const Bells,
}

/// A row of desks, of ranks of this job on this host. Each starts as zeros, and both of its parts
/// start a page.
pub struct Desks {
    row: Box<[Desk]>,
    _memory: Arc<JobMemory>,
}

// SAFETY: it only hands out addresses and rings bells, in memory that it keeps mapped.
unsafe impl Send for Desks {}
// SAFETY: as above.
unsafe impl Sync for Desks {}

impl Desks {
    /// The bytes in the head of a desk. The heads of all ranks lie together.
    pub const HEAD: usize = 8 << 10;
    /// The bytes in the rest of it.
    pub const AREA: usize = 712 << 10;

    /// The head of the desk at this place of the row.
    #[inline(always)]
    pub fn head(&self, place: u32) -> *mut u8 {
        self.row[place as usize].head
    }

    /// Its area.
    #[inline(always)]
    pub fn area(&self, place: u32) -> *mut u8 {
        self.row[place as usize].area
    }

    /// Wakes the owners of the desks at these places, after a change that they may be waiting for.
    #[inline(always)]
    pub fn wake(&self, places: impl IntoIterator<Item = u32>) {
        // Pairs with the fence in `Bell::arm`.
        fence(SeqCst);
        for place in places {
            // SAFETY: the bells lie in `_memory`.
            let bells = unsafe { &*self.row[place as usize].owner };
            bells.end_idleness();
            bells.application.ring();
        }
    }
}

/// How many desks each of `ranks` has. Every process maps all of them, and `ulimit -v` counts even
/// those that are never touched, so only a small job has many.
pub(super) fn per_rank(ranks: u32) -> u32 {
    (512 / ranks).clamp(16, 64)
}

impl Porch {
    /// How many desks each rank of this job and host has.
    pub fn desks_per_rank(&self) -> u32 {
        per_rank(self.home.size())
    }

    /// The desks that these ranks have under these numbers.
    pub fn desks(&self, ranks_and_numbers: impl IntoIterator<Item = (u32, u32)>) -> Desks {
        let desk = |(rank, number)| {
            let (head, area) = self.home.desk(rank, number);
            Desk { head, area, owner: &raw const *self.home.mailbox(rank).bells }
        };
        Desks { row: ranks_and_numbers.into_iter().map(desk).collect(), _memory: self.home.clone() }
    }
}
