//! Collectives in two levels, for a group that spans hosts.
//!
//! The ranks of a host work among themselves, and only its lowest rank, its leader, talks to other
//! hosts. So the data crosses the network once a host, not once a rank. Each level picks its own
//! algorithm from the table.
//!
//! Reductions need an operation that commutes, or else hosts that each have a range of ranks.

use pml::Hosts;

use super::{allgather, allreduce, barrier, bcast, gather, reduce, reduce_scatter};
use crate::Buffer;
use crate::plan::Plan;
use crate::reducer::Reducer;
use crate::tree::Tree;

/// Runs `phase` among `members` if this rank is one, and waits for its transfers.
fn among(plan: &mut Plan, members: &[u32], phase: impl FnOnce(&mut Plan)) {
    if let Some(mut plan) = plan.among(members) {
        phase(&mut plan);
        plan.end_round();
    }
}

fn is_leader(plan: &Plan, hosts: &Hosts) -> bool {
    plan.me == hosts.neighbours[0]
}

/// The first rank of `host`, or the size of the group for one past the last.
fn first_rank(size: u32, hosts: &Hosts, host: u32) -> u32 {
    hosts.leaders.get(host as usize).copied().unwrap_or(size)
}

/// Whether the result would be that of combining in rank order.
pub fn can_reduce(hosts: &Hosts, reducer: &Reducer) -> bool {
    reducer.is_commutative() || hosts.are_in_order()
}

pub fn barrier(plan: &mut Plan, hosts: &Hosts) {
    among(plan, &hosts.neighbours, |plan| barrier::arrive(plan, &Tree::local(plan)));
    among(plan, &hosts.leaders, barrier::barrier);
    among(plan, &hosts.neighbours, |plan| barrier::release(plan, &Tree::local(plan)));
}

pub fn bcast(plan: &mut Plan, hosts: &Hosts, data: Buffer, root: u32) {
    let local_root = hosts.neighbours.binary_search(&root).map_or(0, |place| place as u32);
    let within =
        |plan: &mut Plan| among(plan, &hosts.neighbours, |it| bcast::bcast(it, data, local_root));
    // A leader must have the data before it can pass it on.
    if local_root > 0 {
        within(plan);
    }
    among(plan, &hosts.leaders, |plan| bcast::bcast(plan, data, hosts.host_of(root)));
    if local_root == 0 {
        within(plan);
    }
}

/// Leaves the result of each host at its leader, in the buffer that this returns there.
fn reduce_on_host<'a>(
    plan: &mut Plan,
    hosts: &Hosts,
    reducer: &mut Reducer,
    input: Buffer<'a>,
    room: Option<Buffer<'a>>,
) -> Option<Buffer<'a>> {
    let room = is_leader(plan, hosts).then(|| room.unwrap_or_else(|| plan.temporary(input)));
    among(plan, &hosts.neighbours, |plan| reduce::reduce(plan, reducer, input, room, 0));
    room
}

pub fn reduce(
    plan: &mut Plan,
    hosts: &Hosts,
    reducer: &mut Reducer,
    input: Buffer,
    output: Option<Buffer>,
    root: u32,
) {
    let home = hosts.host_of(root);
    let leader = hosts.leaders[home as usize];
    if let Some(partial) = reduce_on_host(plan, hosts, reducer, input, output) {
        let result = (plan.me == leader).then_some(partial);
        among(plan, &hosts.leaders, |plan| reduce::reduce(plan, reducer, partial, result, home));
        if plan.me == leader && leader != root {
            plan.send(root, partial);
        }
    } else if let Some(output) = output {
        plan.receive(leader, output);
    }
}

pub fn allreduce(
    plan: &mut Plan,
    hosts: &Hosts,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
) {
    reduce_on_host(plan, hosts, reducer, input, Some(output));
    among(plan, &hosts.leaders, |plan| allreduce::allreduce(plan, reducer, output, output));
    among(plan, &hosts.neighbours, |plan| bcast::bcast(plan, output, 0));
}

/// For hosts that each have a range of ranks.
pub fn reduce_scatter(
    plan: &mut Plan,
    hosts: &Hosts,
    reducer: &mut Reducer,
    input: Buffer,
    output: Buffer,
    offsets: &[usize],
) {
    let Some(whole) = reduce_on_host(plan, hosts, reducer, input, None) else {
        return plan.receive(hosts.neighbours[0], output);
    };
    let (size, first) = (plan.size, offsets[plan.me as usize]);
    let starts = (0..=hosts.leaders.len() as u32)
        .map(|host| offsets[first_rank(size, hosts, host) as usize]);
    let starts: Vec<_> = starts.collect();
    let end = offsets[plan.me as usize + hosts.neighbours.len()];
    let share = plan.temporary(input.slice(0..end - first));
    among(plan, &hosts.leaders, |plan| {
        reduce_scatter::reduce_scatter(plan, reducer, whole, share, &starts)
    });
    let block = |place: u32| {
        let rank = hosts.neighbours[place as usize] as usize;
        share.slice(offsets[rank] - first..offsets[rank + 1] - first)
    };
    among(plan, &hosts.neighbours, |plan| gather::send_to_each(plan, Some(output), &block));
}

/// For hosts that each have a range of ranks. `span` gives the room for the blocks of a range, in
/// which this rank's is in place.
pub fn allgather<'a>(plan: &mut Plan, hosts: &Hosts, span: &dyn Fn(u32, u32) -> Buffer<'a>) {
    let (size, first) = (plan.size, hosts.neighbours[0]);
    among(plan, &hosts.neighbours, |plan| {
        let part =
            |places: &std::ops::Range<u32>| span(first + places.start, first + places.end).into();
        gather::collect(plan, &Tree::local(plan), part);
    });
    let of_host = |host| span(first_rank(size, hosts, host), first_rank(size, hosts, host + 1));
    among(plan, &hosts.leaders, |plan| allgather::allgatherv(plan, None, &of_host));
    among(plan, &hosts.neighbours, |plan| bcast::bcast(plan, span(0, size), 0));
}
