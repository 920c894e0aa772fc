//! Memory for the program that the other ranks of its job and host can reach, so that a message
//! takes one copy.
//!
//! Each rank's heap is a stretch of the job's segment, beyond the part that all map. The owner maps
//! each block by itself, and a peer maps as much of the heap as it has been sent to.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU64;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use os::Segment;
use rustc_hash::FxHashMap;
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

/// From one heap to the next. The stretch before the first is the part that all map.
const STRIDE: u64 = 1 << 40;
/// What a rank's blocks may span. Each of its peers may come to map as much.
const CAPACITY: u64 = 64 << 30;
/// Each block takes one of the mappings that the kernel allows a process.
const MOST_BLOCKS: usize = 1024;
/// Blocks are multiples of this, and so are whole pages on any machine. Shorter ones gain little.
const GRAIN: usize = 64 << 10;
/// How much freed memory is kept for use again, since new pages cost more than copying them does.
const MOST_SPARE: usize = 32 << 20;
/// Mapping a heap anew loses its page tables, so a view starts large and doubles.
const SHORTEST_VIEW: u64 = 64 << 20;

/// Where bytes lie in a heap, in terms that hold for the whole job.
#[derive(Clone, Copy, Debug, PartialEq, TryFromBytes, Immutable, IntoBytes)]
#[repr(transparent)]
pub struct Spot(u64);

impl Spot {
    /// For bytes that are in no heap.
    pub const NOWHERE: Self = Self(0);
}

/// Bytes of a heap, which stay mapped while this lives.
pub struct View {
    start: *mut u8,
    _mapping: Arc<Segment>,
}

impl View {
    /// The first of them.
    pub fn start(&self) -> *mut u8 {
        self.start
    }
}

struct Block {
    offset: u64,
    mapping: Segment,
}

#[derive(Default)]
struct Blocks {
    /// By address.
    live: BTreeMap<usize, Block>,
    /// The latest to be freed is last.
    spare: Vec<Block>,
}

/// This rank's heap, and its way into the others.
pub struct Heap {
    segment: OwnedFd,
    start: u64,
    /// A forked child shares the blocks, and must not erase them.
    owner: u32,
    is_used: AtomicBool,
    blocks: Mutex<Blocks>,
    /// By the start of their heap.
    views: Mutex<FxHashMap<u64, Arc<Segment>>>,
}

impl Heap {
    /// For the rank that has this `place` in the segment.
    pub(super) fn new(segment: BorrowedFd<'_>, place: usize) -> io::Result<Self> {
        Ok(Self {
            segment: segment.try_clone_to_owned()?,
            start: (place as u64 + 1) * STRIDE,
            owner: std::process::id(),
            is_used: AtomicBool::new(false),
            blocks: Mutex::default(),
            views: Mutex::default(),
        })
    }

    /// A block that starts a page. There is none if it is too short to gain, or cannot be had.
    pub fn allocate(&self, len: usize) -> Option<*mut u8> {
        let len = Some(len).filter(|&len| len >= GRAIN)?.checked_next_multiple_of(GRAIN)?;
        let mut blocks = os::lock(&self.blocks);
        let block = blocks.take_spare(len).or_else(|| {
            let offset = blocks.first_gap(len)?;
            let (memory, end) = (self.segment.as_fd(), self.start + CAPACITY);
            let mapping = Segment::extension(memory, self.start + offset, len, end).ok()?;
            Some(Block { offset, mapping })
        })?;
        let base = block.mapping.base();
        blocks.live.insert(base.addr(), block);
        self.is_used.store(true, Relaxed);
        Some(base)
    }

    /// Returns whether `base` was a block.
    ///
    /// # Safety
    /// If so, nothing uses it any more.
    pub unsafe fn free(&self, base: *mut u8) -> bool {
        let Blocks { live, spare } = &mut *os::lock(&self.blocks);
        let Some(block) = live.remove(&base.addr()) else { return false };
        spare.insert(if block.mapping.size() > MOST_SPARE { 0 } else { spare.len() }, block);
        self.trim(spare, MOST_SPARE);
        true
    }

    /// Gives back the freed memory, which would otherwise last as long as the job's segment.
    pub(super) fn close(&self) {
        self.trim(&mut os::lock(&self.blocks).spare, 0);
    }

    fn trim(&self, spare: &mut Vec<Block>, most: usize) {
        while spare.iter().map(|block| block.mapping.size()).sum::<usize>() > most {
            let oldest = spare.remove(0);
            if self.owner == std::process::id() {
                // SAFETY: the caller of `free` has promised that nothing uses it.
                unsafe { oldest.mapping.discard() };
            }
        }
    }

