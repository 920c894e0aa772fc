//! Registered buffers, each for one message.

use std::io;

use os::memory::Pages;

use super::fabric::{Fabric, Region, Span};
use crate::FRAME_LIMIT;

/// Room for a frame and its header.
pub(super) const SLOT: usize = FRAME_LIMIT + 64;

pub(super) struct Slots {
    /// It is dropped before the memory.
    region: Region,
    memory: Pages,
    pub(super) free: Vec<usize>,
}

impl Slots {
    pub(super) fn new(fabric: &mut Fabric, count: usize, access: u32) -> io::Result<Self> {
        let memory = Pages::new(count * SLOT)?;
        // SAFETY: the memory outlives the region.
        let region = unsafe { fabric.register(memory.base(), count * SLOT, access) }?;
        Ok(Self { region, memory, free: (0..count).collect() })
    }

    pub(super) fn address(&self, slot: usize) -> *mut u8 {
        self.memory.base().wrapping_add(slot * SLOT)
    }

    /// The first `len` bytes of a slot.
    pub(super) fn span(&self, slot: usize, len: usize) -> Span {
        self.region.span(self.address(slot), len)
    }
}
