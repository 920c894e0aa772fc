//! A first-come, first-served lock for two sides, in two words of shared memory.
//!
//! One word counts the arrivals of each side and the other their departures. An arrival may enter
//! once those that came before it, and that it conflicts with, have left. This is Mellor-Crummey
//! and Scott's fair reader-writer lock, with a choice of who conflicts.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

/// Who arrives. The two sides always keep each other out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// Any number may be in together.
    Left,
    /// Any number may be in together.
    Right,
    /// Counts as the right side, and keeps that out too.
    RightAlone,
}

/// A wrapping count for each side.
#[derive(Clone, Copy)]
struct Counts {
    left: u32,
    right: u32,
}

impl Counts {
    fn from_bits(bits: u64) -> Self {
        Self { left: bits as u32, right: (bits >> 32) as u32 }
    }

    fn bits(self) -> u64 {
        u64::from(self.left) | u64::from(self.right) << 32
    }

    fn with(self, side: Side) -> Self {
        match side {
            Side::Left => Self { left: self.left.wrapping_add(1), ..self },
            Side::Right | Side::RightAlone => Self { right: self.right.wrapping_add(1), ..self },
        }
    }

    /// The count of those that `side` conflicts with.
    fn against(self, side: Side) -> u32 {
        match side {
            Side::Left => self.right,
            Side::Right => self.left,
            Side::RightAlone => self.left.wrapping_add(self.right),
        }
    }
}

/// A place in the queue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    side: Side,
    /// The conflicting departures to wait for.
    pub(super) number: u32,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Turnstile {
    arrivals: AtomicU64,
    departures: AtomicU64,
}

/// Counts one more of `side`, and returns the counts from before.
fn count(word: &AtomicU64, side: Side) -> Counts {
    let (Ok(before) | Err(before)) =
        word.fetch_update(SeqCst, SeqCst, |bits| Some(Counts::from_bits(bits).with(side).bits()));
    Counts::from_bits(before)
}

impl Turnstile {
    pub(super) fn arrive(&self, side: Side) -> Turn {
        Turn { side, number: count(&self.arrivals, side).against(side) }
    }

    /// Once true, it stays so until the turn's holder leaves.
    pub(super) fn admits(&self, turn: Turn) -> bool {
        Counts::from_bits(self.departures.load(SeqCst)).against(turn.side) == turn.number
    }

    /// If anyone may have been waiting for this, returns the numbers of the turns that it can
    /// admit.
    pub(super) fn leave(&self, side: Side) -> Option<[u32; 2]> {
        let gone = count(&self.departures, side).with(side);
        let come = Counts::from_bits(self.arrivals.load(SeqCst));
        let own = if side == Side::Left { gone.left } else { gone.right };
        (come.against(side) != gone.against(side)).then_some([own, gone.against(Side::RightAlone)])
    }
}

#[cfg(test)]
mod tests {
    use super::Side::{Left, Right, RightAlone};
    use super::*;

    /// Lets `sides` through in batches, and checks that each batch is told of.
    fn batches(start: u64, sides: &[Side]) -> Vec<usize> {
        let turnstile = Turnstile { arrivals: start.into(), departures: start.into() };
        let mut turns: Vec<_> = sides.iter().map(|&side| turnstile.arrive(side)).collect();
        let mut batches = Vec::new();
        while !turns.is_empty() {
            let inside = turns.iter().take_while(|&&turn| turnstile.admits(turn)).count();
            assert!(inside > 0 && !turns[inside..].iter().any(|&turn| turnstile.admits(turn)));
            let called: Vec<_> =
                turns.drain(..inside).map(|turn| turnstile.leave(turn.side)).collect();
            for turn in turns.iter().filter(|&&turn| turnstile.admits(turn)) {
                assert!(called[inside - 1].unwrap().contains(&turn.number));
            }
            batches.push(inside);
        }
        batches
    }

    #[test]
    fn turns_come_in_order_even_when_the_counts_wrap() {
        for start in [0, u64::MAX, u64::from(u32::MAX - 1)] {
            assert_eq!(
                batches(start, &[Left, Left, RightAlone, RightAlone, Left, Left]),
                [2, 1, 1, 2]
            );
            assert_eq!(batches(start, &[Right, Right, Left, Left, Left, Right]), [2, 3, 1]);
        }
    }
}
