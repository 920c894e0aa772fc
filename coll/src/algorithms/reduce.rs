//! Reductions to one rank. Operands stay in rank order.

use super::hypercube::Hypercube;
use super::two_level;
use crate::Buffer;
use crate::buffer::segments;
use crate::plan::Plan;
use crate::reducer::{Reducer, Side};
use crate::tree::Tree;
use crate::tuning::{REDUCE, Reduce};

/// `output` is `Some` at the root alone, where it may be `input`.
pub fn reduce(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Option<Buffer>,
    root: u32,
) {
    if let Some(hosts) = REDUCE.two_levels(plan).filter(|it| two_level::can_reduce(it, reducer)) {
        return two_level::reduce(plan, hosts, reducer, input, output, root);
    }
    match (REDUCE.choose(plan, input.packed_len()), output) {
        (_, Some(output)) if plan.size == 1 => plan.copy(input, output),
        (Reduce::Tree(shape), _) => up(plan, reducer, &Tree::new(plan, shape, root), input, output),
        (Reduce::Halving, _) => halving(plan, reducer, input, output, root),
    }
}

/// Reduces up a tree of two ranks or more, a segment at a time so that its levels work at once.
///
/// Partial results go to `output` where there is one.
pub fn up(
    plan: &mut Plan,
    reducer: &mut Reducer,
    tree: &Tree,
    input: Buffer,
    output: Option<Buffer>,
) {
    let most = reducer.segment_count();
    let spare = match output {
        None if !tree.children.is_empty() => plan.temporary(input.slice(0..input.count.min(most))),
        _ => input,
    };
    for segment in segments(input.count, most) {
        let work =
            output.map_or(spare.slice(0..segment.len()), |output| output.slice(segment.clone()));
        let mut partial = input.slice(segment);
        for child in &tree.children {
            reducer.fold(plan, child.rank, Side::of(child.rank, plan.me), partial, work);
            partial = work;
        }
        if let Some(parent) = tree.parent {
            plan.send(parent, partial);
            plan.end_round();
        }
    }
}

/// Shares the arithmetic among all ranks, then brings the pieces to the root.
fn halving(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Option<Buffer>,
    root: u32,
) {
    let cube = Hypercube::new(plan);
    let most = reducer.segment_count() * cube.corners as usize;
    let spare = output.unwrap_or_else(|| plan.temporary(input.slice(0..input.count.min(most))));
    for slab in segments(input.count, most) {
        let work = output.map_or(spare.slice(0..slab.len()), |output| output.slice(slab.clone()));
        cube.halve(plan, reducer, input.slice(slab), work);
        cube.deliver(plan, work, work, |rank| if rank == root { 0..work.count } else { 0..0 });
    }
}
