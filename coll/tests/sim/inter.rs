//! Collectives between two groups.

use oxmpi_coll as coll;
use oxmpi_coll::{Buffer, Root, Rooted};

use crate::memory::{Layout, Memory, UNTOUCHED, words};
use crate::movement::{alltoall, alltoallv, check_allgathers};
use crate::reduction::{cases, check_allreduce, check_reduce_scatter};
use crate::world::{World, forcing, then};

/// Calls `test` with the sizes of the two groups and a count.
fn each_shape(test: impl Fn(&mut World, u32, u32, usize)) {
    let _turn = forcing("");
    for (left, right) in [(1, 1), (1, 4), (3, 1), (2, 3), (5, 3), (4, 11)] {
        let mut world = World::inter(left, right);
        for count in [0, 1, 7, 9000] {
            println!("{left} and {right} ranks, count {count}");
            test(&mut world, left, right, count);
        }
    }
}

/// The root is the last process of the left group.
fn part<'a, All>(me: u32, left: u32, own: Buffer<'a>, all: All) -> Rooted<'a, All> {
    match me + 1 {
        next if next < left => Rooted::Idle,
        next if next == left => Rooted::Root { own: None, all },
        _ => Rooted::Member { own, root: left - 1 },
    }
}

#[test]
fn a_barrier_waits_for_the_other_group() {
    each_shape(|world, left, right, _| {
        let start = |world: &mut World, me| {
            (me, world.start(me, coll::barrier(&world.channels[me as usize])))
        };
        let mut requests: Vec<_> = (0..left + right - 1).map(|me| start(world, me)).collect();
        world.sim.settle();
        assert!(
            requests[..left as usize]
                .iter()
                .all(|&(me, request)| !world.sim.rank(me).is_done(request))
        );
        requests.push(start(world, left + right - 1));
        world.sim.settle();
        assert!(requests.iter().all(|&(me, request)| world.sim.rank(me).take(request).is_some()));
    });
}

#[test]
fn a_broadcast_reaches_only_the_other_group() {
    each_shape(|world, left, _, count| {
        world.run(|me, channel| {
            let data = Memory::new(Layout::of_rank(me), &words(me, 0, count));
            let root = [Root::Idle, Root::Here, Root::Rank(left - 1)]
                [((me + 1).cmp(&left) as i8 + 1) as usize];
            // SAFETY: the check owns the buffer.
            let schedule = unsafe { coll::bcast(channel, data.all(), root) };
            then(schedule, move || assert!(data.read() == words(me.min(left - 1), 0, count)))
        });
    });
}

#[test]
fn gathers_and_scatters_cross_between_the_groups() {
    each_shape(|world, left, right, count| {
        let whole: Vec<u64> = (left..left + right).flat_map(|me| words(me, 0, count)).collect();
        for (gathers, varied) in [(true, false), (true, true), (false, false), (false, true)] {
            world.run(|me, channel| {
                let (mine, whole) = (words(me, 0, count), whole.clone());
                let own = Memory::blank(Layout::of_rank(me), count);
                let all = Memory::blank(Layout::of_rank(me), whole.len());
                if gathers {
                    own.write(0, &mine)
                } else {
                    all.write(0, &whole)
                }
                let even = part(me, left, own.all(), all.part(0, count));
                let blocks = part(me, left, own.all(), |peer| all.part(0, count).block(peer));
                // SAFETY: the check owns the buffers.
                let schedule = unsafe {
                    match (gathers, varied) {
                        (true, false) => coll::gather(channel, even),
                        (true, true) => coll::gatherv(channel, blocks),
                        (false, false) => coll::scatter(channel, even),
                        (false, true) => coll::scatterv(channel, blocks),
                    }
                };
                then(schedule, move || {
                    assert!(
                        (me + 1 != left || all.read() == whole)
                            && (me < left || own.read() == mine)
                    )
                })
            });
        }
    });
}

#[test]
fn each_group_gets_the_blocks_of_the_other() {
    each_shape(|world, _, _, count| {
        check_allgathers(world, count, false);
        world.run(|me, channel| alltoall(me, channel, count, false));
        world.run(|me, channel| alltoallv(me, channel, count, false));
    });
}

#[test]
fn each_group_gets_the_reduction_of_the_other() {
    each_shape(|world, left, right, count| {
        for case in cases(count).into_iter().filter(|case| !case.in_place) {
            check_allreduce(world, case, count);
            check_reduce_scatter(world, case, |rank, size| {
                if rank + 1 == size { count - count / 16 * rank as usize } else { count / 16 }
            });
            world.run(|me, channel| {
                let (own, all) = (
                    Memory::new(case.layout, &words(me, 0, count)),
                    Memory::blank(case.layout, count),
                );
                let part = part(me, left, own.all(), all.all());
                // SAFETY: the check owns the buffers.
                let schedule =
                    unsafe { coll::reduce(channel, part, &case.arithmetic.operation(case.layout)) };
                let expected = match me + 1 == left {
                    true => case.arithmetic.oracle(left..left + right, count),
                    false => vec![UNTOUCHED; count],
                };
                then(schedule, move || {
                    assert!(all.read() == expected && own.read() == words(me, 0, count))
                })
            });
        }
    });
}

#[test]
fn rounds_of_alltoalls_overlap_and_outlive_their_channel() {
    let _turn = forcing("");
    for size in [5, 127, 128, 129] {
        let mut world = World::inter(size / 2, size - size / 2);
        let mut running = Vec::new();
        for me in 0..size {
            for collective in [alltoall, alltoallv, alltoall, alltoallv] {
                let (schedule, check) = collective(me, &world.channels[me as usize], 2, false);
                running.push((me, world.start(me, schedule), check));
            }
        }
        world.channels.clear();
        world.sim.settle();
        for (me, request, check) in running {
            assert!(world.sim.rank(me).take(request).unwrap().error.is_none());
            check();
        }
    }
}