    /// Where these `len` bytes are, if they all lie in one block.
    #[inline]
    pub fn locate(&self, bytes: *const u8, len: usize) -> Option<Spot> {
        if !self.is_used.load(Relaxed) {
            return None;
        }
        let blocks = os::lock(&self.blocks);
        let (base, block) = blocks.live.range(..=bytes.addr()).next_back()?;
        let within = bytes.addr() - base;
        let fits = within.checked_add(len)? <= block.mapping.size();
        fits.then(|| Spot(self.start + block.offset + within as u64))
    }

    /// The `len` bytes that a rank has located at `spot`, if they can be mapped.
    pub fn view(&self, spot: Spot, len: usize) -> Option<View> {
        let (heap, offset) = (NonZeroU64::new(spot.0 / STRIDE * STRIDE)?.get(), spot.0 % STRIDE);
        let end = offset + len as u64;
        let mut views = os::lock(&self.views);
        let mapping = match views.get(&heap).filter(|known| end <= known.size() as u64) {
            Some(known) => known.clone(),
            None => {
                let len = end.next_power_of_two().max(SHORTEST_VIEW) as usize;
                let mapping = Arc::new(Segment::view(self.segment.as_fd(), heap, len).ok()?);
                views.insert(heap, mapping.clone());
                mapping
            }
        };
        Some(View { start: mapping.base().wrapping_add(offset as usize), _mapping: mapping })
    }
}

impl Blocks {
    fn take_spare(&mut self, len: usize) -> Option<Block> {
        let suits = |block: &Block| (len..len.saturating_mul(2)).contains(&block.mapping.size());
        Some(self.spare.remove(self.spare.iter().rposition(suits)?))
    }

    /// The lowest offset with room for another block, which keeps peers' views short.
    fn first_gap(&self, len: usize) -> Option<u64> {
        let extent = |block: &Block| (block.offset, block.offset + block.mapping.size() as u64);
        let mut taken = Vec::from_iter(self.live.values().chain(&self.spare).map(extent));
        taken.sort_unstable();
        let ends = [0].into_iter().chain(taken.iter().map(|&(_, end)| end));
        let starts = taken.iter().map(|&(start, _)| start).chain([CAPACITY]);
        let (gap, _) = ends.zip(starts).find(|(end, start)| start - end >= len as u64)?;
        (taken.len() < MOST_BLOCKS).then_some(gap)
    }
}

#[cfg(all(test, not(loom), target_os = "linux"))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    fn pair() -> [Heap; 2] {
        let segment = Segment::sparse().unwrap();
        [0, 1].map(|place| Heap::new(segment.as_fd(), place).unwrap())
    }

    fn free(heap: &Heap, base: *mut u8) -> bool {
        // SAFETY: the tests do not use a block after this.
        unsafe { heap.free(base) }
    }

    #[test]
    fn a_peer_sees_a_block_even_beyond_its_first_view() {
        let [owner, peer] = pair();
        let views = [GRAIN, 3 * SHORTEST_VIEW as usize].map(|len| {
            let last = owner.allocate(len).unwrap().wrapping_add(len - 1);
            // SAFETY: it is the block's last byte.
            unsafe { last.write(len.ilog2() as u8) };
            assert_eq!(owner.locate(last, 2), None);
            peer.view(owner.locate(last, 1).unwrap(), 1).unwrap()
        });
        // SAFETY: each view has a byte.
        assert_eq!(views.map(|view| unsafe { view.start().read() }), [16, 27]);
        assert!(peer.view(Spot::NOWHERE, 1).is_none());
    }

    #[test]
    fn freed_memory_is_used_again_and_only_some_is_kept() {
        let [heap, _] = pair();
        let file = std::fs::File::from(heap.segment.try_clone().unwrap());
        let lens = [MOST_SPARE / 2, MOST_SPARE / 2, GRAIN, MOST_SPARE + 1];
        let blocks = lens.map(|len| heap.allocate(len).unwrap());
        let first = heap.locate(blocks[0], 1);
        for (base, len) in blocks.into_iter().zip(lens) {
            // SAFETY: the block is that long.
            unsafe { base.write_bytes(1, len) };
            assert_eq!([free(&heap, base), free(&heap, base)], [true, false]);
            assert_eq!(heap.locate(base, 1), None);
        }
        assert!(file.metadata().unwrap().blocks() * 512 < MOST_SPARE as u64);
        assert_eq!(heap.allocate(lens[1] - GRAIN), Some(blocks[1]));
        assert_eq!(heap.locate(heap.allocate(2 * GRAIN).unwrap(), 1), first);
        free(&heap, blocks[1]);
        heap.close();
        assert!(file.metadata().unwrap().blocks() * 512 < MOST_SPARE as u64 / 4);
    }

    #[test]
    fn blocks_are_neither_short_nor_huge_nor_countless() {
        let [heap, _] = pair();
        for len in [GRAIN - 1, CAPACITY as usize + 1, usize::MAX] {
            assert_eq!(heap.allocate(len), None);
        }
        assert_eq!(std::iter::from_fn(|| heap.allocate(GRAIN)).count(), MOST_BLOCKS);
    }
}
