//! The synchronisation calls. `MPI_PROC_NULL` as a rank makes each do nothing.

use super::{LockKind, Win};
use crate::{Dest, Group, Result, fail};

/// The assertions that change what a call does here.
#[derive(Clone, Copy, Debug)]
pub struct Assertions {
    /// `MPI_MODE_NOCHECK`.
    pub no_check: bool,
    /// `MPI_MODE_NOSUCCEED`.
    pub no_succeed: bool,
}

impl Win {
    /// `MPI_Win_fence`.
    pub fn fence(&self, assertions: Assertions) -> Result<()> {
        Ok(self.window.fence(!assertions.no_succeed)?)
    }

    /// `MPI_Win_post`.
    pub fn post(&self, origins: &Group) -> Result<()> {
        Ok(self.window.post(&self.ranks_of(origins)?)?)
    }

    /// `MPI_Win_start`.
    pub fn start(&self, targets: &Group) -> Result<()> {
        Ok(self.window.start(&self.ranks_of(targets)?)?)
    }

    fn ranks_of(&self, group: &Group) -> Result<Vec<u32>> {
        let rank_of = |(place, process)| match self.window.group().rank_of(process) {
            Some(rank) => Ok(rank),
            None => fail!(Group, "rank {place} of the group is not a member of the window"),
        };
        group.members().iter().enumerate().map(rank_of).collect()
    }

    /// `MPI_Win_complete`.
    pub fn complete(&self) -> Result<()> {
        Ok(self.window.complete()?)
    }

    /// `MPI_Win_wait`.
    pub fn wait(&self) -> Result<()> {
        Ok(self.window.wait()?)
    }

    /// `MPI_Win_test`.
    pub fn test(&self) -> Result<bool> {
        Ok(self.window.test()?)
    }

    /// `MPI_Win_lock`.
    pub fn lock(&self, kind: LockKind, rank: Dest, assertions: Assertions) -> Result<()> {
        on(rank, |rank| self.window.lock(rank, (!assertions.no_check).then_some(kind)))
    }

    /// `MPI_Win_unlock`.
    pub fn unlock(&self, rank: Dest) -> Result<()> {
        on(rank, |rank| self.window.unlock(rank))
    }

    /// `MPI_Win_lock_all`.
    pub fn lock_all(&self, assertions: Assertions) -> Result<()> {
        Ok(self.window.lock_all(!assertions.no_check)?)
    }

    /// `MPI_Win_unlock_all`.
    pub fn unlock_all(&self) -> Result<()> {
        Ok(self.window.unlock_all()?)
    }

    /// `MPI_Win_flush`.
    #[inline]
    pub fn flush(&self, rank: Dest) -> Result<()> {
        on(rank, |rank| self.window.flush(Some(rank)))
    }

    /// `MPI_Win_flush_all`.
    pub fn flush_all(&self) -> Result<()> {
        Ok(self.window.flush(None)?)
    }

    /// `MPI_Win_flush_local`.
    #[inline]
    pub fn flush_local(&self, rank: Dest) -> Result<()> {
        on(rank, |rank| self.window.flush_local(Some(rank)))
    }

    /// `MPI_Win_flush_local_all`.
    pub fn flush_local_all(&self) -> Result<()> {
        Ok(self.window.flush_local(None)?)
    }

    /// `MPI_Win_sync`. It needs no epoch.
    #[inline]
    pub fn sync(&self) -> Result<()> {
        self.window.sync();
        Ok(())
    }
}

#[inline(always)]
fn on(rank: Dest, call: impl FnOnce(u32) -> osc::Result<()>) -> Result<()> {
    match rank {
        Dest::Rank(rank) => Ok(call(rank)?),
        Dest::Null => Ok(()),
    }
}
