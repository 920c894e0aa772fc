//! Windows and one-sided communication.

mod access;
mod cache;
mod synchronise;

use std::sync::Mutex;

use bootstrap::settings::{RMA_PATH, RmaPath};
pub use osc::LockKind;
use osc::{Allocation, Excuse, Part, Placement};

pub use self::access::{Completion, Target};
pub use self::synchronise::Assertions;
use crate::dynamic::ties;
use crate::errhandler::{Handled, HandlerSlot};
use crate::object::object;
use crate::{
    Attributes, Class, Comm, Dest, Error, Group, Held, Hints, Id, Info, Instance, Kind, Name,
    Object, Result, Session, Stored, Value, fail, memory,
};

/// How a window was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// By `MPI_Win_create`.
    Create,
    /// By `MPI_Win_allocate`.
    Allocate,
    /// By `MPI_Win_create_dynamic`.
    Dynamic,
    /// By `MPI_Win_allocate_shared`.
    Shared,
}

/// An `MPI_Win`.
pub struct Win {
    id: Id<Win>,
    window: osc::Window,
    flavor: Flavor,
    handler: HandlerSlot,
    name: Name,
    attributes: Attributes,
    /// `MPI_WIN_SIZE`, which C reads through a pointer.
    size: Stored,
    /// `MPI_WIN_DISP_UNIT`, likewise.
    unit: Stored,
    hints: Mutex<Hints>,
    session: Option<Held<Session>>,
}

object!(Win, Win, "window", reserved: 0);

impl Handled for Win {
    fn handler(&self) -> &HandlerSlot {
        &self.handler
    }
}

impl From<osc::Error> for Error {
    #[cold]
    fn from(error: osc::Error) -> Self {
        let class = match error {
            osc::Error::Epoch(_) => Class::RmaSync,
            osc::Error::Range(_) => Class::RmaRange,
            osc::Error::Attach(_) => Class::RmaAttach,
            osc::Error::NotDynamic => Class::RmaFlavor,
            osc::Error::NoMemory(_) => Class::NoMem,
            osc::Error::Declined { excuse, .. } => Class::ALL[usize::from(excuse)],
            osc::Error::Collective(failure) => return failure.into(),
        };
        Self::new(class, error)
    }
}

fn checked_size(size: i64) -> Result<usize> {
    let Ok(size) = usize::try_from(size) else { return fail!(Size, "the size {size} is negative") };
    Ok(size)
}

fn checked_unit(unit: i64) -> Result<usize> {
    match usize::try_from(unit) {
        Ok(unit @ 1..) => Ok(unit),
        _ => fail!(Disp, "the displacement unit {unit} is not positive"),
    }
}

/// The size of memory that the program lends.
fn checked_memory(base: *mut u8, size: i64) -> Result<usize> {
    match checked_size(size)? {
        size @ 1.. if base.is_null() => fail!(Base, "the base of {size} bytes is a null pointer"),
        size => Ok(size),
    }
}

/// What this member asks of an allocated window.
fn checked_allocation(
    size: i64,
    unit: i64,
    hints: &Hints,
    flavor: Flavor,
    comm: &Comm,
) -> Result<Allocation> {
    let spans_hosts = comm.channel().hosts().is_some();
    let is_networked = spans_hosts || Instance::get()?.membership().network().shuns_memory();
    let path = RMA_PATH.get().map_err(|invalid| Error::new(Class::Other, invalid))?;
    let may_separate = hints.get(cache::NONCONTIGUOUS).is_some_and(|value| value.trim() == "true");
    let placement = match flavor {
        Flavor::Shared if spans_hosts => {
            return fail!(RmaShared, "the ranks are on several hosts; use MPI_Comm_split_type");
        }
        Flavor::Shared if !may_separate => Placement::Contiguous,
        Flavor::Allocate if is_networked || path == Some(RmaPath::Messages) => Placement::Private,
        _ => Placement::Separate,
    };
    let (size, unit) = (checked_size(size)?, checked_unit(unit)?);
    Ok(Allocation { size, unit, alignment: memory::minimum_alignment(hints)?, placement })
}

/// Takes part in `make` even with bad arguments, so that all members fail and none waits.
fn together<T: Copy>(
    own: Result<T>,
    make: impl FnOnce(Result<T, Excuse>) -> osc::Result<osc::Window>,
) -> Result<osc::Window> {
    let window = make(own.as_ref().copied().map_err(|error| error.class() as Excuse));
    own?;
    Ok(window?)
}

