//! Tables that turn an id into an object with no lock and no counting.
//!
//! Anyone reads a slot; only the holder of its id writes it. Chunks of slots never move.

use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::lock;

/// The slots held in the table itself. Each further chunk doubles the capacity.
const NEAR: usize = 256;
const CHUNKS: usize = (u32::BITS - NEAR.ilog2()) as usize;
/// An id is reused only when this many others are free, so a stale one is usually caught.
const QUARANTINE: usize = 32;

/// Maps small dense ids to pointers.
pub(crate) struct Slots<T> {
    near: [AtomicPtr<T>; NEAR],
    far: [OnceLock<Box<[AtomicPtr<T>]>>; CHUNKS],
    ids: Mutex<Ids>,
}

struct Ids {
    next: u32,
    free: VecDeque<u32>,
}

impl<T> Slots<T> {
    /// Ids below `reserved` are never handed out.
    pub const fn new(reserved: u32) -> Self {
        Self {
            near: [const { AtomicPtr::new(ptr::null_mut()) }; NEAR],
            far: [const { OnceLock::new() }; CHUNKS],
            ids: Mutex::new(Ids { next: reserved, free: VecDeque::new() }),
        }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<NonNull<T>> {
        let slot = match self.near.get(id as usize) {
            Some(slot) => slot,
            None => {
                std::hint::cold_path();
                let (chunk, offset) = place(id);
                &self.far[chunk].get()?[offset]
            }
        };
        // Pairs with the Release in `fill`.
        NonNull::new(slot.load(Ordering::Acquire))
    }

    /// An unused id, whose slot is empty.
    pub fn allot(&self, reuse_at_once: bool) -> u32 {
        let mut ids = lock(&self.ids);
        if reuse_at_once && let Some(id) = ids.free.pop_back() {
            return id;
        }
        if ids.free.len() > QUARANTINE
            && let Some(id) = ids.free.pop_front()
        {
            return id;
        }
        ids.next += 1;
        ids.next - 1
    }

    /// Fills a slot, unless it is full.
    pub fn fill(&self, id: u32, value: NonNull<T>) -> bool {
        // Pairs with the Acquire in `get`.
        self.slot(id)
            .compare_exchange(ptr::null_mut(), value.as_ptr(), Ordering::Release, Ordering::Relaxed)
            .is_ok()
    }

    /// Empties a slot.
    pub fn empty(&self, id: u32) {
        self.slot(id).store(ptr::null_mut(), Ordering::Relaxed);
    }

    /// Empties a slot and gives its id back.
    pub fn vacate(&self, id: u32) {
        self.empty(id);
        lock(&self.ids).free.push_back(id);
    }

    fn slot(&self, id: u32) -> &AtomicPtr<T> {
        self.near.get(id as usize).unwrap_or_else(|| {
            let (chunk, offset) = place(id);
            let empty = || (0..NEAR << chunk).map(|_| AtomicPtr::default()).collect();
            &self.far[chunk].get_or_init(empty)[offset]
        })
    }
}

/// The chunk of an id that is not near, and its offset there.
fn place(id: u32) -> (usize, usize) {
    ((id.ilog2() - NEAR.ilog2()) as usize, (id - (1 << id.ilog2())) as usize)
}
