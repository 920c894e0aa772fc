//! Parts of multidimensional arrays: subarrays and distributed arrays.
//!
//! Both are built from the fastest dimension outwards. Each step selects some items of a row and
//! resizes the result to the whole row, which becomes the item of the next step.

use crate::{Datatype, Error, Result};

/// Which index of an array varies fastest in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The last.
    C,
    /// The first.
    Fortran,
}

/// One dimension of a subarray.
#[derive(Clone, Copy, Debug)]
pub struct SubarrayDimension {
    /// The items in the whole array.
    pub size: usize,
    /// The items in the subarray.
    pub subsize: usize,
    /// The index of the subarray's first item.
    pub start: usize,
}

/// How one dimension is dealt out. A block length of `None` asks for the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// At most one block for each process.
    Block(Option<usize>),
    /// Blocks go round the processes.
    Cyclic(Option<usize>),
    /// The dimension is not divided.
    None,
}

/// One dimension of a distributed array.
#[derive(Clone, Copy, Debug)]
pub struct DarrayDimension {
    /// The items in the whole array.
    pub size: usize,
    /// How they are dealt out.
    pub distribution: Distribution,
    /// The processes along this dimension of the grid.
    pub processes: usize,
}

impl DarrayDimension {
    /// The length of the blocks that go round the processes.
    fn block_length(&self) -> std::result::Result<usize, String> {
        let Self { size, processes, .. } = *self;
        match self.distribution {
            Distribution::Block(Some(0)) | Distribution::Cyclic(Some(0)) => {
                Err("the block length is 0, but must be positive".into())
            }
            Distribution::Block(Some(length)) if length.saturating_mul(processes) < size => {
                Err(format!("{processes} blocks of {length} do not cover its {size} items"))
            }
            Distribution::Block(Some(length)) | Distribution::Cyclic(Some(length)) => Ok(length),
            Distribution::Block(None) => Ok(size.div_ceil(processes).max(1)),
            Distribution::Cyclic(None) => Ok(1),
            Distribution::None => Ok(size.max(1)),
        }
    }
}

fn bad_dimension(index: usize, why: String) -> Error {
    Error::BadArray(format!("in dimension {index}, {why}"))
}

impl Datatype {
    /// A box within an array of this type. Its extent is that of the whole array.
    pub fn subarray(&self, dimensions: &[SubarrayDimension], order: Order) -> Result<Self> {
        self.fold_rows(dimensions.len(), order, |item, index| {
            let SubarrayDimension { size, subsize, start } = dimensions[index];
            if subsize > size || start > size - subsize {
                let why = format!("{subsize} items from index {start} exceed the size {size}");
                return Err(bad_dimension(index, why));
            }
            Ok((item.hindexed([(subsize, item.offset_of(start as i128)?)])?, size))
        })
    }

    /// The share of an array that falls to `rank`, of `size` processes in a row-major grid.
    pub fn darray(
        &self,
        size: usize,
        rank: usize,
        dimensions: &[DarrayDimension],
        order: Order,
    ) -> Result<Self> {
        let grid = dimensions.iter().fold(1, |grid, d| d.processes.saturating_mul(grid));
        if grid != size {
            return Err(Error::BadArray(format!(
                "the grid has {grid} processes, but size is {size}"
            )));
        }
        if rank >= size {
            return Err(Error::BadArray(format!("rank is {rank}, but size is only {size}")));
        }
        let mut coordinates = vec![0; dimensions.len()];
        let mut rest = rank;
        for (coordinate, dimension) in coordinates.iter_mut().zip(dimensions).rev() {
            (*coordinate, rest) = (rest % dimension.processes, rest / dimension.processes);
        }
        self.fold_rows(dimensions.len(), order, |item, index| {
            let dimension = &dimensions[index];
            let length = dimension.block_length().map_err(|why| bad_dimension(index, why))?;
            Ok((item.cyclic_share(dimension, length, coordinates[index])?, dimension.size))
        })
    }

    /// `select` gives the chosen items of one row, and the length of that row.
    fn fold_rows(
        &self,
        dimensions: usize,
        order: Order,
        select: impl Fn(&Self, usize) -> Result<(Self, usize)>,
    ) -> Result<Self> {
        if dimensions == 0 {
            return Err(Error::BadArray("ndims is 0, but must be positive".into()));
        }
        (0..dimensions).try_fold(self.clone(), |item, step| {
            let index = if order == Order::C { dimensions - 1 - step } else { step };
            let (chosen, row) = select(&item, index)?;
            chosen.resized(0, item.offset_of(row as i128)?)
        })
    }

    /// The blocks of a row that fall to one coordinate: some whole ones, then perhaps a short one.
    fn cyclic_share(
        &self,
        row: &DarrayDimension,
        length: usize,
        coordinate: usize,
    ) -> Result<Self> {
        let first = coordinate.saturating_mul(length).min(row.size);
        let period = row.processes.saturating_mul(length);
        let (rounds, rest) = ((row.size - first) / period, (row.size - first) % period);
        let stride = if rounds > 1 { self.offset_of(period as i128)? } else { 0 };
        Self::structure([
            (1, self.offset_of(first as i128)?, &self.hvector(rounds, length, stride)?),
            (rest.min(length), self.offset_of((row.size - rest) as i128)?, self),
        ])
    }
}
