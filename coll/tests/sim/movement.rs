//! The collectives that move data, within one group.

use oxmpi_coll as coll;
use oxmpi_coll::{Root, Rooted};
use pml::Channel;

use crate::memory::{Layout, Memory, Varied, uneven, words};
use crate::world::{Check, LARGE, World, each_algorithm, roots, then};

#[test]
fn no_rank_leaves_a_barrier_before_the_last_has_come() {
    each_algorithm("barrier", 0, |world, count| {
        let last = count as u32 % world.size();
        let start = |world: &mut World, rank| {
            (rank, world.start(rank, coll::barrier(&world.channels[rank as usize])))
        };
        let mut requests: Vec<_> =
            (0..world.size()).filter(|&rank| rank != last).map(|rank| start(world, rank)).collect();
        world.sim.settle();
        assert!(requests.iter().all(|&(rank, request)| !world.sim.rank(rank).is_done(request)));
        requests.push(start(world, last));
        world.sim.settle();
        assert!(
            requests.iter().all(|&(rank, request)| world.sim.rank(rank).take(request).is_some())
        );
    });
}

#[test]
fn a_broadcast_reaches_ranks_that_use_other_types() {
    each_algorithm("bcast", LARGE, |world, count| {
        for root in roots(world.size(), count) {
            world.run(|rank, channel| {
                let data = Memory::new(Layout::of_rank(rank), &words(rank, 0, count));
                // SAFETY: the check owns the buffer.
                let schedule = unsafe { coll::bcast(channel, data.all(), Root::Rank(root)) };
                then(schedule, move || assert!(data.read() == words(root, 0, count)))
            });
        }
    });
}

/// Each root, without and with its own block in place.
fn placements(size: u32, count: usize) -> impl Iterator<Item = (u32, bool)> {
    roots(size, count).flat_map(|root| [(root, false), (root, true)])
}

fn part<'a, All>(
    rank: u32,
    (root, in_place): (u32, bool),
    own: coll::Buffer<'a>,
    all: All,
) -> Rooted<'a, All> {
    if rank == root {
        Rooted::Root { own: (!in_place).then_some(own), all }
    } else {
        Rooted::Member { own, root }
    }
}

#[test]
fn gather_and_scatter_undo_each_other() {
    for collective in ["gather", "scatter"] {
        each_algorithm(collective, 9000, |world, count| {
            let whole: Vec<u64> =
                (0..world.size()).flat_map(|rank| words(rank, 0, count)).collect();
            for placement @ (root, in_place) in placements(world.size(), count) {
                world.run(|rank, channel| {
                    let (mine, whole) = (words(rank, 0, count), whole.clone());
                    let own = Memory::blank(Layout::of_rank(rank), count);
                    let all = Memory::blank(Layout::of_rank(rank + 1), whole.len());
                    let part = part(rank, placement, own.all(), all.part(0, count));
                    let skips_own = in_place && rank == root;
                    if collective == "scatter" {
                        all.write(0, &whole);
                        // SAFETY: the check owns the buffers.
                        let schedule = unsafe { coll::scatter(channel, part) };
                        return then(schedule, move || {
                            assert!(all.read() == whole && (skips_own || own.read() == mine))
                        });
                    }
                    if skips_own {
                        all.write(rank as usize * count, &mine)
                    } else {
                        own.write(0, &mine)
                    }
                    // SAFETY: the check owns the buffers.
                    then(unsafe { coll::gather(channel, part) }, move || {
                        assert!(rank != root || all.read() == whole);
                        drop(own);
                    })
                });
            }
        });
    }
}

#[test]
fn gatherv_and_scatterv_take_uneven_blocks() {
    for size in [1, 2, 3, 5, 8] {
        let mut world = World::new(size);
        let blocks: Vec<_> = (0..size).map(|rank| words(rank, 0, uneven(rank, 0, 3000))).collect();
        for placement @ (root, in_place) in placements(size, 0) {
            world.run(|rank, channel| {
                let (own, blocks) =
                    (Memory::new(Layout::of_rank(rank), &blocks[rank as usize]), blocks.clone());
                let all = Varied::blank(Layout::of_rank(rank + 1), blocks.iter().map(Vec::len));
                if in_place {
                    all.write(rank, &own.read());
                }
                // SAFETY: the check owns the buffers.
                let schedule = unsafe {
                    coll::gatherv(channel, part(rank, placement, own.all(), |peer| all.block(peer)))
                };
                then(schedule, move || {
                    assert!(
                        own.read() == blocks[rank as usize]
                            && (rank != root || all.read() == blocks)
                    )
                })
            });
            world.run(|rank, channel| {
                let (all, blocks) =
                    (Varied::new(Layout::of_rank(rank + 1), &blocks), blocks.clone());
                let own = Memory::blank(Layout::of_rank(rank), blocks[rank as usize].len());
                // SAFETY: the check owns the buffers.
                let schedule = unsafe {
                    coll::scatterv(
                        channel,
                        part(rank, placement, own.all(), |peer| all.block(peer)),
                    )
                };
                let skips_own = in_place && rank == root;
                then(schedule, move || {
                    assert!(
                        all.read() == blocks && (skips_own || own.read() == blocks[rank as usize])
                    )
                })
            });
        }
    }
}

