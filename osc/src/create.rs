//! Making windows. Each function is collective over `parent`, and fails on all members or none.

use std::ptr;

use pml::{Channel, Pml};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::direct::Direct;
use crate::message::{Exposed, Messenger};
use crate::window::Path;
use crate::{Error, Part, Result, Window};

/// Why a member cannot make its part of a window. The number is the caller's, and all members get
/// it.
pub type Excuse = u8;

/// Where the parts of an allocated window lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In shared memory, each straight after that of the rank before. It prevails if any member
    /// asks for it.
    Contiguous,
    /// In shared memory, each on pages of its own.
    Separate,
    /// In each member's own memory, reached by messages. It prevails over both others.
    Private,
}

/// What one member asks of an allocated window.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    /// The length of its part in bytes.
    pub size: usize,
    /// The bytes in one unit of displacement.
    pub unit: usize,
    /// A power of two that its part's address is a multiple of, unless parts are contiguous.
    pub alignment: usize,
    /// Where the parts lie.
    pub placement: Placement,
}

/// What a member asks for, as it travels.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(crate) struct Wish {
    pub(crate) size: usize,
    pub(crate) unit: usize,
    pub(crate) alignment: usize,
    placement: u32,
    /// 0, or one more than an [`Excuse`].
    excuse: u32,
}

/// Every member's wish, by rank, unless one has an excuse.
fn agree(pml: &Pml, channel: &Channel, own: Result<Wish, Excuse>) -> Result<Vec<Wish>> {
    let own =
        own.unwrap_or_else(|excuse| Wish { excuse: u32::from(excuse) + 1, ..Wish::default() });
    let wishes = exchange(pml, channel, own)?;
    match wishes.iter().position(|wish| wish.excuse != 0) {
        Some(rank) => Err(Error::Declined { rank, excuse: (wishes[rank].excuse - 1) as Excuse }),
        None => Ok(wishes),
    }
}

/// Every member's `own`, by rank.
pub(crate) fn exchange<T: FromBytes + IntoBytes + Immutable>(
    pml: &Pml,
    channel: &Channel,
    own: T,
) -> Result<Vec<T>> {
    let all = coll::plain::allgather(pml, channel, own.as_bytes())?;
    let read = |bytes| T::read_from_bytes(bytes).expect("each chunk is one value");
    Ok(all.chunks_exact(size_of::<T>()).map(read).collect())
}

/// Parts of these sizes and units, of which only our own is in reach.
fn distant_parts(channel: &Channel, base: *mut u8, wishes: &[Wish]) -> Box<[Part]> {
    let distant = |&Wish { size, unit, .. }| Part { base: ptr::null_mut(), size, unit };
    let mut parts: Box<[_]> = wishes.iter().map(distant).collect();
    parts[channel.rank() as usize].base = base;
    parts
}

impl Window {
    /// A window over memory that the caller has.
    ///
    /// # Safety
    /// The part's bytes stay valid until the window is freed.
    pub unsafe fn create(
        pml: &'static Pml,
        parent: &Channel,
        own: Result<Part, Excuse>,
    ) -> Result<Self> {
        let channel = parent.duplicate();
        let wish = |Part { size, unit, .. }| Wish { size, unit, ..Wish::default() };
        let wishes = agree(pml, &channel, own.map(wish))?;
        let base = own.expect("nobody had an excuse").base;
        let parts = distant_parts(&channel, base, &wishes);
        let messenger = Messenger::new(pml, &channel, Exposed::Lent(base.expose_provenance()));
        Ok(Self::new(pml, channel, Some(parts), Path::Message(messenger)))
    }

    /// A window with no memory, until some is [attached](Window::attach).
    pub fn dynamic(pml: &'static Pml, parent: &Channel) -> Self {
        let channel = parent.duplicate();
        let messenger = Messenger::new(pml, &channel, Exposed::Attached(Default::default()));
        Self::new(pml, channel, None, Path::Message(messenger))
    }

    /// A window over new, zeroed memory.
    pub fn allocate(
        pml: &'static Pml,
        parent: &Channel,
        own: Result<Allocation, Excuse>,
    ) -> Result<Self> {
        let channel = parent.duplicate();
        let wish = |Allocation { size, unit, alignment, placement }| Wish {
            size,
            unit,
            alignment,
            placement: placement as u32,
            excuse: 0,
        };
        let wishes = agree(pml, &channel, own.map(wish))?;
        let is_asked = |placement| wishes.iter().any(|wish| wish.placement == placement as u32);
        if is_asked(Placement::Private) {
            return Self::allocate_privately(pml, channel, &wishes);
        }
        let (direct, parts) = Direct::new(pml, &channel, &wishes, is_asked(Placement::Contiguous))?;
        Ok(Self::new(pml, channel, Some(parts), Path::Direct(direct)))
    }

    fn allocate_privately(pml: &'static Pml, channel: Channel, wishes: &[Wish]) -> Result<Self> {
        let own = wishes[channel.rank() as usize];
        let memory = os::memory::Pages::new(own.size.saturating_add(own.alignment));
        let failures = exchange(pml, &channel, u8::from(memory.is_err()))?;
        let (Ok(memory), false) = (memory, failures.contains(&1)) else {
            let rank = failures.iter().take_while(|&&failed| failed == 0).count();
            let size = wishes[rank].size;
            return Err(Error::NoMemory(format!("rank {rank} cannot allocate {size} bytes")));
        };
        let base = memory.base().map_addr(|address| address.next_multiple_of(own.alignment));
        let parts = distant_parts(&channel, base, wishes);
        let exposed = Exposed::Owned { base: base.expose_provenance(), _memory: memory };
        let messenger = Messenger::new(pml, &channel, exposed);
        Ok(Self::new(pml, channel, Some(parts), Path::Message(messenger)))
    }
}
