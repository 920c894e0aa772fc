//! Recursive halving and doubling for any number of ranks.
//!
//! They need a power of two, so the first ranks pair up: the odd one of each pair gives its data to
//! the even one and sits out. The ranks that remain are the corners. Partners are nearest first, so
//! that each partial result covers a range of ranks and operands stay in rank order.

use std::ops::Range;

use crate::Buffer;
use crate::plan::{Plan, powers_of_two_below};
use crate::reducer::{Reducer, Side};

pub struct Hypercube {
    pub corners: u32,
    pairs: u32,
    /// This rank's corner, unless it sits out.
    pub corner: Option<u32>,
    /// The other rank of this one's pair.
    pub twin: Option<u32>,
}

impl Hypercube {
    #[inline]
    pub fn new(plan: &Plan) -> Self {
        let corners = 1 << plan.size.ilog2();
        let pairs = plan.size - corners;
        let twin = (plan.me < 2 * pairs).then_some(plan.me ^ 1);
        let corner = match twin {
            Some(_) => plan.me.is_multiple_of(2).then_some(plan.me / 2),
            None => Some(plan.me - pairs),
        };
        Hypercube { corners, pairs, corner, twin }
    }

    #[inline]
    pub fn rank(&self, corner: u32) -> u32 {
        corner + corner.min(self.pairs)
    }

    /// The elements of `0..count` that `corner` still works on before it meets the partner
    /// `distance` away.
    fn share(corner: u32, distance: u32, count: usize) -> Range<usize> {
        powers_of_two_below(distance).fold(0..count, |share, bit| {
            let middle = share.start + share.len() / 2;
            if corner & bit == 0 { share.start..middle } else { middle..share.end }
        })
    }

    /// The elements of `0..count` that [`halve`](Self::halve) leaves fully reduced at `corner`.
    pub fn piece(&self, corner: u32, count: usize) -> Range<usize> {
        Self::share(corner, self.corners, count)
    }

    /// This rank's partners, nearest first, each with the elements that this rank keeps and those
    /// that the partner does.
    fn splits(
        &self,
        count: usize,
    ) -> impl DoubleEndedIterator<Item = (u32, Range<usize>, Range<usize>)> {
        self.corner.into_iter().flat_map(move |corner| {
            powers_of_two_below(self.corners).map(move |distance| {
                let [kept, given] =
                    [corner, corner ^ distance].map(|side| Self::share(side, 2 * distance, count));
                (self.rank(corner ^ distance), kept, given)
            })
        })
    }

    /// Reduces `input` so that each corner has its piece in `work`, which may be `input`. It needs
    /// two ranks or more.
    pub fn halve(&self, plan: &mut Plan, reducer: &mut Reducer, input: Buffer, work: Buffer) {
        let mut partial = input;
        match (self.twin, self.corner) {
            (Some(twin), None) => {
                plan.send(twin, input);
                plan.end_round();
            }
            (Some(twin), Some(_)) => {
                reducer.fold(plan, twin, Side::Right, input, work);
                partial = work;
            }
            (None, _) => {}
        }
        for (partner, kept, given) in self.splits(input.count) {
            plan.send(partner, partial.slice(given));
            reducer.fold(
                plan,
                partner,
                Side::of(partner, plan.me),
                partial.slice(kept.clone()),
                work.slice(kept),
            );
            partial = work;
        }
    }

    /// Undoes the halving, so that every rank has every piece of `data`.
    pub fn double(&self, plan: &mut Plan, data: Buffer) {
        for (partner, held, missing) in self.splits(data.count).rev() {
            plan.send(partner, data.slice(held));
            plan.receive(partner, data.slice(missing));
            plan.end_round();
        }
        self.tell_twin(plan, data);
    }

    /// Passes the result to the ranks that sat out.
    #[inline]
    pub fn tell_twin(&self, plan: &mut Plan, result: Buffer) {
        match (self.twin, self.corner) {
            (Some(twin), Some(_)) => plan.send(twin, result),
            (Some(twin), None) => plan.receive(twin, result),
            (None, _) => {}
        }
    }

    /// After halving, brings each rank the elements of `work` that it `wants`. This rank's go to
    /// `out`.
    pub fn deliver(
        &self,
        plan: &mut Plan,
        work: Buffer,
        out: Buffer,
        wants: impl Fn(u32) -> Range<usize>,
    ) {
        let me = plan.me;
        let overlap = |corner, rank| {
            let (piece, wanted) = (self.piece(corner, work.count), wants(rank));
            Some(piece.start.max(wanted.start)..piece.end.min(wanted.end))
                .filter(|both| !both.is_empty())
        };
        if let Some(corner) = self.corner {
            for rank in (0..plan.size).filter(|&rank| rank != me) {
                overlap(corner, rank)
                    .into_iter()
                    .for_each(|elements| plan.send(rank, work.slice(elements)));
            }
        }
        let origin = wants(me).start;
        for (corner, elements) in
            (0..self.corners).filter_map(|corner| Some((corner, overlap(corner, me)?)))
        {
            let place = out.slice(elements.start - origin..elements.end - origin);
            if self.corner == Some(corner) {
                plan.copy(work.slice(elements), place);
            } else {
                plan.receive(self.rank(corner), place);
            }
        }
        plan.end_round();
    }
}
