//! Allreduces. `output` may be `input`.
//!
//! Every rank gets the same bits: an element is either reduced once and then copied, or reduced
//! everywhere from the same operands in the same order.

use super::hypercube::Hypercube;
use super::{allgather, bcast, reduce, two_level};
use crate::Buffer;
use crate::buffer::{piece_start, segments};
use crate::plan::{Plan, powers_of_two_below};
use crate::reducer::{Reducer, Side};
use crate::tree::Tree;
use crate::tuning::{ALLREDUCE, Allreduce};

#[inline]
pub fn allreduce(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    if let Some(hosts) = ALLREDUCE.two_levels(plan).filter(|it| two_level::can_reduce(it, reducer))
    {
        return two_level::allreduce(plan, hosts, reducer, input, output);
    }
    let allowed = |algorithm| algorithm != Allreduce::Ring || reducer.is_commutative();
    match ALLREDUCE.choose_among(plan, input.packed_len(), allowed) {
        _ if plan.size == 1 => plan.copy(input, output),
        Allreduce::Doubling => doubling(plan, reducer, input, output),
        Allreduce::HalvingDoubling => in_slabs(plan, reducer, input, output, halving_doubling),
        Allreduce::Ring => in_slabs(plan, reducer, input, output, ring),
        Allreduce::Tree(shape) => {
            let tree = Tree::new(plan, shape, 0);
            reduce::up(plan, reducer, &tree, input, Some(output));
            bcast::down(plan, &tree, output);
        }
    }
}

/// Partners trade whole partial results.
#[inline]
fn doubling(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let cube = Hypercube::new(plan);
    if let Some(corner) = cube.corner {
        let folds = cube.corners.ilog2() + u32::from(cube.twin.is_some());
        let mut partial = Alternating::new(plan, input, output, folds);
        if let Some(twin) = cube.twin {
            partial.fold(plan, reducer, twin, Side::Right);
        }
        for partner in
            powers_of_two_below(cube.corners).map(|distance| cube.rank(corner ^ distance))
        {
            plan.send(partner, partial.current);
            partial.fold(plan, reducer, partner, Side::of(partner, plan.me));
        }
    } else if let Some(twin) = cube.twin {
        plan.send(twin, input);
        plan.end_round();
    }
    cube.tell_twin(plan, output);
}

/// A partial result that is being sent while the next is made, and so moves between two buffers.
pub struct Alternating<'a> {
    pub current: Buffer<'a>,
    next: Buffer<'a>,
    after_next: Buffer<'a>,
}

impl<'a> Alternating<'a> {
    /// Starts from `input`, so as to be in `output` after `folds` folds, of which there is at least
    /// one.
    #[inline]
    pub fn new(plan: &mut Plan, input: Buffer<'a>, output: Buffer<'a>, folds: u32) -> Self {
        let in_place = input.base == output.base;
        let spare = if folds > 1 || in_place { plan.temporary(output) } else { output };
        if folds.is_multiple_of(2) {
            return Alternating { current: input, next: spare, after_next: output };
        }
        let current = if in_place { spare } else { input };
        plan.copy(input, current);
        Alternating { current, next: output, after_next: spare }
    }

    #[inline]
    pub fn fold(&mut self, plan: &mut Plan, reducer: &mut Reducer, from: u32, side: Side) {
        reducer.fold(plan, from, side, self.current, self.next);
        (self.current, self.next, self.after_next) = (self.next, self.after_next, self.next);
    }
}

/// Runs `algorithm` on one segment for each rank at a time, so that a reduced piece is sent on
/// while it is in cache.
fn in_slabs(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    algorithm: fn(&mut Plan, &mut Reducer, Buffer, Buffer),
) {
    for slab in segments(input.count, reducer.segment_count() * plan.size as usize) {
        algorithm(plan, reducer, input.slice(slab.clone()), output.slice(slab));
    }
}

/// Rabenseifner's algorithm: a reduce-scatter by halving, then an allgather by doubling.
fn halving_doubling(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let cube = Hypercube::new(plan);
    cube.halve(plan, reducer, input, output);
    cube.double(plan, output);
}

/// Each piece goes round the ring once to be reduced, ending at its own rank, and once more to be
/// copied.
fn ring(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let size = plan.size;
    let piece =
        |rank| piece_start(input.count, size, rank)..piece_start(input.count, size, rank + 1);
    for round in 1..size {
        let (outgoing, incoming) = (piece(plan.behind(round)), piece(plan.behind(round + 1)));
        plan.send(plan.ahead(1), if round == 1 { input } else { output }.slice(outgoing));
        reducer.fold(
            plan,
            plan.behind(1),
            Side::Left,
            input.slice(incoming.clone()),
            output.slice(incoming),
        );
    }
    allgather::ring(plan, |rank| output.slice(piece(rank)));
}
