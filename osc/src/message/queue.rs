//! The lock on a target's part, and who waits for it.
//!
//! Requests are served in order, with one exception. `lock_all` takes each lock on first use, so
//! two such epochs could each hold one lock and queue for the other's behind an exclusive request.
//! So every epoch has an age, a logical time, and goes before the requests that came when the
//! target had already seen that age. A chain of waits then leads to ever older epochs and cannot
//! close, and since each origin's ages grow, nobody is overtaken for ever.

use std::collections::VecDeque;

use crate::LockKind;

#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub(super) origin: u32,
    pub(super) id: u32,
    pub(super) kind: LockKind,
}

#[derive(Default)]
pub(super) struct LockQueue {
    holders: usize,
    exclusive: bool,
    /// In order of age.
    waiting: VecDeque<(i64, Claim)>,
    pub(super) newest_age: i64,
}

impl LockQueue {
    /// `age` is given for a part of `lock_all`.
    pub(super) fn ask(&mut self, claim: Claim, age: Option<i64>) {
        let Some(age) = age else { return self.waiting.push_back((self.newest_age, claim)) };
        self.newest_age = self.newest_age.max(age);
        let place = self.waiting.partition_point(|&(other, _)| other < age);
        self.waiting.insert(place, (age, claim));
    }

    pub(super) fn release(&mut self) {
        self.holders -= 1;
    }

    /// Grants the next claim, if it can be.
    pub(super) fn grant(&mut self) -> Option<Claim> {
        let exclusive = self.waiting.front()?.1.kind == LockKind::Exclusive;
        if self.holders > 0 && (exclusive || self.exclusive) {
            return None;
        }
        (self.holders, self.exclusive) = (self.holders + 1, exclusive);
        self.waiting.pop_front().map(|(_, claim)| claim)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LockKind::{Exclusive, Shared};

    fn granted(queue: &mut LockQueue) -> Vec<u32> {
        std::iter::from_fn(|| queue.grant()).map(|claim| claim.origin).collect()
    }

    #[test]
    fn only_an_epoch_that_is_old_enough_overtakes_a_writer() {
        let mut queue = LockQueue::default();
        let claim = |origin, kind| Claim { origin, id: 0, kind };
        queue.ask(claim(0, Shared), Some(5));
        assert_eq!(granted(&mut queue), [0]);
        queue.ask(claim(1, Exclusive), None);
        queue.ask(claim(2, Shared), None);
        queue.ask(claim(3, Shared), Some(6));
        queue.ask(claim(4, Shared), Some(5));
        assert_eq!(granted(&mut queue), [4]);
        for next in [&[][..], &[1], &[2, 3]] {
            queue.release();
            assert_eq!(granted(&mut queue), next);
        }
    }
}
