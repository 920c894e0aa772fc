//! Process topologies, the collectives among neighbours, and splitting by hardware.
//!
//! Ranks are never reordered: the standard allows that, and it keeps the placement that the
//! launcher was given.

pub mod cartesian;
mod dims;
pub mod distributed;
pub mod graph;
pub mod hardware;
pub mod neighbour;

use std::sync::Arc;

pub use dims::dims_create;
use pml::Channel;

use crate::{Comm, Id, Result, fail};

/// The shape attached to a communicator. A duplicate shares it.
pub(crate) enum Topology {
    Cartesian(cartesian::Grid),
    Graph(graph::Graph),
    Distributed(distributed::Neighbours),
}

/// Which kind of topology a communicator has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopologyKind {
    /// `MPI_CART`.
    Cartesian,
    /// `MPI_GRAPH`.
    Graph,
    /// `MPI_DIST_GRAPH`.
    Distributed,
}

/// `MPI_Topo_test`.
pub fn kind(comm: &Comm) -> Result<Option<TopologyKind>> {
    Ok(Topology::of(comm).map(|topology| match topology {
        Topology::Cartesian(_) => TopologyKind::Cartesian,
        Topology::Graph(_) => TopologyKind::Graph,
        Topology::Distributed(_) => TopologyKind::Distributed,
    }))
}

impl Topology {
    fn of(comm: &Comm) -> Option<&Topology> {
        comm.topology.get().map(Arc::as_ref)
    }

    /// Makes a child of `parent` with this shape.
    fn attach(self, parent: &Comm, channel: Channel) -> Id<Comm> {
        let child = parent.child(channel);
        child.topology.get_or_init(|| Arc::new(self));
        child.into_handle()
    }

    /// Makes a child of the first `nodes` ranks of `parent`. They all know who is in it, so nothing
    /// is sent.
    fn attach_to_first(self, nodes: u32, parent: &Comm) -> Option<Id<Comm>> {
        let channel = parent.channel();
        if nodes == channel.size() {
            return Some(self.attach(parent, channel.duplicate()));
        }
        let (context, rank) = (channel.next_context(), channel.rank());
        let members = || channel.group().iter().take(nodes as usize).collect();
        (rank < nodes).then(|| self.attach(parent, Channel::intra(context, members(), rank)))
    }
}

/// This rank's place in a topology of `nodes` nodes, if it has one.
fn place_among(nodes: u32, comm: &Comm) -> Option<u32> {
    Some(comm.channel().rank()).filter(|&rank| rank < nodes)
}

/// Checks that `raw` is one of `nodes` ranks.
fn node(name: &str, raw: i32, nodes: u32) -> Result<u32> {
    match u32::try_from(raw) {
        Ok(rank) if rank < nodes => Ok(rank),
        _ => fail!(Rank, "{name}: the rank {raw} is outside 0..{nodes}"),
    }
}

/// Writes as many of `values` as fit.
fn fill(out: &mut [i32], values: impl IntoIterator<Item = u32>) {
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.cast_signed());
}
