//! An open file: its life, its size and its settings.

mod access;
mod pointers;

use std::path::Path;
use std::sync::{Arc, Mutex};

use pml::{Channel, Group, Pml};

pub use self::access::{Access, Position, Scope};
pub use self::pointers::{Displacement, Whence};
use crate::error::fail;
use crate::runner::{Runner, block_on};
use crate::shared::SharedPointer;
use crate::storage::Storage;
use crate::team::Team;
use crate::worker::Worker;
use crate::{Direction, Hints, Mode, Result, View, lock};

/// One rank's side of a file that a group has opened together.
///
/// Threads may use it at once, except that the caller orders the collective calls.
pub struct File {
    pml: &'static Pml,
    channel: Channel,
    mode: Mode,
    storage: Arc<Storage>,
    shared: SharedPointer,
    worker: Worker,
    state: Mutex<State>,
}

/// Its lock is never held across a system call, a wait or user code.
struct State {
    view: View,
    /// The individual file pointer, in etypes.
    pointer: u64,
    atomic: bool,
    hints: Hints,
}

fn natural(name: &str, number: i64) -> Result<u64> {
    match number {
        0.. => Ok(number.cast_unsigned()),
        _ => fail!(Arg, "the {name} is {number}, but must not be negative"),
    }
}

impl File {
    /// `MPI_File_open`, on all members of an intracommunicator's channel.
    pub fn open(
        pml: &'static Pml,
        parent: &Channel,
        name: &Path,
        mode: Mode,
        hints: Hints,
    ) -> Result<Self> {
        let channel = parent.duplicate();
        let team = Team::new(Runner::blocking(pml), &channel);
        block_on(team.agree_on("the access mode", mode.check().map(|()| mode.bits())))?;
        let open = |creator| Storage::open(name, mode, creator, hints.permissions);
        // Rank 0 goes first, so that with MPI_MODE_EXCL the others do not trip over its file.
        let mut first = None;
        if mode.has(Mode::CREATE) {
            first = block_on(team.agree((team.rank() == 0).then(|| open(true)).transpose()))?;
        }
        let opened = first.map_or_else(|| open(false), Ok).and_then(|storage| {
            let pointer = if mode.has(Mode::APPEND) { storage.size()? } else { 0 };
            Ok((Arc::new(storage), pointer))
        });
        let (storage, pointer) = block_on(team.agree(opened))?;
        Ok(Self {
            pml,
            mode,
            storage,
            shared: SharedPointer::new(pml, &channel, pointer),
            channel,
            worker: Worker::default(),
            state: Mutex::new(State { view: View::default(), pointer, atomic: false, hints }),
        })
    }

    fn team(&self) -> Team {
        Team::new(Runner::blocking(self.pml), &self.channel)
    }

    /// `MPI_File_close`. Even after a failure, nothing is left but to drop the file.
    pub fn close(&self) -> Result<()> {
        self.worker.drain(self.pml);
        let team = self.team();
        let flushed = block_on(team.agree(self.if_writable(Storage::flush)));
        self.shared.close();
        if !self.mode.has(Mode::DELETE_ON_CLOSE) {
            return flushed;
        }
        let deleted = block_on(team.delegate(|| match crate::delete(self.storage.path()) {
            // Another group that had it open may have been first.
            Err(error) if error.kind != crate::Kind::NoSuchFile => Err(error),
            _ => Ok(0),
        }));
        flushed.and(deleted.map(drop))
    }

    /// `MPI_File_sync`.
    pub fn sync(&self) -> Result<()> {
        self.worker.drain(self.pml);
        block_on(self.team().agree(self.if_writable(Storage::sync)))
    }

    fn if_writable(&self, action: fn(&Storage) -> Result<()>) -> Result<()> {
        if self.is_writable() { action(&self.storage) } else { Ok(()) }
    }

    /// Whether its mode allows writing.
    pub fn is_writable(&self) -> bool {
        self.mode.allows(Direction::Write)
    }

    /// `MPI_File_get_amode`.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The processes that opened it.
    pub fn group(&self) -> &Group {
        self.channel.group()
    }

    /// `MPI_File_get_size`.
    pub fn size(&self) -> Result<u64> {
        self.storage.size()
    }

    /// `MPI_File_set_size`.
    pub fn set_size(&self, size: i64) -> Result<()> {
        self.change_size(size, Storage::resize)
    }

    /// `MPI_File_preallocate`.
    pub fn preallocate(&self, size: i64) -> Result<()> {
        self.change_size(size, Storage::preallocate)
    }

    fn change_size(&self, size: i64, change: fn(&Storage, u64) -> Result<()>) -> Result<()> {
        self.require(Direction::Write)?;
        self.require_random_access()?;
        let team = self.team();
        let size = block_on(team.agree_on("the size", natural("size", size)))?;
        block_on(team.delegate(|| change(&self.storage, size).map(|()| 0))).map(drop)
    }

    /// `MPI_File_get_atomicity`.
    pub fn is_atomic(&self) -> bool {
        lock(&self.state).atomic
    }

    /// `MPI_File_set_atomicity`.
    pub fn set_atomic(&self, atomic: bool) -> Result<()> {
        block_on(self.team().agree_on("the flag", Ok(atomic.into())))?;
        lock(&self.state).atomic = atomic;
        Ok(())
    }

    /// The hints in force.
    pub fn hints(&self) -> Hints {
        lock(&self.state).hints
    }

    /// Replaces the hints, apart from those that only opening heeds.
    pub fn set_hints(&self, mut hints: Hints) {
        let mut state = lock(&self.state);
        hints.permissions = state.hints.permissions;
        state.hints = hints;
    }

    fn require(&self, direction: Direction) -> Result<()> {
        let path = self.storage.path();
        match direction {
            _ if self.mode.allows(direction) => Ok(()),
            Direction::Read => {
                fail!(Access, "cannot read {path:?}: it was opened with MPI_MODE_WRONLY")
            }
            Direction::Write => {
                fail!(ReadOnly, "cannot write {path:?}: it was opened with MPI_MODE_RDONLY")
            }
        }
    }

    fn require_random_access(&self) -> Result<()> {
        if self.mode.has(Mode::SEQUENTIAL) {
            let path = self.storage.path();
            return fail!(UnsupportedOperation, "{path:?} was opened with MPI_MODE_SEQUENTIAL");
        }
        Ok(())
    }
}