impl Win {
    /// `MPI_Win_create`.
    ///
    /// # Safety
    /// The memory stays valid until the window is freed.
    pub unsafe fn create(
        base: *mut u8,
        size: i64,
        unit: i64,
        info: Option<&Info>,
        comm: &Comm,
    ) -> Result<Id<Self>> {
        comm.require_intra()?;
        // With `MPI_BOTTOM` as its base, a window may span memory that is addressed absolutely.
        let own =
            checked_size(size).and_then(|size| Ok(Part { base, size, unit: checked_unit(unit)? }));
        // SAFETY: the caller's.
        let window =
            together(own, |own| unsafe { osc::Window::create(comm.pml(), comm.channel(), own) })?;
        Self::adopt(window, Flavor::Create, info, comm)
    }

    /// `MPI_Win_create_dynamic`.
    pub fn create_dynamic(info: Option<&Info>, comm: &Comm) -> Result<Id<Self>> {
        comm.require_intra()?;
        Self::adopt(osc::Window::dynamic(comm.pml(), comm.channel()), Flavor::Dynamic, info, comm)
    }

    /// `MPI_Win_allocate` and `MPI_Win_allocate_shared`.
    pub fn allocate(
        size: i64,
        unit: i64,
        info: Option<&Info>,
        comm: &Comm,
        flavor: Flavor,
    ) -> Result<(*mut u8, Id<Self>)> {
        comm.require_intra()?;
        let own = checked_allocation(size, unit, &Hints::of(info), flavor, comm);
        let window = together(own, |own| osc::Window::allocate(comm.pml(), comm.channel(), own))?;
        Ok((window.part(window.rank()).base, Self::adopt(window, flavor, info, comm)?))
    }

    fn adopt(
        window: osc::Window,
        flavor: Flavor,
        info: Option<&Info>,
        comm: &Comm,
    ) -> Result<Id<Self>> {
        let Part { size, unit, .. } = window.part(window.rank());
        ties::note_created(window.channel());
        let win = <Self as Object>::create(|id| Self {
            id,
            window,
            flavor,
            handler: HandlerSlot::new(Kind::Win),
            name: Name::default(),
            attributes: Attributes::new(Kind::Win),
            size: Stored::new(Value::Aint(size.cast_signed())),
            unit: Stored::new(Value::Int(unit.try_into().unwrap_or(i32::MAX))),
            hints: Mutex::default(),
            session: comm.session.clone(),
        });
        win.set_info(info)?;
        Ok(win.into_handle())
    }

    /// `MPI_Win_free`.
    pub fn free(&self) -> Result<()> {
        self.check_freeable()?;
        self.window.require_no_epoch()?;
        self.attributes.clear(self.id.get())?;
        self.window.free()?;
        ties::note_parted(Instance::get()?, self.window.channel().context());
        self.release_handle()
    }

    /// `MPI_Win_attach`.
    ///
    /// # Safety
    /// The memory stays valid until it is detached or the window is freed.
    pub unsafe fn attach(&self, base: *mut u8, size: i64) -> Result<()> {
        // SAFETY: the caller's.
        Ok(unsafe { self.window.attach(base, checked_memory(base, size)?) }?)
    }

    /// `MPI_Win_detach`.
    pub fn detach(&self, base: *mut u8) -> Result<()> {
        Ok(self.window.detach(base)?)
    }

    /// `MPI_Win_shared_query`: the size, unit and address of a part. One that this process cannot
    /// load and store has size 0.
    pub fn shared_query(&self, rank: Dest) -> Result<(usize, usize, *mut u8)> {
        let Part { base, size, unit } = match rank {
            Dest::Rank(rank) => self.window.part(rank),
            Dest::Null => {
                let mut parts = (0..self.window.group().size()).map(|rank| self.window.part(rank));
                parts.find(|part| part.size > 0).unwrap_or(self.window.part(0))
            }
        };
        Ok((if base.is_null() { 0 } else { size }, unit, base))
    }

    /// `MPI_Win_get_group`.
    pub fn group(&self) -> Result<Id<Group>> {
        Ok(Group::in_session(self.window.group().clone(), self.session.clone()))
    }

    /// Checks the rank of a member.
    #[inline]
    pub fn peer(&self, raw: i32) -> Result<u32> {
        let size = self.window.group().size();
        if raw.cast_unsigned() >= size {
            return fail!(Rank, "there is no rank {raw} in a window of {size} processes");
        }
        Ok(raw.cast_unsigned())
    }
}
