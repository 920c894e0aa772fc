//! All-to-all exchanges. `send` is `None` when the data is in place.

use datatype::Datatype;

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
        // Many are empty in a sparse exchange, and need no cursor.
        if let block @ Buffer { count: 1.., .. } = send(peer) {
            plan.send(peer, block);
        }
        if let block @ Buffer { count: 1.., .. } = recv(peer) {
            plan.receive(peer, block);
        }
    }
    if !plan.is_inter() {
        plan.copy(send(plan.me), recv(plan.me));
    }
}

/// Like [`pairwise`], but moves each block out of the way first, as many at a time as fit in a
/// segment.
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

/// Slot `d` holds a block whose journey is `d` ranks long. In the round for each bit of `d` it
/// travels that far.
fn bruck(plan: &mut Plan, send: Buffer, recv: Buffer) {
    let (me, size, each) = (plan.me, plan.size, recv.packed_len());
    let slots = plan.temporary_blocks(size, each);
    let [outgoing, incoming] = [(); 2].map(|()| plan.temporary_blocks(size / 2, each));
    plan.copy(send.blocks(me..size), slots.blocks(0..size - me));
    plan.copy(send.blocks(0..me), slots.blocks(size - me..size));
    for hop in powers_of_two_below(size) {
        // The slots with this bit set come in runs of `hop`, of which the last may be cut short.
        let (runs, rest) = (size / (2 * hop), (size % (2 * hop)).saturating_sub(hop));
        let (whole, last) = (0..runs * hop, runs * hop..runs * hop + rest);
        let tail = slots.blocks(size - rest..size);
        let run = slots.blocks(hop..2 * hop);
        let Some(layout) = strided(plan, run, runs, 2) else { return };
        let scattered = Buffer { base: run.base, count: 1, datatype: &layout };
        plan.copy(scattered, outgoing.blocks(whole.clone()));
        plan.copy(tail, outgoing.blocks(last.clone()));
        plan.send(plan.ahead(hop), outgoing.blocks(0..last.end));
        plan.receive(plan.behind(hop), incoming.blocks(0..last.end));
        plan.end_round();
        plan.copy(incoming.blocks(whole), scattered);
        plan.copy(incoming.blocks(last), tail);
    }
    // Slot `d` now holds the block from the rank that is `d` behind.
    for (last_slot, ranks) in [(me, 0..me + 1), (size - 1, me + 1..size)] {
        let Some(layout) = strided(plan, slots, ranks.len() as u32, -1) else { return };
        let backwards = Buffer { base: slots.block(last_slot).base, count: 1, datatype: &layout };
        plan.copy(backwards, recv.blocks(ranks));
    }
}

/// The layout of `count` pieces as long as `piece`, that start `step` such lengths apart. With it,
/// a schedule has a few copies a round and not one a rank.
fn strided(plan: &mut Plan, piece: Buffer, count: u32, step: isize) -> Option<Datatype> {
    let stride = piece.count.cast_signed().saturating_mul(step);
    let layout = piece.datatype.hvector(count as usize, piece.count, stride).ok();
    plan.program.out_of_memory |= layout.is_none();
    layout
}
