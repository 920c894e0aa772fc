//! The collectives that combine data. A `send` address has the count and type of the buffer beside
//! it.

use datatype::Operation;
use pml::Channel;

use crate::algorithms::inter::{self, LEADER};
use crate::algorithms::{allreduce, reduce, reduce_scatter, scan};
use crate::buffer::offsets;
use crate::plan::{Plan, write};
use crate::reducer::Reducer;
use crate::{Buffer, Rooted, Schedule};

/// The schedule of an `algorithm` that takes an input and an output of one shape.
#[inline]
fn write_reduction(
    channel: &Channel,
    send: Option<*const u8>,
    recv: Buffer,
    operation: &Operation,
    algorithm: impl FnOnce(&mut Plan, &mut Reducer, Buffer, Buffer),
) -> Schedule {
    let input = send.map_or(recv, |send| recv.at(send));
    write(channel, |plan| algorithm(plan, &mut Reducer::new(operation, recv.datatype), input, recv))
}

/// `MPI_Reduce`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn reduce(channel: &Channel, part: Rooted<Buffer>, operation: &Operation) -> Schedule {
    write(channel, |plan| match part {
        Rooted::Root { all, .. } if plan.is_inter() => plan.receive(LEADER, all),
        Rooted::Root { own, all } => {
            reduce::reduce(
                plan,
                &mut Reducer::new(operation, all.datatype),
                own.unwrap_or(all),
                Some(all),
                plan.me,
            );
        }
        Rooted::Member { own, root } if plan.is_inter() => {
            inter::reduce_to(plan, &mut Reducer::new(operation, own.datatype), own, root);
        }
        Rooted::Member { own, root } => {
            reduce::reduce(plan, &mut Reducer::new(operation, own.datatype), own, None, root);
        }
        Rooted::Idle => {}
    })
}

/// `MPI_Allreduce`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn allreduce(
    channel: &Channel,
    send: Option<*const u8>,
    recv: Buffer,
    operation: &Operation,
) -> Schedule {
    write_reduction(channel, send, recv, operation, |plan, reducer, input, output| {
        match plan.is_inter() {
            true => inter::allreduce(plan, reducer, input, output),
            false => allreduce::allreduce(plan, reducer, input, output),
        }
    })
}

/// `MPI_Reduce_scatter` and `MPI_Reduce_scatter_block`. `counts` gives the share of each rank of
/// this group, and `recv` has this rank's.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn reduce_scatter(
    channel: &Channel,
    send: Option<*const u8>,
    recv: Buffer,
    counts: impl Fn(u32) -> usize,
    operation: &Operation,
) -> Schedule {
    write_reduction(channel, send, recv, operation, |plan, reducer, input, output| {
        let offsets = offsets(plan.size, counts);
        let input = input.slice(0..offsets[plan.size as usize]);
        match plan.is_inter() {
            true => inter::reduce_scatter(plan, reducer, input, output, &offsets),
            false => reduce_scatter::reduce_scatter(plan, reducer, input, output, &offsets),
        }
    })
}

/// `MPI_Scan`, which only an intracommunicator has.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn scan(
    channel: &Channel,
    send: Option<*const u8>,
    recv: Buffer,
    operation: &Operation,
) -> Schedule {
    write_reduction(channel, send, recv, operation, scan::inclusive)
}

/// `MPI_Exscan`, which only an intracommunicator has. Rank 0's `recv` is never written.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn exscan(
    channel: &Channel,
    send: Option<*const u8>,
    recv: Buffer,
    operation: &Operation,
) -> Schedule {
    write_reduction(channel, send, recv, operation, scan::exclusive)
}
