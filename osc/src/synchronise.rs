//! The calls that open and close epochs, and complete operations.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::fence;

use datatype::Cursor;
use pml::{Mode, Pattern};

use crate::message::{Depth, Whom};
use crate::window::Path;
use crate::{LockKind, Result, Window};

/// The tags of the empty messages that pair exposure epochs with access epochs, on both paths.
const POSTED: i32 = 0;
const COMPLETED: i32 = 1;

/// Calls that may be a polling loop make progress, and give way, once in this many. It is about a
/// microsecond's worth on the direct path. On the other, the awaited update needs our progress.
const DIRECT_POLLS: u32 = 64;
const MESSAGE_POLLS: u32 = 4;

impl Window {
    /// Completes all operations of all members. `opens` says whether more may follow.
    pub fn fence(&self, opens: bool) -> Result<()> {
        self.epochs.fence(opens)?;
        self.settle_together()
    }

    /// Ends the use of the window, with all members.
    pub fn free(&self) -> Result<()> {
        self.epochs.require_none()?;
        self.settle_together()?;
        if let Path::Message(messenger) = &self.path {
            messenger.close();
        }
        Ok(())
    }

    /// Whether [`Window::free`] would be allowed.
    pub fn require_no_epoch(&self) -> Result<()> {
        self.epochs.require_none()
    }

    fn settle_together(&self) -> Result<()> {
        let outcome = self.settle(Whom::All, Depth::Remote);
        coll::plain::barrier(self.pml, &self.channel)?;
        outcome
    }

    /// Opens this process's part to `origins`.
    pub fn post(&self, origins: &[u32]) -> Result<()> {
        let mut engine = self.pml.lock();
        let expect = |&rank| engine.irecv(self.signal_from(rank, COMPLETED), Cursor::empty());
        self.epochs.post(|| origins.iter().map(expect).collect())?;
        drop(engine);
        self.signal(origins, POSTED);
        Ok(())
    }

    /// Opens an access epoch, once all `targets` have posted.
    pub fn start(&self, targets: &[u32]) -> Result<()> {
        self.epochs.start(targets)?;
        for &rank in targets {
            self.pml.recv(self.signal_from(rank, POSTED), Cursor::empty());
        }
        Ok(())
    }

    /// Ends the epoch from [`Window::start`].
    pub fn complete(&self) -> Result<()> {
        let targets = self.epochs.complete()?;
        // The signal follows our notices, so only a target that may refuse them has to answer.
        let depth = if self.parts.is_some() { Depth::Local } else { Depth::Remote };
        let outcome = self.settle(Whom::All, depth);
        self.signal(&targets, COMPLETED);
        outcome
    }

    /// Ends the epoch from [`Window::post`], once all origins have completed.
    pub fn wait(&self) -> Result<()> {
        self.pml.wait_until(|engine| self.epochs.end_exposure(engine))
    }

    /// Ends the epoch from [`Window::post`] if all origins have completed, and says whether.
    pub fn test(&self) -> Result<bool> {
        Ok(self.pml.test(|engine| self.epochs.end_exposure(engine)).transpose()?.is_some())
    }

    fn signal(&self, ranks: &[u32], tag: i32) {
        let mut engine = self.pml.lock();
        for &rank in ranks {
            let send = engine.isend(self.channel.route(rank, tag), Cursor::empty(), Mode::Standard);
            engine.release(send);
        }
    }

    fn signal_from(&self, rank: u32, tag: i32) -> Pattern {
        Pattern::new(self.channel.context(), Some(rank), Some(tag))
    }

    /// Opens an access epoch to `rank`, and waits for the lock. With `None`, the caller promises
    /// that no lock would conflict.
    pub fn lock(&self, rank: u32, lock: Option<LockKind>) -> Result<()> {
        self.epochs.lock(rank, lock)?;
        match (&self.path, lock) {
            (_, None) => {}
            (Path::Direct(direct), Some(kind)) => direct.locks().lock(rank, kind),
            (Path::Message(messenger), Some(kind)) => messenger.lock(rank, kind),
        }
        Ok(())
    }

    /// Completes the operations on `rank`, and ends the epoch from [`Window::lock`].
    pub fn unlock(&self, rank: u32) -> Result<()> {
        let outcome = match (&self.path, self.epochs.unlock(rank)?) {
            (_, None) => self.settle(Whom::One(rank), Depth::Remote),
            (Path::Direct(direct), Some(kind)) => {
                direct.locks().unlock(rank, kind);
                Ok(())
            }
            (Path::Message(messenger), Some(_)) => messenger.unlock(Whom::One(rank)),
        };
        self.note_poll();
        outcome
    }

    /// Opens an access epoch to all members, with a shared lock on each if it `takes_lock`.
    pub fn lock_all(&self, takes_lock: bool) -> Result<()> {
        self.epochs.lock_all(takes_lock)?;
        match &self.path {
            _ if !takes_lock => {}
            Path::Direct(direct) => direct.locks().lock_all(),
            Path::Message(messenger) => messenger.lock_all(),
        }
        Ok(())
    }

    /// Completes all operations, and ends the epoch from [`Window::lock_all`].
    pub fn unlock_all(&self) -> Result<()> {
        let outcome = match (&self.path, self.epochs.unlock_all()?) {
            (_, false) => self.settle(Whom::All, Depth::Remote),
            (Path::Direct(direct), true) => {
                direct.locks().unlock_all();
                Ok(())
            }
            (Path::Message(messenger), true) => messenger.unlock(Whom::All),
        };
        self.note_poll();
        outcome
    }

    /// Completes the operations on one rank, or on all, at their targets.
    #[inline]
    pub fn flush(&self, rank: Option<u32>) -> Result<()> {
        self.flush_to(rank, Depth::Remote)
    }

    /// Completes the operations on one rank, or on all, as far as their buffers here go.
    #[inline]
    pub fn flush_local(&self, rank: Option<u32>) -> Result<()> {
        self.flush_to(rank, Depth::Local)
    }

    #[inline(always)]
    fn flush_to(&self, rank: Option<u32>, depth: Depth) -> Result<()> {
        self.epochs.require_passive()?;
        self.note_poll();
        self.settle(rank.map_or(Whom::All, Whom::One), depth)
    }

    /// Orders this thread's loads and stores with the operations of others.
    #[inline]
    pub fn sync(&self) {
        self.note_poll();
        fence(SeqCst);
    }

    #[inline(always)]
    fn settle(&self, whom: Whom, depth: Depth) -> Result<()> {
        match depth {
            // What a get has loaded directly must be no newer than anything that is loaded next.
            Depth::Local => fence(Acquire),
            // What was stored directly must also be visible before that.
            Depth::Remote => fence(SeqCst),
        }
        match &self.path {
            Path::Direct(_) => Ok(()),
            Path::Message(messenger) => messenger.settle(whom, depth),
        }
    }

    /// Keeps a loop that never waits from starving the process that it is waiting for.
    #[inline(always)]
    pub(crate) fn note_poll(&self) {
        // Threads may lose one another's counts, which only moves the next turn.
        let polls = self.polls.load(Relaxed).wrapping_add(1);
        self.polls.store(polls, Relaxed);
        let period =
            if matches!(self.path, Path::Direct(_)) { DIRECT_POLLS } else { MESSAGE_POLLS };
        if polls.is_multiple_of(period) {
            self.give_way();
        }
    }

    #[cold]
    fn give_way(&self) {
        self.pml.test(|_| None::<()>);
    }
}
