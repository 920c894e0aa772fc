//! Graph topologies, in which every rank knows the whole graph.

use super::{Topology, fill, node, place_among};
use crate::{Comm, Id, Result, fail};

pub(crate) struct Graph {
    /// Where each node's neighbours end in `edges`.
    ends: Vec<u32>,
    edges: Vec<u32>,
}

impl Graph {
    fn checked(comm: &Comm, index: &[i32], edges: &[i32]) -> Result<Graph> {
        comm.require_intra()?;
        let (nodes, size) = (index.len(), comm.channel().size());
        if nodes > size as usize {
            return fail!(Arg, "nnodes: {nodes} is more than the communicator's {size} ranks");
        }
        if let Some((end, before)) =
            index.iter().zip([&0].into_iter().chain(index)).find(|(end, before)| end < before)
        {
            return fail!(Arg, "index: the running total of edges falls from {before} to {end}");
        }
        let edges =
            edges.iter().map(|&edge| node("edges", edge, nodes as u32)).collect::<Result<_>>()?;
        Ok(Graph { ends: index.iter().map(|end| end.cast_unsigned()).collect(), edges })
    }

    fn of(comm: &Comm) -> Result<&Graph> {
        match Topology::of(comm) {
            Some(Topology::Graph(graph)) => Ok(graph),
            _ => fail!(Topology, "the communicator has no graph topology"),
        }
    }

    fn nodes(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn neighbours(&self, rank: u32) -> &[u32] {
        let start = rank.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.edges[start as usize..self.ends[rank as usize] as usize]
    }
}

/// How many edges the `index` of a graph promises.
pub fn edge_count(index: &[i32]) -> usize {
    index.last().map_or(0, |&total| total.try_into().unwrap_or(0))
}

/// `MPI_Graph_create`. There are [`edge_count`] `edges`.
pub fn create(comm: &Comm, index: &[i32], edges: &[i32]) -> Result<Option<Id<Comm>>> {
    let graph = Graph::checked(comm, index, edges)?;
    let nodes = graph.nodes();
    Ok(Topology::Graph(graph).attach_to_first(nodes, comm))
}

/// `MPI_Graph_map`.
pub fn map(comm: &Comm, index: &[i32], edges: &[i32]) -> Result<Option<u32>> {
    Ok(place_among(Graph::checked(comm, index, edges)?.nodes(), comm))
}

/// `MPI_Graphdims_get`: the numbers of nodes and of edges.
pub fn dimensions(comm: &Comm) -> Result<(usize, usize)> {
    Graph::of(comm).map(|graph| (graph.ends.len(), graph.edges.len()))
}

/// `MPI_Graph_get`.
pub fn get(comm: &Comm, index: &mut [i32], edges: &mut [i32]) -> Result<()> {
    let graph = Graph::of(comm)?;
    fill(index, graph.ends.iter().copied());
    fill(edges, graph.edges.iter().copied());
    Ok(())
}

fn neighbours_of(comm: &Comm, rank: i32) -> Result<&[u32]> {
    let graph = Graph::of(comm)?;
    Ok(graph.neighbours(node("rank", rank, graph.nodes())?))
}

/// `MPI_Graph_neighbors_count`.
pub fn neighbour_count(comm: &Comm, rank: i32) -> Result<usize> {
    neighbours_of(comm, rank).map(<[u32]>::len)
}

/// `MPI_Graph_neighbors`.
pub fn neighbours(comm: &Comm, rank: i32, neighbours: &mut [i32]) -> Result<()> {
    neighbours_of(comm, rank).map(|ranks| fill(neighbours, ranks.iter().copied()))
}
