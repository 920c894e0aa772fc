//! The rounds and bytes of collectives among 4,096 ranks, against the costs in docs/collectives.md.

use std::collections::HashMap;

use datatype::{Builtin, Datatype, Operation, Predefined};
use oxmpi_coll::{self as coll, Buffer, Rooted, Schedule};
use pml::Channel;

use crate::world::{World, forcing};

const P: usize = 4096;
const LOG_P: u32 = 12;
const WINDOW: u32 = 32;
/// In two levels, there are this many hosts with this many ranks each.
const SIDE: usize = 64;
const LOG_SIDE: u32 = 6;

/// Writes one rank's schedule for a collective on `n` bytes, given two buffers of that length.
type Writer = unsafe fn(&Channel, Buffer, Buffer) -> Schedule;

fn rooted<'a>(channel: &Channel, own: Buffer<'a>, all: Buffer<'a>) -> Rooted<'a, Buffer<'a>> {
    match channel.rank() {
        0 => Rooted::Root { own: Some(own), all },
        _ => Rooted::Member { own, root: 0 },
    }
}

fn block(all: Buffer) -> Buffer {
    Buffer { count: all.count / P, ..all }
}

/// The same for the forms that take each peer's block.
fn rooted_v<'a>(
    channel: &Channel,
    own: Buffer<'a>,
    all: Buffer<'a>,
) -> Rooted<'a, impl Fn(u32) -> Buffer<'a>> {
    match channel.rank() {
        0 => Rooted::Root { own: Some(block(own)), all: blocks(all) },
        _ => Rooted::Member { own: block(own), root: 0 },
    }
}

fn blocks<'a>(all: Buffer<'a>) -> impl Fn(u32) -> Buffer<'a> {
    move |rank| block(all).block(rank)
}

fn writer(collective: &str) -> Writer {
    const SUM: &Operation = &Operation::Builtin(Builtin::Sum);
    // SAFETY: the caller keeps both buffers until the schedule has run.
    unsafe {
        match collective {
            "barrier" => |channel, _, _| coll::barrier(channel),
            "bcast" => |channel, data, _| coll::bcast(channel, data, oxmpi_coll::Root::Rank(0)),
            "gather" => |it, own, all| coll::gather(it, rooted(it, block(own), block(all))),
            "scatter" => |it, own, all| coll::scatter(it, rooted(it, block(own), block(all))),
            "gatherv" => |it, own, all| coll::gatherv(it, rooted_v(it, own, all)),
            "scatterv" => |it, own, all| coll::scatterv(it, rooted_v(it, own, all)),
            "allgatherv" => |it, own, all| coll::allgatherv(it, Some(block(own)), &blocks(all)),
            "alltoallv" => |it, send, recv| coll::alltoallv(it, Some(&blocks(send)), &blocks(recv)),
            "allgather" => |it, own, all| coll::allgather(it, Some(block(own)), block(all)),
            "alltoall" => |it, send, recv| coll::alltoall(it, Some(block(send)), block(recv)),
            "reduce" => |it, own, all| coll::reduce(it, rooted(it, own, all), SUM),
            "allreduce" => |it, send, recv| coll::allreduce(it, Some(send.base), recv, SUM),
            "reduce_scatter" => |it, send, recv| {
                coll::reduce_scatter(it, Some(send.base), block(recv), |_| recv.count / P, SUM)
            },
            "scan" => |it, send, recv| coll::scan(it, Some(send.base), recv, SUM),
            "exscan" => |it, send, recv| coll::exscan(it, Some(send.base), recv, SUM),
            _ => panic!("no such collective"),
        }
    }
}

/// The rounds, and the most bytes that enter or leave any group of `together` neighbouring ranks.
fn measure(world: &mut World, collective: &str, n: usize, together: usize) -> (u32, usize) {
    let datatype = Datatype::predefined(Predefined::Uint8);
    let mut memory = vec![0_u8; 2 * P * n];
    let base = memory.as_mut_ptr();
    let buffer = |index: usize| Buffer { base: base.wrapping_add(index * n), count: n, datatype };
    world.sim.network.go_in_lockstep();
    let start = |rank: usize| {
        let channel = &world.channels[rank];
        // SAFETY: each rank has two buffers of its own, which outlive the run.
        let schedule =
            unsafe { writer(collective)(channel, buffer(2 * rank), buffer(2 * rank + 1)) };
        world.start(rank as u32, schedule)
    };
    let requests: Vec<_> = (0..P).map(start).collect();
    let rounds = world.sim.count_rounds();
    for (rank, request) in (0..).zip(requests) {
        assert!(world.sim.rank(rank).take(request).is_some_and(|status| status.error.is_none()));
    }
    let mut through = HashMap::<_, usize>::new();
    for ((from, to), bytes) in world.sim.network.take_traffic() {
        let (from, to) = (from as usize / together, to as usize / together);
        for end in [(from, "out"), (to, "in")].into_iter().filter(|_| from != to) {
            *through.entry(end).or_default() += bytes;
        }
    }
    (rounds, through.into_values().max().unwrap_or(0))
}

