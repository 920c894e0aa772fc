//! A window, and what can be asked of it.

use std::sync::atomic::AtomicU32;

use pml::{Channel, Group, Pml};

use crate::direct::Direct;
use crate::epoch::Epochs;
use crate::message::Messenger;
use crate::{Error, Result};

/// One member's share of a window.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Where this process can load and store it, or null if it cannot.
    pub base: *mut u8,
    /// Its length in bytes.
    pub size: usize,
    /// The bytes in one unit of displacement.
    pub unit: usize,
}

// SAFETY: a part only describes memory. Whoever goes through `base` answers for the access.
unsafe impl Send for Part {}
// SAFETY: as above.
unsafe impl Sync for Part {}

pub(crate) enum Path {
    Direct(Direct),
    Message(Messenger),
}

/// Memory that the members of a group have opened to one another. Any thread may use it.
///
/// Methods that take a rank panic if it is not a member's.
pub struct Window {
    pub(crate) pml: &'static Pml,
    pub(crate) channel: Channel,
    /// By rank. `None` in a dynamic window, where displacements are addresses.
    pub(crate) parts: Option<Box<[Part]>>,
    pub(crate) path: Path,
    pub(crate) epochs: Epochs,
    /// Counts the calls that a polling loop is made of.
    pub(crate) polls: AtomicU32,
}

impl Window {
    pub(crate) fn new(
        pml: &'static Pml,
        channel: Channel,
        parts: Option<Box<[Part]>>,
        path: Path,
    ) -> Self {
        let epochs = Epochs::new(channel.size());
        Self { pml, channel, parts, path, epochs, polls: AtomicU32::new(0) }
    }

    /// The members, in a context of the window's own.
    pub fn channel(&self) -> &Channel {
        &self.channel
    }

    /// The members.
    #[inline]
    pub fn group(&self) -> &Group {
        self.channel.group()
    }

    /// This process's rank.
    pub fn rank(&self) -> u32 {
        self.channel.rank()
    }

    /// A member's share. In a dynamic window all are empty.
    pub fn part(&self, rank: u32) -> Part {
        let empty = Part { base: std::ptr::null_mut(), size: 0, unit: 1 };
        self.parts.as_ref().map_or(empty, |parts| parts[rank as usize])
    }

    /// Opens `size` bytes at `base` to the members of a dynamic window.
    ///
    /// # Safety
    /// The bytes stay valid until they are detached or the window is freed.
    pub unsafe fn attach(&self, base: *mut u8, size: usize) -> Result<()> {
        self.regions()?.attach(base.expose_provenance(), size)
    }

    /// Takes back the memory that was attached at `base`.
    pub fn detach(&self, base: *mut u8) -> Result<()> {
        self.regions()?.detach(base.addr())
    }

    fn regions(&self) -> Result<std::sync::MutexGuard<'_, crate::message::Regions>> {
        let regions = match &self.path {
            Path::Message(messenger) => messenger.regions(),
            Path::Direct(_) => None,
        };
        regions.ok_or(Error::NotDynamic)
    }
}
