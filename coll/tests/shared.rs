//! The forms in shared memory, with threads for ranks on a real segment.

mod common;

use std::time::Duration;

use common::{Member, buffer, words};
use oxmpi_coll::{Buffer, Call, Error, Root, Rooted};

/// Either side of a line, a note, a turn and what a pair reduces whole, in words.
const COUNTS: [usize; 13] =
    [1, 6, 7, 63, 64, 128, 129, 1001, 4096, 4097, 16 << 10, (32 << 10) + 1, 70_001];

fn run(size: u32, body: impl Fn(&Member, u32) + Sync) {
    common::run("bcast=shared,reduce=shared,alltoall=shared", size, body);
}

/// Calls `body` with the size, the rank and a count. At 19 ranks there are tiers.
fn on_every_size(body: impl Fn(&Member, u32, u32, usize) + Sync) {
    for size in [2, 3, 5, 19] {
        let counts = COUNTS.iter().filter(|&&count| count * size as usize <= 360_000);
        run(size, |member, me| counts.clone().for_each(|&count| body(member, size, me, count)));
    }
}

fn sums(size: u32, to: u32, count: usize) -> Vec<u64> {
    let add = |sums: Vec<u64>, from| words(from, to, count).zip(sums).map(|(a, b)| a + b).collect();
    (0..size).fold(vec![0; count], add)
}