/// The process that is the channel's peer 0.
fn first_peer(process: u32, channel: &Channel) -> u32 {
    if channel.is_inter() && process == channel.rank() { channel.size() } else { 0 }
}

pub fn peers(process: u32, channel: &Channel) -> std::ops::Range<u32> {
    let first = first_peer(process, channel);
    first..first + channel.peer_count()
}

pub fn check_allgathers(world: &mut World, count: usize, in_place: bool) {
    world.run(|me, channel| {
        let whole: Vec<u64> = peers(me, channel).flat_map(|peer| words(peer, 0, count)).collect();
        let own = Memory::new(Layout::of_rank(me + 1), &words(me, 0, count));
        let all = Memory::blank(Layout::of_rank(me), whole.len());
        if in_place {
            all.write(me as usize * count, &own.read());
        }
        // SAFETY: the check owns the buffers.
        let schedule =
            unsafe { coll::allgather(channel, (!in_place).then(|| own.all()), all.part(0, count)) };
        then(schedule, move || assert!(all.read() == whole && own.read() == words(me, 0, count)))
    });
    world.run(|me, channel| {
        let block = move |process| words(process, 0, uneven(process, 0, count));
        let blocks: Vec<_> = peers(me, channel).map(block).collect();
        let own = Memory::new(Layout::of_rank(me + 1), &block(me));
        let all = Varied::blank(Layout::of_rank(me), blocks.iter().map(Vec::len));
        if in_place {
            all.write(me, &own.read());
        }
        // SAFETY: the check owns the buffers.
        let schedule = unsafe {
            coll::allgatherv(channel, (!in_place).then(|| own.all()), &|peer| all.block(peer))
        };
        then(schedule, move || assert!(all.read() == blocks && own.read() == block(me)))
    });
}

#[test]
fn allgathers_give_every_rank_every_block() {
    each_algorithm("allgather", 9000, |world, count| {
        [false, true].into_iter().for_each(|in_place| check_allgathers(world, count, in_place));
    });
}

pub fn alltoall(
    me: u32,
    channel: &Channel,
    count: usize,
    in_place: bool,
) -> (coll::Schedule, Check) {
    let outgoing: Vec<u64> = peers(me, channel).flat_map(|peer| words(me, peer, count)).collect();
    let incoming: Vec<u64> = peers(me, channel).flat_map(|peer| words(peer, me, count)).collect();
    let [send, recv] = [me + 1, me].map(|kind| Memory::new(Layout::of_rank(kind), &outgoing));
    // SAFETY: the check owns the buffers.
    let schedule = unsafe {
        coll::alltoall(channel, (!in_place).then(|| send.part(0, count)), recv.part(0, count))
    };
    then(schedule, move || assert!(recv.read() == incoming && send.read() == outgoing))
}

pub fn alltoallv(
    me: u32,
    channel: &Channel,
    count: usize,
    in_place: bool,
) -> (coll::Schedule, Check) {
    let outgoing: Vec<_> =
        peers(me, channel).map(|peer| words(me, peer, uneven(me, peer, count))).collect();
    let incoming: Vec<_> =
        peers(me, channel).map(|peer| words(peer, me, uneven(me, peer, count))).collect();
    let [send, recv] = [me + 1, me].map(|kind| Varied::new(Layout::of_rank(kind), &outgoing));
    let blocks: coll::Blocks = &|peer| send.block(peer);
    // SAFETY: the check owns the buffers.
    let schedule = unsafe {
        coll::alltoallv(channel, (!in_place).then_some(blocks), &|peer| recv.block(peer))
    };
    then(schedule, move || assert!(recv.read() == incoming && send.read() == outgoing))
}

#[test]
fn alltoalls_transpose() {
    each_algorithm("alltoall", 12_000, |world, count| {
        for in_place in [false, true] {
            world.run(|me, channel| alltoall(me, channel, count, in_place));
            world.run(|me, channel| alltoallv(me, channel, count, in_place));
        }
    });
}
