//! Which epochs this process has open on a window, and which calls they allow.
//!
//! Epochs change under a mutex. Operations only read `access` and `reach`, which MPI has the caller
//! order after the call that opened their epoch.

use std::sync::Mutex;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use pml::{Engine, RequestId};
use zerocopy::TryFromBytes;

use crate::{Error, Result, lock};

/// Whom a lock keeps out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockKind {
    /// Holders of exclusive locks.
    Shared,
    /// Everyone.
    Exclusive,
}

/// The kind of access epoch that is open.
#[derive(Clone, Copy, PartialEq, Eq, TryFromBytes)]
#[repr(u8)]
enum Access {
    Closed,
    /// A fence has passed, and only an operation would show that it opened an epoch.
    AfterFence,
    Fence,
    Started,
    Locks,
    LockAll,
}

/// How an epoch with chosen targets holds one of them.
const UNREACHED: u8 = 0;
const WITHOUT_LOCK: u8 = 1;
const SHARED: u8 = 2;
const EXCLUSIVE: u8 = 3;

pub(crate) struct Epochs {
    access: AtomicU8,
    /// By rank.
    reach: Box<[AtomicU8]>,
    details: Mutex<Details>,
}

#[derive(Default)]
struct Details {
    /// The targets of a started epoch.
    targets: Vec<u32>,
    locks: usize,
    /// Whether the epoch on all members took a lock.
    holds_all: bool,
    /// In an exposure epoch, a receive for each origin that has yet to complete.
    exposure: Option<Vec<RequestId>>,
}

#[cold]
fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Epoch(why.into()))
}

impl Epochs {
    pub(crate) fn new(size: u32) -> Self {
        Self {
            access: AtomicU8::new(Access::Closed as u8),
            reach: (0..size).map(|_| AtomicU8::new(UNREACHED)).collect(),
            details: Mutex::default(),
        }
    }

    #[inline(always)]
    fn access(&self) -> Access {
        zerocopy::try_transmute!(self.access.load(Relaxed)).unwrap_or(Access::Closed)
    }

    fn set(&self, access: Access) {
        self.access.store(access as u8, Relaxed);
    }

    /// Allows an operation on `rank`.
    #[inline(always)]
    pub(crate) fn admit(&self, rank: u32) -> Result<()> {
        match self.try_admit(rank) {
            true => Ok(()),
            false => refuse(format!("no access epoch to rank {rank} is open")),
        }
    }

    /// The same, with no reason for a refusal.
    #[inline(always)]
    pub(crate) fn try_admit(&self, rank: u32) -> bool {
        match self.access() {
            Access::LockAll | Access::Fence => true,
            _ if self.reach[rank as usize].load(Relaxed) != UNREACHED => true,
            Access::AfterFence => {
                self.set(Access::Fence);
                true
            }
            _ => false,
        }
    }

    /// Allows a flush.
    #[inline(always)]
    pub(crate) fn require_passive(&self) -> Result<()> {
        match self.access() {
            Access::Locks | Access::LockAll => Ok(()),
            _ => refuse("the window is not locked"),
        }
    }

    fn require_no_access(&self) -> Result<()> {
        match self.access() {
            Access::Closed | Access::AfterFence => Ok(()),
            Access::Fence => refuse("operations since the last fence await the next one"),
            Access::Started => refuse("an epoch from MPI_Win_start is still open"),
            Access::Locks => refuse("an epoch from MPI_Win_lock is still open"),
            Access::LockAll => refuse("an epoch from MPI_Win_lock_all is still open"),
        }
    }

    pub(crate) fn require_none(&self) -> Result<()> {
        self.require_no_access()?;
        lock(&self.details).require_unexposed()
    }

    pub(crate) fn fence(&self, opens: bool) -> Result<()> {
        let details = lock(&self.details);
        details.require_unexposed()?;
        if self.access() != Access::Fence {
            self.require_no_access()?;
        }
        self.set(if opens { Access::AfterFence } else { Access::Closed });
        Ok(())
    }

