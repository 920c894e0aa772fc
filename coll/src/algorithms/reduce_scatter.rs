//! Reduce-scatters. Rank `r` gets elements `offsets[r]..offsets[r + 1]` of the result. `output` may
//! start where `input` does.

use std::ops::Range;

use super::hypercube::Hypercube;
use super::{bcast, reduce, two_level};
use crate::Buffer;
use crate::plan::Plan;
use crate::reducer::{Reducer, Side};
use crate::tree::Tree;
use crate::tuning::{REDUCE_SCATTER, ReduceScatter};

pub fn reduce_scatter(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    offsets: &[usize],
) {
    if let Some(hosts) = REDUCE_SCATTER.two_levels(plan).filter(|hosts| hosts.are_in_order()) {
        return two_level::reduce_scatter(plan, hosts, reducer, input, output, offsets);
    }
    let block = |rank: u32| offsets[rank as usize]..offsets[rank as usize + 1];
    match REDUCE_SCATTER.choose(plan, input.packed_len()) {
        _ if plan.size == 1 => plan.copy(input, output),
        ReduceScatter::Pairwise => pairwise(plan, reducer, input, output, block),
        ReduceScatter::Halving => {
            let (cube, work) = (Hypercube::new(plan), plan.temporary(input));
            cube.halve(plan, reducer, input, work);
            cube.deliver(plan, work, output, block);
        }
        ReduceScatter::Tree(shape) => {
            let tree = Tree::new(plan, shape, 0);
            let work = (!tree.children.is_empty()).then(|| plan.temporary(input));
            reduce::up(plan, reducer, &tree, input, work);
            scatter(plan, &tree, work, output, offsets);
        }
    }
}

/// Scatters the root's `whole` vector. The leaves need none, and the ranks between need it for
/// room.
pub fn scatter(
    plan: &mut Plan,
    tree: &Tree,
    whole: Option<Buffer>,
    output: Buffer,
    offsets: &[usize],
) {
    let Some(whole) = whole else { return bcast::down(plan, tree, output) };
    let part = |ranks: &Range<u32>| {
        whole.slice(offsets[ranks.start as usize]..offsets[ranks.end as usize])
    };
    bcast::spread(plan, tree, |ranks| part(ranks).into());
    plan.copy(part(&(plan.me..plan.me + 1)), output);
}

/// Every rank sends each other rank its block directly.
///
/// Blocks come from the ranks below, nearest first, and then from the top down. Each joins on the
/// left, so an operation that does not commute collects those above this rank apart, to be joined
/// last.
fn pairwise(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    block: impl Fn(u32) -> Range<usize>,
) {
    let (me, last) = (plan.me, plan.size - 1);
    let mut partial = input.slice(block(me));
    let overwrites_input = input.base == output.base && partial.base != output.base;
    let lower = if overwrites_input { plan.temporary(output) } else { output };
    let upper = (me < last && !reducer.is_commutative()).then(|| plan.temporary(output));
    for hops in 1..plan.size {
        let (to, from) = (plan.ahead(hops), plan.behind(hops));
        plan.send(to, input.slice(block(to)));
        match upper {
            Some(upper) if from == last => {
                plan.receive(from, upper);
                plan.end_round();
            }
            Some(upper) if from > me => reducer.fold(plan, from, Side::Left, upper, upper),
            _ => {
                reducer.fold(plan, from, Side::Left, partial, lower);
                partial = lower;
            }
        }
    }
    if let Some(upper) = upper {
        reducer.prepend(plan, partial, upper);
    }
    plan.copy(upper.unwrap_or(lower), output);
}
