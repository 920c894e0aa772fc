//! Distributed graph topologies, in which a rank knows only its own edges.
//!
//! Weights are `None` for `MPI_UNWEIGHTED`. As in other libraries, a rank that lists its own
//! neighbours may name `MPI_PROC_NULL`, which is `None` too. Its slot in a collective is left
//! alone.

use super::{Topology, fill, node};
use crate::{Comm, Dest, Id, Result, fail};

/// The edges that arrive at a rank, or those that leave it.
#[derive(Default)]
pub(crate) struct Edges {
    pub ranks: Vec<Option<u32>>,
    weights: Vec<u32>,
}

impl Edges {
    fn checked(
        name: &str,
        ranks: &[Option<i32>],
        weights: Option<&[i32]>,
        comm: &Comm,
    ) -> Result<Edges> {
        let weight = |&raw: &i32| match u32::try_from(raw) {
            Ok(number) => Ok(number),
            Err(_) => fail!(Arg, "{name}: the weight {raw} is negative"),
        };
        Ok(Edges {
            ranks: ranks
                .iter()
                .map(|rank| rank.map(|rank| node(name, rank, comm.channel().size())).transpose())
                .collect::<Result<_>>()?,
            weights: weights
                .map_or(Ok(vec![1; ranks.len()]), |weights| weights.iter().map(weight).collect())?,
        })
    }

    /// Writes the weights, and gives the ranks.
    fn report(&self, weights: Option<&mut [i32]>) -> Vec<Dest> {
        fill(weights.unwrap_or_default(), self.weights.iter().copied());
        self.ranks.iter().map(|rank| rank.map_or(Dest::Null, Dest::Rank)).collect()
    }
}

pub(crate) struct Neighbours {
    pub sources: Edges,
    pub destinations: Edges,
    weighted: bool,
}

impl Neighbours {
    fn of(comm: &Comm) -> Result<&Neighbours> {
        match Topology::of(comm) {
            Some(Topology::Distributed(neighbours)) => Ok(neighbours),
            _ => fail!(Topology, "the communicator has no distributed graph topology"),
        }
    }

    fn attach(self, comm: &Comm) -> Id<Comm> {
        Topology::Distributed(self).attach(comm, comm.channel().duplicate())
    }
}

/// `MPI_Dist_graph_create_adjacent`.
pub fn create_adjacent(
    comm: &Comm,
    sources: &[Option<i32>],
    source_weights: Option<&[i32]>,
    destinations: &[Option<i32>],
    destination_weights: Option<&[i32]>,
) -> Result<Id<Comm>> {
    comm.require_intra()?;
    let neighbours = Neighbours {
        sources: Edges::checked("sources", sources, source_weights, comm)?,
        destinations: Edges::checked("destinations", destinations, destination_weights, comm)?,
        weighted: source_weights.is_some() || destination_weights.is_some(),
    };
    Ok(neighbours.attach(comm))
}

/// How many edges `degrees` promise.
pub fn edge_count(degrees: &[i32]) -> Result<usize> {
    let degree = |&raw: &i32| match usize::try_from(raw) {
        Ok(number) => Ok(number),
        Err(_) => fail!(Arg, "degrees: the degree {raw} is negative"),
    };
    degrees.iter().map(degree).sum()
}

/// `MPI_Dist_graph_create`. There are [`edge_count`] `destinations`.
///
/// Each edge is sent to both its ends. They list it in the order of the ranks that declared it, so
/// they agree on the order of parallel edges.
pub fn create(
    comm: &Comm,
    sources: &[i32],
    degrees: &[i32],
    destinations: &[i32],
    weights: Option<&[i32]>,
) -> Result<Id<Comm>> {
    comm.require_intra()?;
    let channel = comm.channel();
    let destinations: Vec<_> = destinations.iter().copied().map(Some).collect();
    let declared = Edges::checked("destinations", &destinations, weights, comm)?;
    let mut declared = declared.ranks.into_iter().flatten().zip(declared.weights);
    let mut letters = vec![Vec::new(); channel.size() as usize];
    for (&source, &degree) in sources.iter().zip(degrees) {
        let source = node("sources", source, channel.size())?;
        for (destination, weight) in declared.by_ref().take(degree as usize) {
            let edge = [source, destination, weight].map(u32::to_ne_bytes);
            letters[source as usize].extend(edge.as_flattened());
            if destination != source {
                letters[destination as usize].extend(edge.as_flattened());
            }
        }
    }
    let letters = coll::plain::alltoallv(comm.pml(), channel, &letters)?.concat();
    let words: Vec<u32> = letters.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let edges_at = |near: usize, far: usize| {
        let mine = words.chunks_exact(3).filter(|edge| edge[near] == channel.rank());
        let (ranks, weights) = mine.map(|edge| (Some(edge[far]), edge[2])).unzip();
        Edges { ranks, weights }
    };
    Ok(Neighbours {
        sources: edges_at(1, 0),
        destinations: edges_at(0, 1),
        weighted: weights.is_some(),
    }
    .attach(comm))
}

/// `MPI_Dist_graph_neighbors_count`: the degrees in and out, and whether there are weights.
pub fn neighbour_count(comm: &Comm) -> Result<(usize, usize, bool)> {
    let Neighbours { sources, destinations, weighted } = Neighbours::of(comm)?;
    Ok((sources.ranks.len(), destinations.ranks.len(), *weighted))
}

/// How many of `room` weights may be written. With no weights, the array is not looked at.
pub fn weight_room(comm: &Comm, room: usize) -> Result<usize> {
    Ok(if Neighbours::of(comm)?.weighted { room } else { 0 })
}

/// `MPI_Dist_graph_neighbors`: the sources and the destinations. Each array has its
/// [`weight_room`].
pub fn neighbours(
    comm: &Comm,
    source_weights: Option<&mut [i32]>,
    destination_weights: Option<&mut [i32]>,
) -> Result<(Vec<Dest>, Vec<Dest>)> {
    let Neighbours { sources, destinations, .. } = Neighbours::of(comm)?;
    Ok((sources.report(source_weights), destinations.report(destination_weights)))
}
