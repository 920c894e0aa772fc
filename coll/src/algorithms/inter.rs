//! Collectives between two groups. Rank 0 of each group leads it: a local collective comes before
//! or after a message between leaders, or between a leader and the root.

use super::gather::{self, Role};
use super::{barrier, bcast, reduce, reduce_scatter};
use crate::buffer::offsets;
use crate::plan::Plan;
use crate::reducer::Reducer;
use crate::tree::Tree;
use crate::tuning::RELAYED_BLOCK_BYTES;
use crate::{Blocks, Buffer};

pub const LEADER: u32 = 0;

/// The leaders swap buffers.
fn trade(plan: &mut Plan, outgoing: Option<Buffer>, incoming: Buffer) {
    plan.end_round();
    if let Some(outgoing) = outgoing {
        plan.send(LEADER, outgoing);
        plan.receive(LEADER, incoming);
        plan.end_round();
    }
}

pub fn barrier(plan: &mut Plan) {
    let tree = Tree::local(&plan.local());
    barrier::arrive(&mut plan.local(), &tree);
    if plan.me == LEADER {
        plan.signal(LEADER);
        plan.expect(LEADER);
        plan.end_round();
    }
    barrier::release(&mut plan.local(), &tree);
}

/// The receiving group's half of a broadcast.
pub fn bcast_from(plan: &mut Plan, data: Buffer, root: u32) {
    if plan.me == LEADER {
        plan.receive(root, data);
        plan.end_round();
    }
    bcast::bcast(&mut plan.local(), data, LEADER);
}

/// Whether blocks like this one go through their group's leader, all in one message.
pub fn is_relayed(block: Buffer) -> bool {
    block.packed_len() <= RELAYED_BLOCK_BYTES
}

/// Gathers the group's blocks, packed, at its leader.
fn gather_locally(plan: &mut Plan, own: Buffer) -> Option<Buffer<'static>> {
    let first = (plan.me == LEADER).then(|| plan.temporary_blocks(plan.size, own.packed_len()));
    let role = first
        .map_or(Role::Member { own, root: LEADER }, |first| Role::Root { own: Some(own), first });
    gather::gather(&mut plan.local(), role);
    first.map(|first| first.blocks(0..plan.size))
}

/// The sending group's half of a relayed gather.
pub fn gather_to(plan: &mut Plan, own: Buffer, root: u32) {
    if let Some(all) = gather_locally(plan, own) {
        plan.send(root, all);
    }
}

/// The receiving group's half of a relayed scatter.
pub fn scatter_from(plan: &mut Plan, own: Buffer, root: u32) {
    let mut role = Role::Member { own, root: LEADER };
    if plan.me == LEADER {
        let first = plan.temporary_blocks(plan.size, own.packed_len());
        plan.receive(root, first.blocks(0..plan.size));
        plan.end_round();
        role = Role::Root { own: Some(own), first };
    }
    gather::scatter(&mut plan.local(), role);
}

pub fn allgather(plan: &mut Plan, own: Buffer, first: Buffer) {
    let (ours, theirs) = (gather_locally(plan, own), first.blocks(0..plan.peers()));
    trade(plan, ours, theirs);
    bcast::bcast(&mut plan.local(), theirs, LEADER);
}

/// Only the other group knows the sizes of a group's blocks, so they go straight to its leader.
pub fn allgatherv(plan: &mut Plan, own: Buffer, blocks: Blocks) {
    let offsets = offsets(plan.peers(), |peer| blocks(peer).packed_len());
    let packed = plan.temporary_bytes(offsets[plan.peers() as usize]);
    let part = |peer: u32| packed.slice(offsets[peer as usize]..offsets[peer as usize + 1]);
    plan.send(LEADER, own);
    if plan.me == LEADER {
        gather::receive_from_each(plan, None, &part);
        plan.end_round();
    }
    bcast::bcast(&mut plan.local(), packed, LEADER);
    (0..plan.peers()).for_each(|peer| plan.copy(part(peer), blocks(peer)));
}

/// Reduces the group's data at its leader.
fn reduce_locally<'a>(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer<'a>,
) -> Option<Buffer<'a>> {
    if plan.size == 1 {
        return Some(input);
    }
    let result = (plan.me == LEADER).then(|| plan.temporary(input));
    reduce::reduce(&mut plan.local(), reducer, input, result, LEADER);
    result
}

/// The sending group's half of a reduce.
pub fn reduce_to(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, root: u32) {
    if let Some(result) = reduce_locally(plan, reducer, input) {
        plan.send(root, result);
    }
}

pub fn allreduce(plan: &mut Plan, reducer: &mut Reducer, input: Buffer, output: Buffer) {
    let ours = reduce_locally(plan, reducer, input);
    trade(plan, ours, output);
    bcast::bcast(&mut plan.local(), output, LEADER);
}

pub fn reduce_scatter(
    plan: &mut Plan,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    offsets: &[usize],
) {
    let (ours, tree) = (reduce_locally(plan, reducer, input), Tree::local(&plan.local()));
    let theirs = (!tree.children.is_empty()).then(|| plan.temporary(input));
    trade(plan, ours, theirs.unwrap_or(output));
    reduce_scatter::scatter(&mut plan.local(), &tree, theirs, output, offsets);
}
