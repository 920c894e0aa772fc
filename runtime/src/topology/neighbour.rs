//! Neighbourhood collectives.

use coll::{Buffer, Edge};

use super::Topology;
use super::cartesian::Grid;
use crate::check::Terms;
use crate::collective::{Blocks, Collective, Data, Names, RECV, SEND};
use crate::{Comm, Result, fail};

/// The neighbours of the slots of one buffer.
#[derive(Clone, Copy)]
enum Slots<'a> {
    Listed(&'a [u32]),
    /// Some of which may be `MPI_PROC_NULL`.
    Sparse(&'a [Option<u32>]),
    /// What leaves by one side arrives at the opposite one. The labels say so, because on a
    /// periodic axis of one or two nodes both sides have the same neighbour.
    Sides {
        grid: &'a Grid,
        rank: u32,
        arriving: bool,
    },
}

impl<'a> Slots<'a> {
    /// The slots of the send buffer and of the receive buffer.
    fn of(comm: &'a Comm) -> Result<[Self; 2]> {
        let rank = comm.channel().rank();
        match Topology::of(comm) {
            Some(Topology::Cartesian(grid)) => {
                Ok([false, true].map(|arriving| Slots::Sides { grid, rank, arriving }))
            }
            Some(Topology::Graph(graph)) => Ok([Slots::Listed(graph.neighbours(rank)); 2]),
            Some(Topology::Distributed(own)) => {
                Ok([Slots::Sparse(&own.destinations.ranks), Slots::Sparse(&own.sources.ranks)])
            }
            None => fail!(Topology, "the communicator has no topology"),
        }
    }

    fn len(self) -> usize {
        match self {
            Slots::Listed(ranks) => ranks.len(),
            Slots::Sparse(ranks) => ranks.len(),
            Slots::Sides { grid, .. } => grid.sides(),
        }
    }

    /// The edges of the slots that have a neighbour, where `block` gives a slot's data.
    fn edges<'b>(
        self,
        block: impl Fn(u32) -> Buffer<'b> + Clone,
    ) -> impl Iterator<Item = Edge<'b>> + Clone {
        (0..self.len()).filter_map(move |slot| {
            let (peer, label) = match self {
                Slots::Listed(ranks) => (ranks[slot], 0),
                Slots::Sparse(ranks) => (ranks[slot]?, 0),
                Slots::Sides { grid, rank, arriving } => {
                    (grid.neighbour(rank, slot)?, slot ^ usize::from(arriving))
                }
            };
            Some(Edge { peer, label: label as i32, block: block(slot as u32) })
        })
    }

    /// Checks a buffer of equal blocks. One that has no slots is not looked at.
    fn check<'b>(self, name: &Names, data: Data<'b>) -> Result<Buffer<'b>> {
        match self.len() {
            0 => Ok(Buffer::bytes(std::ptr::null_mut(), 0)),
            slots => data.check_blocks(name, slots),
        }
    }
}

fn exchange<'a, 'c>(
    family: &'static str,
    sends: impl Iterator<Item = Edge<'a>> + Clone,
    receives: impl Iterator<Item = Edge<'a>> + Clone,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    // SAFETY: the blocks come from arguments whose makers vouched for the memory.
    let schedule = unsafe { coll::exchange(comm.channel(), sends.clone(), receives.clone()) };
    Ok(Collective::new(comm, schedule, || Terms::of(family).sends(sends).receives(receives)))
}

/// `MPI_Neighbor_allgather`.
pub fn allgather<'a, 'c>(send: Data<'a>, recv: Data<'a>, comm: &'c Comm) -> Result<Collective<'c>> {
    let [outgoing, incoming] = Slots::of(comm)?;
    let (send, recv) = (outgoing.check(SEND, send)?, incoming.check(RECV, recv)?);
    exchange(
        "Neighbor_allgather",
        outgoing.edges(|_| send),
        incoming.edges(|slot| recv.block(slot)),
        comm,
    )
}

/// `MPI_Neighbor_allgatherv`.
pub fn allgatherv<'a, 'c>(
    send: Data<'a>,
    recv: Blocks<'a>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let [outgoing, incoming] = Slots::of(comm)?;
    let (send, recv) = (outgoing.check(SEND, send)?, recv.check(RECV, incoming.len())?);
    exchange("Neighbor_allgatherv", outgoing.edges(|_| send), incoming.edges(recv), comm)
}

/// `MPI_Neighbor_alltoall`.
pub fn alltoall<'a, 'c>(send: Data<'a>, recv: Data<'a>, comm: &'c Comm) -> Result<Collective<'c>> {
    let [outgoing, incoming] = Slots::of(comm)?;
    let (send, recv) = (outgoing.check(SEND, send)?, incoming.check(RECV, recv)?);
    exchange(
        "Neighbor_alltoall",
        outgoing.edges(|slot| send.block(slot)),
        incoming.edges(|slot| recv.block(slot)),
        comm,
    )
}

/// `MPI_Neighbor_alltoallv` and `MPI_Neighbor_alltoallw`.
pub fn alltoallv<'a, 'c>(
    send: Blocks<'a>,
    recv: Blocks<'a>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let [outgoing, incoming] = Slots::of(comm)?;
    let family = recv.family(["Neighbor_alltoallv", "Neighbor_alltoallw"]);
    let (send, recv) = (send.check(SEND, outgoing.len())?, recv.check(RECV, incoming.len())?);
    exchange(family, outgoing.edges(send), incoming.edges(recv), comm)
}
