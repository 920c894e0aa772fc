//! Prefix reductions. `output` may be `input`.

use super::allreduce::Alternating;
use crate::Buffer;
use crate::buffer::segments;
use crate::plan::{Plan, powers_of_two_below};
use crate::reducer::{Reducer, Side};
use crate::tuning::{SCAN, Scan};

pub fn inclusive(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let algorithm = SCAN.choose(plan, input.packed_len());
    starting_at(0, algorithm, plan, reducer, input, output);
}

/// Moves every rank's data one rank up, which leaves an inclusive scan among all ranks but the
/// first.
pub fn exclusive(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let sends = plan.me + 1 < plan.size;
    if sends {
        plan.send(plan.me + 1, input);
    }
    if plan.me > 0 {
        let shifted =
            if sends && input.base == output.base { plan.temporary(input) } else { output };
        plan.receive(plan.me - 1, shifted);
        plan.end_round();
        starting_at(1, SCAN.choose(plan, input.packed_len()), plan, reducer, shifted, output);
    }
}

fn starting_at(
    first: u32,
    algorithm: Scan,
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
) {
    let (below, above) = (plan.me - first, plan.size - 1 - plan.me);
    match algorithm {
        Scan::Doubling => doubling(plan, reducer, input, output, below, above),
        Scan::Chain => chain(plan, reducer, input, output, below, above),
    }
    if below == 0 {
        plan.copy(input, output);
    }
}

/// Each round doubles how far down a partial result reaches. `below` and `above` count the ranks on
/// either side.
fn doubling(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    below: u32,
    above: u32,
) {
    let folds = powers_of_two_below(below + 1).count() as u32;
    let mut partial = (folds > 0).then(|| Alternating::new(plan, input, output, folds));
    for hop in powers_of_two_below(below.max(above) + 1) {
        if hop <= above {
            plan.send(plan.me + hop, partial.as_ref().map_or(input, |partial| partial.current));
        }
        if let Some(partial) = partial.as_mut().filter(|_| hop <= below) {
            partial.fold(plan, reducer, plan.me - hop, Side::Left);
        }
    }
}

/// Segments flow from each rank to the next.
fn chain(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    below: u32,
    above: u32,
) {
    for segment in segments(input.count, reducer.segment_count()) {
        let mut partial = input.slice(segment.clone());
        if below > 0 {
            reducer.fold(plan, plan.me - 1, Side::Left, partial, output.slice(segment.clone()));
            partial = output.slice(segment);
        }
        if above > 0 {
            plan.send(plan.me + 1, partial);
            plan.limit_transfers(1);
        }
    }
}
