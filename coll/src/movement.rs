//! The collectives that move data without changing it.

use pml::Channel;

use crate::algorithms::gather::{self, Role};
use crate::algorithms::inter::{self, LEADER};
use crate::algorithms::{allgather, alltoall, barrier, bcast};
use crate::plan::write;
use crate::schedule::Action;
use crate::{Blocks, Buffer, Root, Rooted, Schedule};

const NOT_IN_PLACE: &str = "nothing is in place on an intercommunicator";

/// `MPI_Barrier`.
#[inline]
pub fn barrier(channel: &Channel) -> Schedule {
    write(
        channel,
        |plan| if plan.is_inter() { inter::barrier(plan) } else { barrier::barrier(plan) },
    )
}

/// `MPI_Bcast`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn bcast(channel: &Channel, data: Buffer, root: Root) -> Schedule {
    write(channel, |plan| {
        plan.program.exact = true;
        match root {
            Root::Rank(root) if plan.is_inter() => inter::bcast_from(plan, data, root),
            Root::Rank(root) => bcast::bcast(plan, data, root),
            Root::Here => plan.send(LEADER, data),
            Root::Idle => {}
        }
    })
}

/// `MPI_Gather`. The root gives the first of its equal blocks.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn gather(channel: &Channel, part: Rooted<Buffer>) -> Schedule {
    write(channel, |plan| match part {
        Rooted::Root { own, all: first } if !plan.is_inter() => {
            gather::gather(plan, Role::Root { own, first })
        }
        Rooted::Root { all, .. } if inter::is_relayed(all) => {
            plan.receive(LEADER, all.blocks(0..plan.peers()))
        }
        Rooted::Root { all, .. } => gather::receive_from_each(plan, None, &|peer| all.block(peer)),
        Rooted::Member { own, root } if !plan.is_inter() => {
            gather::gather(plan, Role::Member { own, root })
        }
        Rooted::Member { own, root } if inter::is_relayed(own) => inter::gather_to(plan, own, root),
        Rooted::Member { own, root } => plan.send(root, own),
        Rooted::Idle => {}
    })
}

/// `MPI_Gatherv`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn gatherv<'a>(channel: &Channel, part: Rooted<impl Fn(u32) -> Buffer<'a>>) -> Schedule {
    write(channel, |plan| match part {
        Rooted::Root { own, all } => gather::receive_from_each(plan, own, &all),
        Rooted::Member { own, root } => plan.send(root, own),
        Rooted::Idle => {}
    })
}

/// `MPI_Scatter`. The root gives the first of its equal blocks.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn scatter(channel: &Channel, part: Rooted<Buffer>) -> Schedule {
    write(channel, |plan| match part {
        Rooted::Root { own, all: first } if !plan.is_inter() => {
            gather::scatter(plan, Role::Root { own, first })
        }
        Rooted::Root { all, .. } if inter::is_relayed(all) => {
            plan.send(LEADER, all.blocks(0..plan.peers()))
        }
        Rooted::Root { all, .. } => gather::send_to_each(plan, None, &|peer| all.block(peer)),
        Rooted::Member { own, root } if !plan.is_inter() => {
            gather::scatter(plan, Role::Member { own, root })
        }
        Rooted::Member { own, root } if inter::is_relayed(own) => {
            inter::scatter_from(plan, own, root)
        }
        Rooted::Member { own, root } => plan.receive(root, own),
        Rooted::Idle => {}
    })
}

/// `MPI_Scatterv`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn scatterv<'a>(
    channel: &Channel,
    part: Rooted<impl Fn(u32) -> Buffer<'a>>,
) -> Schedule {
    write(channel, |plan| match part {
        Rooted::Root { own, all } => gather::send_to_each(plan, own, &all),
        Rooted::Member { own, root } => plan.receive(root, own),
        Rooted::Idle => {}
    })
}

/// `MPI_Allgather`. `recv` is the first of the equal blocks.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn allgather(channel: &Channel, send: Option<Buffer>, recv: Buffer) -> Schedule {
    write(channel, |plan| match plan.is_inter() {
        true => inter::allgather(plan, send.expect(NOT_IN_PLACE), recv),
        false => allgather::allgather(plan, send, recv),
    })
}

/// `MPI_Allgatherv`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn allgatherv(channel: &Channel, send: Option<Buffer>, recv: Blocks) -> Schedule {
    write(channel, |plan| match plan.is_inter() {
        true => inter::allgatherv(plan, send.expect(NOT_IN_PLACE), recv),
        false => allgather::allgatherv(plan, send, recv),
    })
}

/// `MPI_Alltoall`. Each buffer is the first of its equal blocks.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn alltoall(channel: &Channel, send: Option<Buffer>, recv: Buffer) -> Schedule {
    write(channel, |plan| {
        if plan.is_inter() {
            let send = send.expect(NOT_IN_PLACE);
            alltoall::pairwise(plan, &|peer| send.block(peer), &|peer| recv.block(peer));
        } else {
            alltoall::alltoall(plan, send, recv);
        }
    })
}

/// `MPI_Alltoallv` and `MPI_Alltoallw`.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn alltoallv(channel: &Channel, send: Option<Blocks>, recv: Blocks) -> Schedule {
    write(channel, |plan| match send {
        Some(send) => alltoall::pairwise(plan, send, recv),
        None => alltoall::pairwise_in_place(plan, recv),
    })
}

/// One block of a neighbourhood collective, and the edge that it travels on.
pub struct Edge<'a> {
    /// The rank at the other end.
    pub peer: u32,
    /// Tells edges between the same two ranks apart. Those with the same label match in order.
    pub label: i32,
    /// The block.
    pub block: Buffer<'a>,
}

impl<'a> From<(u32, Buffer<'a>)> for Edge<'a> {
    /// The only edge to a peer.
    fn from((peer, block): (u32, Buffer<'a>)) -> Self {
        Self { peer, label: 0, block }
    }
}

/// Any neighbourhood collective.
///
/// # Safety
/// See [the crate's rules](crate#safety).
pub unsafe fn exchange<'a>(
    channel: &Channel,
    sends: impl Iterator<Item = Edge<'a>>,
    receives: impl Iterator<Item = Edge<'a>>,
) -> Schedule {
    write(channel, |plan| {
        for edge in receives.filter(|edge| edge.block.packed_len() > 0) {
            plan.push(Action::Receive(plan.pattern(edge.peer, edge.label), edge.block.into()));
        }
        for edge in sends.filter(|edge| edge.block.packed_len() > 0) {
            plan.send_tagged(edge.peer, edge.label, edge.block.into());
        }
    })
}
