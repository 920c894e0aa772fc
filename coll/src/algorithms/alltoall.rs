//! All-to-all exchanges. `send` is `None` when the data is in place.

use crate::plan::{Plan, powers_of_two_below};
use crate::tuning::{ALLTOALL, Alltoall, CROWDED_WINDOW, SEGMENT_BYTES, WINDOW};
use crate::{Blocks, Buffer};

/// For equal blocks, of which `send` and `recv` are the first.
pub fn alltoall(plan: &mut Plan, send: Option<Buffer>, recv: Buffer) {
    match (ALLTOALL.choose(plan, recv.packed_len()), send) {
        (Alltoall::Bruck, _) => bruck(plan, send.unwrap_or(recv), recv),
        (Alltoall::Pairwise, Some(send)) => {
            pairwise(plan, &|peer| send.block(peer), &|peer| recv.block(peer))
        }
        (Alltoall::Pairwise, None) => pairwise_in_place(plan, &|peer| recv.block(peer)),
    }
}

/// Every other peer, in an order such that two ranks name each other in the same round.
///
/// So a rank may wait for its earlier rounds at any point it likes, with no risk of deadlock.
fn partners(plan: &Plan) -> impl Iterator<Item = u32> + use<> {
    let (me, peers, inter) = (plan.me, plan.peers(), plan.is_inter());
    let rounds = plan.size.max(peers);
    (rounds - me..rounds)
        .chain(0..rounds - me)
        .filter(move |&peer| peer < peers && (inter || peer != me))
}

/// Exchanges with each peer directly, a window of them at a time. It serves intercommunicators too.
pub fn pairwise(plan: &mut Plan, send: Blocks, recv: Blocks) {
    let window = if plan.is_crowded() { CROWDED_WINDOW } else { WINDOW };
    for (round, peer) in partners(plan).enumerate() {
        if round >= window && round % (window / 2) == 0 {
            plan.limit_transfers(window);
        }
        plan.send(peer, send(peer));
        plan.receive(peer, recv(peer));
    }
    if !plan.is_inter() {
        plan.copy(send(plan.me), recv(plan.me));
    }
}

/// Like [`pairwise`], but moves each block out of the way first, as many at a time as fit in a segment.
pub fn pairwise_in_place(plan: &mut Plan, blocks: Blocks) {
    let lengths = || partners(plan).map(|peer| blocks(peer).packed_len());
    let room = lengths().sum::<usize>().min(SEGMENT_BYTES).max(lengths().max().unwrap_or(0));
    let staging = plan.temporary_bytes(room);
    let mut used = 0;
    for peer in partners(plan) {
        let block = blocks(peer);
        if used + block.packed_len() > room {
            plan.end_round();
            used = 0;
        }
        let outgoing = staging.slice(used..used + block.packed_len());
        used += outgoing.count;
        plan.copy(block, outgoing);
        plan.send(peer, outgoing);
        plan.receive(peer, block);
    }
}

/// Slot `d` holds a block whose journey is `d` ranks long. In the round for each bit of `d` it travels that far.
fn bruck(plan: &mut Plan, send: Buffer, recv: Buffer) {
    let (me, size, each) = (plan.me, plan.size, recv.packed_len());
    let slots = plan.temporary_blocks(size, each);
    let [outgoing, incoming] = [(); 2].map(|()| plan.temporary_blocks(size / 2, each));
    plan.copy(send.blocks(me..size), slots.blocks(0..size - me));
    plan.copy(send.blocks(0..me), slots.blocks(size - me..size));
    for hop in powers_of_two_below(size) {
        // The slots with this bit set come in runs: each run, and where it lies in the message.
        let runs = (hop..size).step_by(2 * hop as usize).map(|start| {
            let (len, at) = (hop.min(size - start), (start - hop) / 2);
            (slots.blocks(start..start + len), at..at + len)
        });
        let moving = 0..runs.clone().next_back().map_or(0, |(_, last)| last.end);
        runs.clone().for_each(|(run, at)| plan.copy(run, outgoing.blocks(at)));
        plan.send(plan.ahead(hop), outgoing.blocks(moving.clone()));
        plan.receive(plan.behind(hop), incoming.blocks(moving));
        plan.end_round();
        runs.for_each(|(run, at)| plan.copy(incoming.blocks(at), run));
    }
    for distance in 0..size {
        plan.copy(slots.block(distance), recv.block(plan.behind(distance)));
    }
}
