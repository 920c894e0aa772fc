//! The hook at the start and the end of every entry point.
//!
//! It leaves the call's name on the board, for the launcher to find if the process dies. All else
//! is behind one branch, which only `--profile` and `--check` take.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use bootstrap::{CallName, NameCell, ledger};

use crate::{Instance, check, profile};

static UNSEEN: NameCell = NameCell::empty();
/// Points at a cell that is never freed.
static CURRENT: AtomicPtr<NameCell> = AtomicPtr::new(ptr::from_ref(&UNSEEN).cast_mut());
static IS_WATCHED: AtomicBool = AtomicBool::new(false);

/// An MPI function.
pub struct Entry {
    number: usize,
    name: CallName,
}

/// One call of it.
#[must_use]
pub struct Visit {
    /// Zero if the call is not timed.
    since: u64,
}

impl Entry {
    /// Each function of a library has a `number` of its own.
    pub const fn new(number: usize, name: &str) -> Self {
        assert!(number < ledger::FUNCTIONS);
        Self { number, name: CallName::new(name) }
    }

    /// Runs before any argument is read.
    #[inline(always)]
    pub fn begin(&'static self) -> Visit {
        current().set(&self.name);
        Visit { since: if IS_WATCHED.load(Relaxed) { self.begin_watched() } else { 0 } }
    }

    /// Runs last.
    #[inline(always)]
    pub fn end(&'static self, visit: Visit) {
        if IS_WATCHED.load(Relaxed) {
            self.end_watched(visit);
        }
        current().clear();
    }

    #[cold]
    #[inline(never)]
    fn begin_watched(&self) -> u64 {
        profile::begin_call(self.number, &self.name).unwrap_or(0)
    }

    #[cold]
    #[inline(never)]
    fn end_watched(&self, Visit { since }: Visit) {
        check::holds::review();
        if since != 0 {
            profile::end_call(self.number, since);
        }
    }
}

#[inline(always)]
fn current() -> &'static NameCell {
    // SAFETY: the cell is a static, or on a board that stays mapped. Both are valid from the start,
    // so the pointer publishes nothing.
    unsafe { &*CURRENT.load(Relaxed) }
}

/// Has the hook serve the launcher of `instance`.
pub(crate) fn connect(instance: &'static Instance) {
    let membership = instance.membership();
    if let Some(board) = membership.board() {
        CURRENT.store(ptr::from_ref(board.call()).cast_mut(), Relaxed);
    }
    let is_watched = membership.ledger().is_some() || instance.process().job.is_checked();
    IS_WATCHED.store(is_watched, Relaxed);
}
