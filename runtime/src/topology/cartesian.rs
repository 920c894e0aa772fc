//! Cartesian topologies. Ranks run through the grid in row-major order.

use pml::Channel;

use super::{Topology, fill, node, place_among};
use crate::{Comm, Dest, Id, Result, fail};

#[derive(Clone, Copy)]
struct Axis {
    length: u32,
    periodic: bool,
    /// The difference in rank between neighbours along it.
    stride: u32,
}

impl Axis {
    fn coordinate(self, rank: u32) -> u32 {
        rank / self.stride % self.length
    }

    /// The coordinate that `position` stands for, unless it is off the edge.
    fn wrap(self, position: i64) -> Option<u32> {
        let wrapped = position.rem_euclid(self.length.into());
        (self.periodic || wrapped == position).then_some(wrapped as u32)
    }

    /// The rank `steps` along from `rank`.
    fn step(self, rank: u32, steps: i64) -> Option<u32> {
        let here = self.coordinate(rank);
        Some(rank - here * self.stride + self.wrap(i64::from(here) + steps)? * self.stride)
    }
}

pub(crate) struct Grid {
    axes: Vec<Axis>,
    nodes: u32,
}

impl Grid {
    /// From each axis's length and whether it is periodic.
    fn new(shape: impl DoubleEndedIterator<Item = (u32, bool)>) -> Grid {
        let mut grid = Grid { axes: Vec::new(), nodes: 1 };
        for (length, periodic) in shape.rev() {
            grid.axes.push(Axis { length, periodic, stride: grid.nodes });
            grid.nodes = grid.nodes.saturating_mul(length);
        }
        grid.axes.reverse();
        grid
    }

    fn checked(comm: &Comm, dims: &[i32], periods: &[i32]) -> Result<Grid> {
        comm.require_intra()?;
        if let Some(length) = dims.iter().find(|&&length| length < 0) {
            return fail!(Dims, "dims: the length {length} is negative");
        }
        let grid = Grid::new(
            dims.iter().zip(periods).map(|(length, &period)| (length.cast_unsigned(), period != 0)),
        );
        let size = comm.channel().size();
        if grid.nodes > size {
            return fail!(
                Arg,
                "dims: a grid of {dims:?} needs more than the communicator's {size} ranks"
            );
        }
        Ok(grid)
    }

    fn of(comm: &Comm) -> Result<&Grid> {
        match Topology::of(comm) {
            Some(Topology::Cartesian(grid)) => Ok(grid),
            _ => fail!(Topology, "the communicator has no Cartesian topology"),
        }
    }

    /// How many sides a node has: a lower and then an upper one for each axis.
    pub fn sides(&self) -> usize {
        2 * self.axes.len()
    }

    /// The rank beyond one side of `rank`.
    pub fn neighbour(&self, rank: u32, side: usize) -> Option<u32> {
        self.axes[side / 2].step(rank, if side.is_multiple_of(2) { -1 } else { 1 })
    }

    fn write_coordinates(&self, rank: u32, coordinates: &mut [i32]) -> Result<()> {
        if coordinates.len() < self.axes.len() {
            return fail!(
                Arg,
                "maxdims: {} is less than the grid's {} dimensions",
                coordinates.len(),
                self.axes.len()
            );
        }
        fill(coordinates, self.axes.iter().map(|axis| axis.coordinate(rank)));
        Ok(())
    }
}

/// `MPI_Cart_create`.
pub fn create(comm: &Comm, dims: &[i32], periods: &[i32]) -> Result<Option<Id<Comm>>> {
    let grid = Grid::checked(comm, dims, periods)?;
    let nodes = grid.nodes;
    Ok(Topology::Cartesian(grid).attach_to_first(nodes, comm))
}

/// `MPI_Cart_map`.
pub fn map(comm: &Comm, dims: &[i32], periods: &[i32]) -> Result<Option<u32>> {
    Ok(place_among(Grid::checked(comm, dims, periods)?.nodes, comm))
}

/// `MPI_Cartdim_get`.
pub fn dimensions(comm: &Comm) -> Result<usize> {
    Ok(Grid::of(comm)?.axes.len())
}

/// `MPI_Cart_get`.
pub fn get(
    comm: &Comm,
    dims: &mut [i32],
    periods: &mut [i32],
    coordinates: &mut [i32],
) -> Result<()> {
    let grid = Grid::of(comm)?;
    fill(coordinates, grid.axes.iter().map(|axis| axis.coordinate(comm.channel().rank())));
    fill(dims, grid.axes.iter().map(|axis| axis.length));
    fill(periods, grid.axes.iter().map(|axis| axis.periodic.into()));
    Ok(())
}

/// `MPI_Cart_coords`.
pub fn coordinates(comm: &Comm, rank: i32, coordinates: &mut [i32]) -> Result<()> {
    let grid = Grid::of(comm)?;
    grid.write_coordinates(node("rank", rank, grid.nodes)?, coordinates)
}

/// `MPI_Cart_rank`.
pub fn rank(comm: &Comm, coordinates: &[i32]) -> Result<u32> {
    let term = |(axis, &position): (&Axis, &i32)| match axis.wrap(position.into()) {
        Some(coordinate) => Ok(coordinate * axis.stride),
        None => fail!(
            Arg,
            "coords: {position} is outside 0..{} on a dimension that is not periodic",
            axis.length
        ),
    };
    Grid::of(comm)?.axes.iter().zip(coordinates).map(term).sum()
}

/// `MPI_Cart_shift`: the source and the destination.
pub fn shift(comm: &Comm, direction: i32, steps: i32) -> Result<(Dest, Dest)> {
    let axes = &Grid::of(comm)?.axes;
    let Some(axis) = usize::try_from(direction).ok().and_then(|index| axes.get(index)) else {
        return fail!(
            Dims,
            "direction: {direction} is outside the grid's {} dimensions",
            axes.len()
        );
    };
    let reach = |steps| axis.step(comm.channel().rank(), steps).map_or(Dest::Null, Dest::Rank);
    Ok((reach(-i64::from(steps)), reach(steps.into())))
}

/// `MPI_Cart_sub`. Every rank can work out who is in its subgrid, so nothing is sent.
pub fn sub(comm: &Comm, remain: &[i32]) -> Result<Id<Comm>> {
    let (grid, channel) = (Grid::of(comm)?, comm.channel());
    let kept: Vec<Axis> =
        grid.axes.iter().zip(remain).filter(|pair| *pair.1 != 0).map(|pair| *pair.0).collect();
    let subgrid = Grid::new(kept.iter().map(|axis| (axis.length, axis.periodic)));
    let project = |rank, from: &[Axis], to: &[Axis]| -> u32 {
        from.iter().zip(to).map(|(from, to)| from.coordinate(rank) * to.stride).sum()
    };
    let origin = channel.rank() - project(channel.rank(), &kept, &kept);
    let members = (0..subgrid.nodes)
        .map(|rank| channel.group().process(origin + project(rank, &subgrid.axes, &kept)));
    let context = channel.next_context().derive(origin.into());
    let channel =
        Channel::intra(context, members.collect(), project(channel.rank(), &kept, &subgrid.axes));
    Ok(Topology::Cartesian(subgrid).attach(comm, channel))
}