/// The table's figures are bounds. Two phases can share a round, and a rank's or a host's own block
/// does not travel.
#[track_caller]
fn check(name: &str, (rounds, bytes): (u32, usize), documented: (u32, usize)) {
    assert!((documented.0 - 1..=documented.0).contains(&rounds), "{name}: {rounds} rounds");
    check_bytes(name, bytes, documented.1);
}

#[track_caller]
fn check_bytes(name: &str, bytes: usize, documented: usize) {
    let allowed = documented - documented / SIDE..=documented;
    assert!(allowed.contains(&bytes), "{name}: {bytes} bytes");
}

/// Each case is a collective on `P` bytes, with an algorithm after `=` or else the table's choice.
fn check_each(cases: &[(&str, (u32, usize))]) {
    let mut world = World::new(P as u32);
    for &(case, cost) in cases {
        let (collective, forced) = case.split_once('=').map_or((case, ""), |(it, _)| (it, case));
        let _turn = forcing(forced);
        check(case, measure(&mut world, collective, P, 1), cost);
    }
}

#[test]
fn each_algorithm_costs_what_the_table_says() {
    let (n, log) = (P, LOG_P as usize);
    check_each(&[
        ("barrier=dissemination", (LOG_P, 0)),
        ("barrier=binomial", (2 * LOG_P, 0)),
        ("barrier=flat", (2, 0)),
        ("bcast=binomial", (LOG_P, n * log)),
        ("bcast=flat", (1, n * P)),
        ("bcast=scatter_allgather", (2 * LOG_P, 2 * n)),
        ("gather=binomial", (LOG_P, n)),
        ("gather=flat", (1, n)),
        ("scatter=binomial", (LOG_P, n)),
        ("scatter=flat", (1, n)),
        ("allgather=bruck", (LOG_P, n)),
        ("allgather=flat", (2, n * P)),
        ("alltoall=bruck", (LOG_P, n / 2 * log)),
        ("reduce=binomial", (LOG_P, n * log)),
        ("reduce=flat", (1, n * P)),
        ("reduce=halving", (LOG_P + 1, 2 * n)),
        ("allreduce=doubling", (LOG_P, n * log)),
        ("allreduce=halving_doubling", (2 * LOG_P, 2 * n)),
        ("allreduce=binomial", (2 * LOG_P, n * log)),
        ("allreduce=flat", (2, n * P)),
        ("reduce_scatter=halving", (LOG_P + 1, n)),
        ("reduce_scatter=binomial", (2 * LOG_P, n * log)),
        ("reduce_scatter=flat", (2, n * P)),
        ("scan=doubling", (LOG_P, n * log)),
        ("scan=chain", (P as u32 - 1, n)),
        ("gatherv", (1, n)),
        ("scatterv", (1, n)),
        ("allgatherv", (LOG_P, n)),
        ("exscan", (LOG_P + 1, n * (log + 1))),
    ]);
}

#[test]
#[ignore = "each is 16 million messages or more; `make soak` runs it"]
fn so_does_each_algorithm_with_a_message_for_every_pair() {
    let (n, ranks) = (P, P as u32);
    check_each(&[
        ("allgather=ring", (ranks, n)),
        ("allreduce=ring", (2 * (ranks - 1), 2 * n)),
        ("reduce_scatter=pairwise", (ranks, n)),
    ]);
    let (mut world, _turn) = (World::new(ranks), forcing("allgather=pairwise,alltoall=pairwise"));
    for collective in ["allgather", "alltoall", "alltoallv"] {
        let ((rounds, bytes), windows) = (measure(&mut world, collective, n, 1), ranks / WINDOW);
        assert!((windows..=2 * windows).contains(&rounds), "{collective}: {rounds} rounds");
        check_bytes(collective, bytes, n);
    }
}

#[test]
fn in_two_levels_a_host_sends_what_one_rank_among_the_hosts_would() {
    let hosts: Vec<_> = (0..P as u32).map(|rank| rank / SIDE as u32).collect();
    let (mut world, _turn) = (World::on_hosts(&hosts), forcing(""));
    let (n, log) = (P, LOG_SIDE as usize);
    for (collective, n, cost) in [
        ("barrier", n, (3 * LOG_SIDE, 0)),
        ("bcast", n, (2 * LOG_SIDE, n * log)),
        ("allgather", n, (3 * LOG_SIDE, n)),
        ("reduce", n, (2 * LOG_SIDE, n * log)),
        ("allreduce", n, (3 * LOG_SIDE, n * log)),
        ("allreduce", 4 * n, (4 * LOG_SIDE, 2 * 4 * n)),
        ("reduce_scatter", n, (2 * LOG_SIDE + 2, n)),
    ] {
        check(collective, measure(&mut world, collective, n, SIDE), cost);
    }
    let large = 17 * n;
    for collective in ["bcast", "reduce"] {
        check_bytes(collective, measure(&mut world, collective, large, SIDE).1, 2 * large);
    }
}
