//! What an origin has outstanding at each target.

use std::collections::VecDeque;

use datatype::Cursor;
use pml::{Engine, RequestId, Status};
use rustc_hash::FxHashMap;

use super::wire::Head;

/// The memory that one origin's unanswered operations may tie up at one target.
const BUDGET: usize = 512 << 10;

/// What an unanswered operation is taken to cost, apart from the data of its reply.
const OVERHEAD: usize = 256;

#[derive(Default)]
pub(super) struct Ledger {
    /// By rank, from first use.
    pub(super) links: FxHashMap<u32, Link>,
    /// The number of the next operation. It wraps.
    pub(super) next_id: u32,
    /// Whether `lock_all` is in force, so that each target must be locked before its first use.
    pub(super) locks_on_use: bool,
    /// That of the latest `lock_all`.
    pub(super) age: i64,
    pub(super) newest_age_seen: i64,
    /// The first access that a target has refused since the last report.
    pub(super) refusal: Option<(u32, Head)>,
}

#[derive(Default)]
pub(super) struct Link {
    /// In order of their numbers.
    unanswered: VecDeque<Unanswered>,
    /// The bytes of data in replies that were asked for and have not come.
    pub(super) owed: usize,
    /// Whether the last notice was one that gets no reply.
    pub(super) unconfirmed: bool,
    /// The number of our request for the target's lock, until we give that back.
    pub(super) lock: Option<u32>,
}

/// An operation that waits for its target.
pub(super) struct Unanswered {
    pub(super) id: u32,
    /// Where the data of its replies goes. It is answered when this is full.
    pub(super) result: Cursor,
    pub(super) request: RequestId,
}

/// Whether operation `id` was numbered before `other`.
fn precedes(id: u32, other: u32) -> bool {
    id.wrapping_sub(other).cast_signed() < 0
}

impl Link {
    pub(super) fn has_room(&self) -> bool {
        self.owed + self.unanswered.len() * OVERHEAD < BUDGET
    }

    /// Notes an operation that has just been numbered.
    pub(super) fn expect(&mut self, operation: Unanswered) {
        self.unanswered.push_back(operation);
    }

    /// A request for the lock does not count. It is another thread's, and its holder may be waiting
    /// for the thread that asks this.
    pub(super) fn has_answered_before(&self, id: u32) -> bool {
        let oldest = self.unanswered.iter().find(|operation| Some(operation.id) != self.lock);
        oldest.is_none_or(|oldest| !precedes(oldest.id, id))
    }

    /// Whether our lock has been granted.
    pub(super) fn is_locked(&self) -> bool {
        self.lock
            .is_some_and(|id| self.unanswered.get(self.place_of(id)).is_none_or(|it| it.id != id))
    }

    fn place_of(&self, id: u32) -> usize {
        self.unanswered.partition_point(|operation| precedes(operation.id, id))
    }
}

impl Ledger {
    pub(super) fn link(&mut self, rank: u32) -> &mut Link {
        self.links.entry(rank).or_default()
    }

    pub(super) fn number(&mut self) -> u32 {
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        id
    }

    /// Takes in a reply that accounts for `len` bytes. A refused one has no `data`.
    pub(super) fn answer(
        &mut self,
        engine: &mut Engine,
        rank: u32,
        id: u32,
        len: usize,
        data: &[u8],
    ) {
        let link = self.link(rank);
        let place = link.place_of(id);
        let result = &mut link.unanswered[place].result;
        // SAFETY: the cursor is read at once.
        let copied = result.copy_from(&mut unsafe { Cursor::reading(data) });
        result.skip(len - copied);
        link.owed -= len;
        if result.remaining() == 0
            && let Some(Unanswered { request, .. }) = link.unanswered.remove(place)
            && request != RequestId::DONE
        {
            engine.complete(request, Status::default());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flush_does_not_wait_for_the_lock_that_another_thread_wants() {
        let unanswered = |id| Unanswered { id, result: Cursor::empty(), request: RequestId::DONE };
        let mut link = Link { lock: Some(7), ..Link::default() };
        link.expect(unanswered(7));
        assert!(!link.is_locked() && link.has_answered_before(8));
        link.expect(unanswered(8));
        assert!(link.has_answered_before(8) && !link.has_answered_before(9));
    }
}