    pub(crate) fn start(&self, targets: &[u32]) -> Result<()> {
        let mut details = lock(&self.details);
        self.require_no_access()?;
        targets.iter().for_each(|&rank| self.reach[rank as usize].store(WITHOUT_LOCK, Relaxed));
        details.targets = targets.to_vec();
        self.set(Access::Started);
        Ok(())
    }

    /// Returns the targets.
    pub(crate) fn complete(&self) -> Result<Vec<u32>> {
        let mut details = lock(&self.details);
        if self.access() != Access::Started {
            return refuse("no epoch from MPI_Win_start is open");
        }
        let targets = std::mem::take(&mut details.targets);
        targets.iter().for_each(|&rank| self.reach[rank as usize].store(UNREACHED, Relaxed));
        self.set(Access::Closed);
        Ok(targets)
    }

    /// Opens an exposure epoch, which lasts until the receives that `expect` starts are done.
    pub(crate) fn post(&self, expect: impl FnOnce() -> Vec<RequestId>) -> Result<()> {
        let mut details = lock(&self.details);
        details.require_unexposed()?;
        details.exposure = Some(expect());
        Ok(())
    }

    /// Ends the exposure epoch if every origin has completed.
    pub(crate) fn end_exposure(&self, engine: &mut Engine) -> Option<Result<()>> {
        let mut details = lock(&self.details);
        let Some(awaited) = &mut details.exposure else {
            return Some(refuse("no epoch from MPI_Win_post is open"));
        };
        while let Some(&receive) = awaited.last() {
            engine.take(receive)?;
            awaited.pop();
        }
        details.exposure = None;
        Some(Ok(()))
    }

    /// `kind` is `None` if the epoch takes none.
    pub(crate) fn lock(&self, rank: u32, kind: Option<LockKind>) -> Result<()> {
        let mut details = lock(&self.details);
        if self.access() != Access::Locks {
            self.require_no_access()?;
        }
        let reach = &self.reach[rank as usize];
        if reach.load(Relaxed) != UNREACHED {
            return refuse(format!("this process has already locked rank {rank}"));
        }
        let hold = match kind {
            None => WITHOUT_LOCK,
            Some(LockKind::Shared) => SHARED,
            Some(LockKind::Exclusive) => EXCLUSIVE,
        };
        reach.store(hold, Relaxed);
        details.locks += 1;
        self.set(Access::Locks);
        Ok(())
    }

    /// Returns the lock to give back.
    pub(crate) fn unlock(&self, rank: u32) -> Result<Option<LockKind>> {
        let mut details = lock(&self.details);
        let reach = &self.reach[rank as usize];
        let lock = match (self.access(), reach.load(Relaxed)) {
            (Access::Locks, WITHOUT_LOCK) => None,
            (Access::Locks, SHARED) => Some(LockKind::Shared),
            (Access::Locks, EXCLUSIVE) => Some(LockKind::Exclusive),
            _ => return refuse(format!("no epoch from MPI_Win_lock is open to rank {rank}")),
        };
        reach.store(UNREACHED, Relaxed);
        details.locks -= 1;
        if details.locks == 0 {
            self.set(Access::Closed);
        }
        Ok(lock)
    }

    pub(crate) fn lock_all(&self, takes_lock: bool) -> Result<()> {
        let mut details = lock(&self.details);
        self.require_no_access()?;
        details.holds_all = takes_lock;
        self.set(Access::LockAll);
        Ok(())
    }

    /// Returns whether there is a lock to give back.
    pub(crate) fn unlock_all(&self) -> Result<bool> {
        let details = lock(&self.details);
        if self.access() != Access::LockAll {
            return refuse("no epoch from MPI_Win_lock_all is open");
        }
        self.set(Access::Closed);
        Ok(details.holds_all)
    }
}

impl Details {
    fn require_unexposed(&self) -> Result<()> {
        match self.exposure {
            None => Ok(()),
            Some(_) => refuse("an epoch from MPI_Win_post is still open"),
        }
    }
}
