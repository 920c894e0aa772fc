//! Waiting for operations and for locks.

use datatype::Cursor;
use pml::{Engine, RequestId};

use super::Messenger;
use super::ledger::{Ledger, Link, Unanswered};
use super::wire::{Head, Verb};
use crate::{Error, LockKind, Result};

/// The targets of a synchronisation.
#[derive(Clone, Copy)]
pub(crate) enum Whom {
    One(u32),
    /// All that have been used.
    All,
}

/// How far operations must have got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Their buffers are free, and the target will have acted before it sees our next message.
    Local,
    /// The target has acted.
    Remote,
}

impl Ledger {
    fn for_each_link(&mut self, whom: Whom, mut visit: impl FnMut(u32, &mut Link)) {
        match whom {
            Whom::One(rank) => {
                self.links.get_mut(&rank).into_iter().for_each(|link| visit(rank, link))
            }
            Whom::All => self.links.iter_mut().for_each(|(&rank, link)| visit(rank, link)),
        }
    }

    fn has_answers_before(&self, whom: Whom, id: u32) -> bool {
        let has_answered = |link: &Link| link.has_answered_before(id);
        match whom {
            Whom::One(rank) => self.links.get(&rank).is_none_or(has_answered),
            Whom::All => self.links.values().all(has_answered),
        }
    }

    fn report(&mut self) -> Result<()> {
        let Some((rank, Head { offset, len, .. })) = self.refusal.take() else { return Ok(()) };
        Err(Error::Range(format!(
            "an earlier access to {len} bytes at address {offset:#x} of rank {rank} was not within the memory attached there"
        )))
    }
}

impl Messenger {
    /// Waits for the operations so far, but not for those that other threads start meanwhile.
    pub(crate) fn settle(&self, whom: Whom, depth: Depth) -> Result<()> {
        self.wait_after(whom, |engine, ledger| {
            if depth == Depth::Remote {
                self.confirm(engine, ledger, whom);
            }
        })
    }

    /// Runs `begin`, and waits until all that was asked by then is answered.
    fn wait_after(
        &self,
        whom: Whom,
        mut begin: impl FnMut(&mut Engine, &mut Ledger),
    ) -> Result<()> {
        let mut horizon = None;
        self.pml.wait_until(|engine| {
            let mut ledger = self.ledger();
            let horizon = *horizon.get_or_insert_with(|| {
                begin(engine, &mut ledger);
                ledger.next_id
            });
            ledger.has_answers_before(whom, horizon).then(|| ledger.report())
        })
    }

    /// Asks for a reply wherever none is coming that would confirm everything.
    fn confirm(&self, engine: &mut Engine, ledger: &mut Ledger, whom: Whom) {
        let head = Head::new(Verb::Flush, ledger.number());
        ledger.for_each_link(whom, |rank, link| {
            if link.unconfirmed {
                self.ask(engine, rank, link, head);
            }
        });
    }

    /// Sends a notice with no data, whose reply has none.
    fn ask(&self, engine: &mut Engine, rank: u32, link: &mut Link, head: Head) {
        link.expect(Unanswered { id: head.id, result: Cursor::empty(), request: RequestId::DONE });
        link.unconfirmed = false;
        self.shared.wire.notify(engine, rank, head, Cursor::empty());
    }

    /// Asks for the lock of `rank` unless we have, and says whether it is granted.
    fn claim(&self, engine: &mut Engine, ledger: &mut Ledger, rank: u32, verb: Verb) -> bool {
        if ledger.link(rank).lock.is_none() {
            let head = Head { offset: ledger.age, ..Head::new(verb, ledger.number()) };
            let link = ledger.link(rank);
            link.lock = Some(head.id);
            self.ask(engine, rank, link, head);
        }
        ledger.link(rank).is_locked()
    }

    pub(crate) fn lock(&self, rank: u32, kind: LockKind) {
        self.acquire(
            rank,
            if kind == LockKind::Shared { Verb::LockShared } else { Verb::LockExclusive },
        );
    }

    fn acquire(&self, rank: u32, verb: Verb) {
        self.pml
            .wait_until(|engine| self.claim(engine, &mut self.ledger(), rank, verb).then_some(()));
    }

    /// Takes our own lock, which loads and stores rely on. The others are taken on first use.
    pub(crate) fn lock_all(&self) {
        let mut ledger = self.ledger();
        ledger.age = ledger.age.max(ledger.newest_age_seen) + 1;
        ledger.locks_on_use = true;
        drop(ledger);
        self.acquire(self.shared.wire.channel().rank(), Verb::LockAmongAll);
    }

    pub(super) fn lock_among_all(
        &self,
        engine: &mut Engine,
        ledger: &mut Ledger,
        rank: u32,
    ) -> bool {
        self.claim(engine, ledger, rank, Verb::LockAmongAll)
    }

    /// Completes the operations under our locks, and gives those back.
    pub(crate) fn unlock(&self, whom: Whom) -> Result<()> {
        // Long data must have landed before the next holder comes in.
        let earlier = self.settle(whom, Depth::Local);
        let later = self.wait_after(whom, |engine, ledger| {
            ledger.locks_on_use = false;
            let id = ledger.number();
            ledger.for_each_link(whom, |rank, link| {
                if link.lock.take().is_none() {
                    return;
                }
                if link.unconfirmed {
                    self.ask(engine, rank, link, Head::new(Verb::UnlockAndFlush, id));
                } else {
                    // The window must not be freed with this on its way.
                    link.unconfirmed = true;
                    self.shared.wire.notify(
                        engine,
                        rank,
                        Head::new(Verb::Unlock, id),
                        Cursor::empty(),
                    );
                }
            });
        });
        earlier.and(later)
    }
}
