//! Allgathers. `own` is `None` when this rank's block is in place.

use std::ops::Range;

use datatype::Cursor;

use super::{alltoall, bcast, gather, two_level};
use crate::buffer::offsets;
use crate::plan::{Plan, powers_of_two_below};
use crate::tree::{Shape, Tree};
use crate::tuning::{ALLGATHER, Allgather};
use crate::{Blocks, Buffer};

/// For equal blocks, of which `first` is rank 0's.
pub fn allgather(plan: &mut Plan, own: Option<Buffer>, first: Buffer) {
    if let Some(hosts) = ALLGATHER.two_levels(plan).filter(|hosts| hosts.are_in_order()) {
        own.inspect(|&own| plan.copy(own, first.block(plan.me)));
        return two_level::allgather(plan, hosts, &|start, end| first.blocks(start..end));
    }
    match ALLGATHER.choose(plan, first.packed_len() * plan.size as usize) {
        algorithm @ (Allgather::Bruck | Allgather::Flat) => {
            if let Some(own) = own {
                plan.copy(own, first.block(plan.me));
            }
            by_ranges(plan, algorithm, |ranks| first.blocks(ranks).into());
        }
        algorithm => by_blocks(plan, algorithm, own, &|rank| first.block(rank)),
    }
}

/// For blocks of any size, anywhere. Small ones are packed end to end, so that one message can
/// carry several.
pub fn allgatherv(plan: &mut Plan, own: Option<Buffer>, blocks: Blocks) {
    let len = |rank| blocks(rank).packed_len();
    let total = (0..plan.size).map(len).sum();
    if total == 0 && own.is_none_or(|own| own.packed_len() == 0) {
        return;
    }
    let hosts = ALLGATHER.two_levels(plan).filter(|hosts| hosts.are_in_order());
    match ALLGATHER.choose(plan, total) {
        algorithm if hosts.is_some() || matches!(algorithm, Allgather::Bruck | Allgather::Flat) => {
            let (packed, offsets) = (plan.temporary_bytes(total), offsets(plan.size, len));
            let part = |ranks: Range<u32>| {
                packed.slice(offsets[ranks.start as usize]..offsets[ranks.end as usize])
            };
            let me = plan.me;
            plan.copy(own.unwrap_or_else(|| blocks(me)), part(me..me + 1));
            match hosts {
                Some(hosts) => two_level::allgather(plan, hosts, &|start, end| part(start..end)),
                None => by_ranges(plan, algorithm, |ranks| part(ranks).into()),
            }
            for rank in (0..plan.size).filter(|&rank| rank != me || own.is_some()) {
                plan.copy(part(rank..rank + 1), blocks(rank));
            }
        }
        algorithm => by_blocks(plan, algorithm, own, blocks),
    }
}

/// The algorithms that move several blocks at once. Everything has arrived when they end.
fn by_ranges(plan: &mut Plan, algorithm: Allgather, part: impl Fn(Range<u32>) -> Cursor) {
    if let Allgather::Bruck = algorithm {
        return bruck(plan, None, part);
    }
    let (tree, everyone) = (Tree::new(plan, Shape::Flat, 0), 0..plan.size);
    gather::collect(plan, &tree, |ranks| part(ranks.clone()));
    plan.end_round();
    bcast::spread(plan, &tree, |_| part(everyone.clone()));
}

/// The algorithms that move one block at a time.
fn by_blocks(plan: &mut Plan, algorithm: Allgather, own: Option<Buffer>, blocks: Blocks) {
    let own = own.unwrap_or_else(|| blocks(plan.me));
    if let Allgather::Pairwise = algorithm {
        return alltoall::pairwise(plan, &|_| own, blocks);
    }
    plan.copy(own, blocks(plan.me));
    ring(plan, blocks);
}

/// In each round a rank passes on the block that it got in the round before.
pub fn ring<'a>(plan: &mut Plan, blocks: impl Fn(u32) -> Buffer<'a>) {
    for round in 1..plan.size {
        plan.send(plan.ahead(1), blocks(plan.behind(round - 1)));
        plan.receive(plan.behind(1), blocks(plan.behind(round)));
        plan.end_round();
    }
}

/// Each round doubles the run of blocks, starting at its own, that a rank holds. Nothing is sent to
/// `complete`.
///
/// A run that wraps past the last rank goes as two messages, which saves rotating the buffer
/// afterwards.
pub fn bruck(plan: &mut Plan, complete: Option<u32>, part: impl Fn(Range<u32>) -> Cursor) {
    let size = plan.size;
    for held in powers_of_two_below(size) {
        let len = held.min(size - held);
        let run = |first: u32| {
            [first..size.min(first + len), 0..(first + len).saturating_sub(size)].map(&part)
        };
        let (to, from) = (plan.behind(held), plan.ahead(held));
        if complete != Some(to) {
            run(plan.me).into_iter().for_each(|blocks| plan.send(to, blocks));
        }
        if complete != Some(plan.me) {
            run(from).into_iter().for_each(|blocks| plan.receive(from, blocks));
        }
        plan.end_round();
    }
}
