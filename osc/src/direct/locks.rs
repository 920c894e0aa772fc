//! Passive-target locks in shared memory.
//!
//! Each rank has a turnstile with shared locks on the left and exclusive ones on the right. One
//! more, for the whole window, has the holders of `lock_all` on the left and the processes that
//! want any exclusive lock on the right. So `lock_all` costs the same among any number of ranks.
//!
//! A process that has to wait publishes a wish, and whoever grants it wakes that process alone.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::Direct;
use super::turnstile::{Side, Turn, Turnstile};
use crate::{LockKind, lock};

const NO_WISH: u64 = 0;

/// The wish of a process in which several threads wait.
const ANY_TURN: u64 = u64::MAX;

/// What the threads of this process share.
#[derive(Default)]
pub(super) struct Holdings {
    /// Our turn on the right of the whole window, and how many exclusive locks rest on it. A second
    /// turn could queue behind a `lock_all` that waits for the first.
    exclusive: Option<(Turn, usize)>,
    waiting_threads: usize,
}

pub(crate) struct Locks<'a> {
    pub(super) direct: &'a Direct,
    pub(super) whole: &'a Turnstile,
    /// By rank.
    pub(super) wishes: &'a [AtomicU64],
}

/// A rank's turnstile, or the whole window's.
type Scope = Option<u32>;

fn wish(scope: Scope, number: u32) -> u64 {
    scope.map_or(1, |rank| u64::from(rank) + 2) << 32 | u64::from(number)
}

fn side(kind: LockKind) -> Side {
    match kind {
        LockKind::Shared => Side::Left,
        LockKind::Exclusive => Side::RightAlone,
    }
}

impl Locks<'_> {
    pub(crate) fn lock(&self, rank: u32, kind: LockKind) {
        if kind == LockKind::Exclusive {
            let turn = {
                let mut holdings = lock(&self.direct.holdings);
                let (turn, locks) =
                    holdings.exclusive.get_or_insert_with(|| (self.whole.arrive(Side::Right), 0));
                *locks += 1;
                *turn
            };
            self.enter(None, turn);
        }
        self.enter(Some(rank), self.turnstile(Some(rank)).arrive(side(kind)));
    }

    pub(crate) fn unlock(&self, rank: u32, kind: LockKind) {
        self.leave(Some(rank), side(kind));
        let is_last = |(_, locks): &mut (Turn, usize)| {
            *locks -= 1;
            *locks == 0
        };
        if kind == LockKind::Exclusive
            && lock(&self.direct.holdings).exclusive.take_if(is_last).is_some()
        {
            self.leave(None, Side::Right);
        }
    }

    pub(crate) fn lock_all(&self) {
        self.enter(None, self.whole.arrive(Side::Left));
    }

    pub(crate) fn unlock_all(&self) {
        self.leave(None, Side::Left);
    }

    fn turnstile(&self, scope: Scope) -> &Turnstile {
        scope.map_or(self.whole, |rank| &self.direct.stations()[rank as usize].lock)
    }

    fn enter(&self, scope: Scope, turn: Turn) {
        let turnstile = self.turnstile(scope);
        if turnstile.admits(turn) {
            return;
        }
        let own = &self.wishes[self.direct.rank as usize];
        let mut holdings = lock(&self.direct.holdings);
        holdings.waiting_threads += 1;
        // Either `leave` sees the wish, or the wait below sees that departure.
        own.store(
            if holdings.waiting_threads == 1 { wish(scope, turn.number) } else { ANY_TURN },
            SeqCst,
        );
        drop(holdings);
        self.direct.pml.wait_until(|_| turnstile.admits(turn).then_some(()));
        let mut holdings = lock(&self.direct.holdings);
        holdings.waiting_threads -= 1;
        if holdings.waiting_threads == 0 {
            own.store(NO_WISH, SeqCst);
        }
    }

    fn leave(&self, scope: Scope, side: Side) {
        let Some([first, second]) = self.turnstile(scope).leave(side) else { return };
        let granted = [wish(scope, first), wish(scope, second), ANY_TURN];
        for (rank, wish) in (0..).zip(self.wishes) {
            if granted.contains(&wish.load(SeqCst)) {
                self.direct.pml.lock().wake(self.direct.group.process(rank));
            }
        }
    }
}
