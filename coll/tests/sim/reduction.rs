//! The collectives that combine data, within one group.

use datatype::{Builtin, Datatype, Operation, Predefined};
use oxmpi_coll as coll;
use oxmpi_coll::{Buffer, Rooted, Schedule};
use pml::Channel;

use crate::memory::{Arithmetic, DENSE, LAYOUTS, Layout, Memory, uneven, words};
use crate::movement::peers;
use crate::world::{LARGE, World, each_algorithm, roots, then};

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub arithmetic: Arithmetic,
    pub layout: Layout,
    pub in_place: bool,
}

/// Every operation on every layout, or for large data just the two ends: with a kernel, and with
/// none.
pub fn cases(count: usize) -> Vec<Case> {
    let mut kinds: Vec<_> =
        Arithmetic::ALL.into_iter().flat_map(|op| LAYOUTS.map(|layout| (op, layout))).collect();
    if count > 1000 {
        kinds = vec![(Arithmetic::Sum, DENSE), (Arithmetic::Compose, LAYOUTS[2])];
    }
    let both =
        |(arithmetic, layout)| [false, true].map(|in_place| Case { arithmetic, layout, in_place });
    kinds.into_iter().flat_map(both).collect()
}

/// Runs `collective` on `count` words from each process. `expected` gives the start of a process's
/// output.
pub fn check(
    world: &mut World,
    case: Case,
    count: usize,
    collective: impl Fn(&Channel, Option<*const u8>, Buffer, &Operation) -> Schedule,
    expected: impl Fn(u32, &Channel) -> Vec<u64>,
) {
    world.run(|me, channel| {
        let (mine, expected) = (words(me, 0, count), expected(me, channel));
        let input = Memory::new(case.layout, &mine);
        let output = if case.in_place {
            Memory::new(case.layout, &mine)
        } else {
            Memory::blank(case.layout, expected.len())
        };
        let send = (!case.in_place).then(|| input.all().base.cast_const());
        let schedule = collective(
            channel,
            send,
            output.part(0, count),
            &case.arithmetic.operation(case.layout),
        );
        then(schedule, move || {
            assert!(input.read() == mine && output.read().starts_with(&expected), "{me}: {case:?}")
        })
    });
}

pub fn check_allreduce(world: &mut World, case: Case, count: usize) {
    // SAFETY: `check` owns the buffers.
    let allreduce = |channel: &Channel, send, recv: Buffer, op: &Operation| unsafe {
        coll::allreduce(channel, send, recv, op)
    };
    check(world, case, count, allreduce, |me, channel| {
        case.arithmetic.oracle(peers(me, channel), count)
    });
}

/// `shares` gives the count for each rank of a group of some size.
pub fn check_reduce_scatter(world: &mut World, case: Case, shares: impl Fn(u32, u32) -> usize) {
    let before = |rank, size| (0..rank).map(|lower| shares(lower, size)).sum::<usize>();
    let total = before(world.channels[0].size(), world.channels[0].size());
    let reduce_scatter = |channel: &Channel, send, recv: Buffer, op: &Operation| {
        let share = |rank| shares(rank, channel.size());
        // SAFETY: `check` owns the buffers.
        unsafe {
            coll::reduce_scatter(
                channel,
                send,
                Buffer { count: share(channel.rank()), ..recv },
                share,
                op,
            )
        }
    };
    check(world, case, total, reduce_scatter, |me, channel| {
        let [start, end] =
            [channel.rank(), channel.rank() + 1].map(|rank| before(rank, channel.size()));
        case.arithmetic.oracle(peers(me, channel), end).split_off(start)
    });
}

#[test]
fn a_reduce_keeps_rank_order_for_any_root() {
    each_algorithm("reduce", LARGE, |world, count| {
        let size = world.size();
        for (root, case) in roots(size, count)
            .flat_map(|root| cases(count).into_iter().map(move |case| (root, case)))
        {
            let reduce =
                |channel: &Channel, send: Option<*const u8>, all: Buffer, op: &Operation| {
                    let own = send.map(|send| Buffer { base: send.cast_mut(), ..all });
                    let member = Rooted::Member { own: own.unwrap_or(all), root };
                    // SAFETY: `check` owns the buffers.
                    unsafe {
                        coll::reduce(
                            channel,
                            if channel.rank() == root { Rooted::Root { own, all } } else { member },
                            op,
                        )
                    }
                };
            check(world, case, count, reduce, |me, _| match me == root {
                true => case.arithmetic.oracle(0..size, count),
                false => words(me, 0, if case.in_place { count } else { 0 }),
            });
        }
    });
}

#[test]
fn an_allreduce_keeps_rank_order() {
    each_algorithm("allreduce", LARGE, |world, count| {
        cases(count).into_iter().for_each(|case| check_allreduce(world, case, count));
    });
}

#[test]
fn a_reduce_scatter_takes_even_uneven_and_zero_counts() {
    each_algorithm("reduce_scatter", 20_000, |world, count| {
        for case in cases(count) {
            check_reduce_scatter(world, case, |_, _| count);
            check_reduce_scatter(world, case, |rank, _| uneven(rank, 0, count));
        }
    });
}

#[test]
fn scans_cover_the_ranks_below() {
    each_algorithm("scan", 70_001, |world, count| {
        for case in cases(count) {
            // SAFETY: `check` owns the buffers.
            let scan = |channel: &Channel, send, recv: Buffer, op: &Operation| unsafe {
                coll::scan(channel, send, recv, op)
            };
            check(world, case, count, scan, |me, _| case.arithmetic.oracle(0..me + 1, count));
            // SAFETY: `check` owns the buffers.
            let exscan = |channel: &Channel, send, recv: Buffer, op: &Operation| unsafe {
                coll::exscan(channel, send, recv, op)
            };
            let below = |me| if me == 0 && case.in_place { 0..1 } else { 0..me };
            check(world, case, count, exscan, |me, _| case.arithmetic.oracle(below(me), count));
        }
    });
}

#[test]
fn rounding_is_the_same_on_every_rank_and_in_every_run() {
    each_algorithm("allreduce", 5000, |world, count| {
        let datatype = Datatype::predefined(Predefined::Double);
        let addend =
            |word: u64| ((word >> 11) as f64 * 2_f64.powi((word >> 58) as i32 - 32)).to_bits();
        let mut results = Vec::new();
        for _run in 0..2 {
            let values = |rank| {
                Memory::new(
                    DENSE,
                    &words(rank, 0, count).into_iter().map(addend).collect::<Vec<_>>(),
                )
            };
            let values: Vec<_> = (0..world.size()).map(values).collect();
            // SAFETY: `values` outlives the run.
            let sum = |(channel, values): (_, &Memory)| unsafe {
                coll::allreduce(
                    channel,
                    None,
                    Buffer { datatype, ..values.all() },
                    &Operation::Builtin(Builtin::Sum),
                )
            };
            let schedules = world.channels.iter().zip(&values).map(sum).collect();
            assert!(world.outcomes(schedules).iter().all(Option::is_none));
            results.extend(values.iter().map(Memory::read));
        }
        assert!(results.iter().all(|result| *result == results[0]));
    });
}