#[test]
fn data_moves_whole_and_no_further() {
    on_every_size(|member, size, me, count| {
        let guarded = |words: &mut dyn Iterator<Item = u64>| Vec::from_iter(words.chain([7]));
        for root in [0, size - 1] {
            let mut data = guarded(&mut words(me, 0, count));
            member.run(Call::Bcast(buffer(&mut data, count), Root::Rank(root)));
            assert_eq!(data, guarded(&mut words(root, 0, count)));
        }
        for in_place in [false, true] {
            let own = || guarded(&mut (0..size).flat_map(|to| words(me, to, count)));
            let (mut send, mut recv) = (own(), own());
            let send = (!in_place).then(|| buffer(&mut send, count));
            member.run(Call::Alltoall(send, buffer(&mut recv, count)));
            assert_eq!(recv, guarded(&mut (0..size).flat_map(|from| words(from, me, count))));
            recv = own();
            member.run(Call::Allgather(send, buffer(&mut recv, count)));
            let block = |from| words(from, if in_place { from } else { 0 }, count);
            assert_eq!(recv, guarded(&mut (0..size).flat_map(block)));
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn long_blocks_arrive_whoever_has_them_in_a_heap() {
    // The last is long enough to be written past the caches.
    for (size, count) in [(2, 2048), (2, 300_001), (3, 40_000), (19, 3000), (2, (1 << 20) + 1)] {
        run(size, |member, me| {
            let (heap, all) = (member.pml.heap(), count * size as usize);
            let block = heap.allocate(8 * all + (64 << 10)).unwrap();
            // SAFETY: the block is longer than that, and this test's alone.
            let in_heap =
                unsafe { std::slice::from_raw_parts_mut(block.cast::<u64>().add(1), all) };
            let (mut private, mut recv) = (vec![0; all], vec![7; all + 1]);
            for (turn, withholder) in (0..).zip([size, 0, size, size - 1]) {
                let send = if me == withholder { &mut private[..] } else { &mut *in_heap };
                let own = (0..size).flat_map(|to| words(me + turn, to, count));
                send.iter_mut().zip(own).for_each(|(place, word)| *place = word);
                let wanted = |to| (0..size).flat_map(move |from| words(from + turn, to, count));
                member.run(Call::Allgather(Some(buffer(send, count)), buffer(&mut recv, count)));
                assert!(wanted(0).chain([7]).eq(recv.iter().copied()));
                member.run(Call::Alltoall(Some(buffer(send, count)), buffer(&mut recv, count)));
                // It would spoil the copy of a peer that was still reading.
                send.fill(0);
                assert!(wanted(me).chain([7]).eq(recv.iter().copied()));
            }
        });
    }
}

#[test]
fn reductions_reach_just_those_who_ask() {
    on_every_size(|member, size, me, count| {
        let own = Vec::from_iter((0..size).flat_map(|to| words(me, to, count)));
        for in_place in [false, true] {
            let send = (!in_place).then_some(own.as_ptr().cast());
            let check = |call: &dyn Fn(Buffer<'static>) -> Call<'static>, wanted: &[u64]| {
                let mut recv = if in_place { own.clone() } else { vec![7; count + 1] };
                let rest = recv[count..].to_vec();
                member.run(call(buffer(&mut recv, count)));
                assert_eq!(recv, [wanted, &rest].concat());
            };
            check(&|recv| Call::Allreduce(send, recv), &sums(size, 0, count));
            check(&|recv| Call::ReduceScatter(send, recv), &sums(size, me, count));
            let (root, mut input) = (size / 2, own.clone());
            let data = buffer(&mut input, count);
            if me == root {
                let own = (!in_place).then_some(data);
                check(&|all| Call::Reduce(Rooted::Root { own, all }), &sums(size, 0, count));
            } else {
                member.run(Call::Reduce(Rooted::Member { own: data, root }));
            }
            assert_eq!(input, own);
        }
    });
}

/// The latecomer finds all previews posted, and the others wait for its report.
#[test]
fn short_data_is_fresh_whoever_comes_last() {
    for (size, count) in [(2, 6), (2, 7), (3, 1), (3, 3), (3, 4), (19, 1)] {
        run(size, |member, me| {
            for round in 0..3 * size {
                let of = |from, to| words(from + round, to, count);
                let sum = |to| {
                    let add =
                        |sums: Vec<u64>, from| of(from, to).zip(sums).map(|(a, b)| a + b).collect();
                    (0..size).fold(vec![0; count], add)
                };
                let mut own = Vec::from_iter((0..size).flat_map(|to| of(me, to)));
                let send = buffer(&mut own, count);
                let check = |call: &dyn Fn(Buffer<'static>) -> Call<'static>, wanted: Vec<u64>| {
                    let mut recv = vec![7; wanted.len()];
                    if me == round % size {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                    member.run(call(buffer(&mut recv, count)));
                    assert_eq!(recv, wanted);
                };
                let blocks = |to| (0..size).flat_map(|from| of(from, to)).collect();
                check(&|recv| Call::Allgather(Some(send), recv), blocks(0));
                check(&|recv| Call::Alltoall(Some(send), recv), blocks(me));
                check(&|recv| Call::Allreduce(Some(send.base), recv), sum(0));
                check(&|recv| Call::ReduceScatter(Some(send.base), recv), sum(me));
            }
        });
    }
}

#[test]
fn all_hear_of_a_disagreement_and_can_go_on() {
    for size in [2, 19] {
        run(size, |member, me| {
            for (odd_one, count) in [(0, 1), (size - 1, 5000), (1, 2)] {
                let mut data = vec![1; 5001];
                let call = match me == odd_one {
                    true if count == 5000 => Call::Barrier,
                    is_odd => Call::Allreduce(None, buffer(&mut data, count + usize::from(is_odd))),
                };
                let failure = member.try_run(call).unwrap_err();
                assert!(matches!(failure.downcast_ref(), Some(Error::Disagreement { .. })));
                data.fill(1);
                member.run(Call::Allreduce(None, buffer(&mut data, 5001)));
                assert_eq!(data, [u64::from(size); 5001]);
            }
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn short_blocks_are_not_taken_for_those_of_another_length_or_for_a_loan() {
    for (size, odd_count) in [(2, 2), (3, 7), (2, 2048), (19, 2048)] {
        run(size, |member, me| {
            let count = if me == 1 { odd_count } else { 1 };
            let block = member.pml.heap().allocate(8 * count + (64 << 10)).unwrap();
            // SAFETY: the block is longer than that, and this test's alone.
            let send = unsafe { std::slice::from_raw_parts_mut(block.cast::<u64>(), count) };
            send.fill(me.into());
            let mut recv = vec![7; count * size as usize];
            let mut gather = |count| {
                member.try_run(Call::Allgather(Some(buffer(send, count)), buffer(&mut recv, count)))
            };
            let failure = gather(count).unwrap_err();
            assert!(matches!(failure.downcast_ref(), Some(Error::Disagreement { .. })));
            gather(1).unwrap();
            assert!((0..size.into()).eq(recv[..size as usize].iter().copied()));
        });
    }
}

#[test]
fn channels_beyond_the_desks_use_messages_and_desks_are_used_again() {
    run(3, |member, me| {
        let count_off = |member: &Member| {
            let mut data = [u64::from(me)];
            let is_silent = member.is_silent(Call::Allreduce(None, buffer(&mut data, 1)));
            assert_eq!(data, [3]);
            is_silent
        };
        let live: Vec<_> = (0..member.pml.desks_per_rank()).map(|_| member.duplicate()).collect();
        let silent = live.iter().map(count_off).filter(|&is_silent| is_silent);
        // The member's own has one.
        assert_eq!(silent.count() as u32, member.pml.desks_per_rank() - 1);
        // So there is one desk to spare, which slower ranks have often yet to leave.
        live[0].venue.leave();
        assert!((0..200).all(|_| count_off(&member.duplicate())));
    });
}
