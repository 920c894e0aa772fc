//! The type constructors. The arrays of one call are equally long, and stand for their count too.

use datatype::{DarrayDimension, Datatype, Distribution, Order, SubarrayDimension};

use super::recipe::Recipe;
use super::{Combiner, Integer, Number, Type};
use crate::{Id, Result, fail};

/// How a dimension of a distributed array is dealt out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistributionKind {
    /// `MPI_DISTRIBUTE_BLOCK`.
    Block,
    /// `MPI_DISTRIBUTE_CYCLIC`.
    Cyclic,
    /// `MPI_DISTRIBUTE_NONE`.
    None,
}

fn checked_count(count: impl Number) -> Result<usize> {
    crate::count(count.get() as i64)
}

fn natural(name: impl std::fmt::Display, number: impl Number) -> Result<usize> {
    match number.get() {
        number @ 0.. => Ok(number as usize),
        number => fail!(Arg, "{name} is {number}, but must not be negative"),
    }
}

fn natural_at(name: &str, numbers: &[impl Number], index: usize) -> Result<usize> {
    natural(format_args!("{name}[{index}]"), numbers[index])
}

/// Pairs each length with its displacement, once no length is negative.
fn blocks(
    lengths: &[impl Number],
    displacements: &[impl Number],
) -> Result<impl Iterator<Item = (usize, isize)>> {
    for index in 0..lengths.len() {
        natural_at("array_of_blocklengths", lengths, index)?;
    }
    Ok(lengths.iter().zip(displacements).map(|(length, at)| (length.get() as usize, at.get())))
}

fn equal_blocks(
    length: impl Number,
    displacements: &[impl Number],
) -> Result<impl Iterator<Item = (usize, isize)>> {
    let length = natural("blocklength", length)?;
    Ok(displacements.iter().map(move |at| (length, at.get())))
}

/// The arguments that every constructor from a list of blocks begins with.
fn listed<N: Number>(combiner: Combiner, lengths: &[N], displacements: &[impl Number]) -> Recipe {
    Recipe::new(combiner).length::<N>(displacements.len()).numbers(lengths).numbers(displacements)
}

impl Type {
    /// `MPI_Type_contiguous`.
    pub fn contiguous(count: impl Number, old: &Self) -> Result<Id<Self>> {
        let datatype = old.datatype.contiguous(checked_count(count)?)?;
        Recipe::new(Combiner::Contiguous).numbers(&[count]).part(old).made(datatype)
    }

    /// `MPI_Type_vector`.
    pub fn vector<N: Number>(count: N, length: N, stride: N, old: &Self) -> Result<Id<Self>> {
        let datatype = old.datatype.vector(
            checked_count(count)?,
            natural("blocklength", length)?,
            stride.get(),
        )?;
        Recipe::new(Combiner::Vector).numbers(&[count, length, stride]).part(old).made(datatype)
    }

    /// `MPI_Type_create_hvector`.
    pub fn hvector<N: Number>(
        count: N,
        length: N,
        stride: impl Number,
        old: &Self,
    ) -> Result<Id<Self>> {
        let datatype = old.datatype.hvector(
            checked_count(count)?,
            natural("blocklength", length)?,
            stride.get(),
        )?;
        let recipe = Recipe::new(Combiner::Hvector).numbers(&[count, length]).numbers(&[stride]);
        recipe.part(old).made(datatype)
    }

    /// `MPI_Type_indexed`.
    pub fn indexed(
        lengths: &[impl Number],
        displacements: &[impl Number],
        old: &Self,
    ) -> Result<Id<Self>> {
        let datatype = old.datatype.indexed(blocks(lengths, displacements)?)?;
        listed(Combiner::Indexed, lengths, displacements).part(old).made(datatype)
    }

    /// `MPI_Type_create_hindexed`.
    pub fn hindexed(
        lengths: &[impl Number],
        displacements: &[impl Number],
        old: &Self,
    ) -> Result<Id<Self>> {
        let datatype = old.datatype.hindexed(blocks(lengths, displacements)?)?;
        listed(Combiner::Hindexed, lengths, displacements).part(old).made(datatype)
    }

    /// `MPI_Type_create_indexed_block`.
    pub fn indexed_block(
        length: impl Number,
        displacements: &[impl Number],
        old: &Self,
    ) -> Result<Id<Self>> {
        let datatype = old.datatype.indexed(equal_blocks(length, displacements)?)?;
        listed(Combiner::IndexedBlock, &[length], displacements).part(old).made(datatype)
    }

    /// `MPI_Type_create_hindexed_block`.
    pub fn hindexed_block(
        length: impl Number,
        displacements: &[impl Number],
        old: &Self,
    ) -> Result<Id<Self>> {
        let datatype = old.datatype.hindexed(equal_blocks(length, displacements)?)?;
        listed(Combiner::HindexedBlock, &[length], displacements).part(old).made(datatype)
    }

    /// `MPI_Type_create_struct`.
    pub fn structure(
        lengths: &[impl Number],
        displacements: &[impl Number],
        types: &[&Self],
    ) -> Result<Id<Self>> {
        let members = blocks(lengths, displacements)?.zip(types);
        let datatype =
            Datatype::structure(members.map(|((length, at), old)| (length, at, &old.datatype)))?;
        let recipe = listed(Combiner::Struct, lengths, displacements);
        types.iter().fold(recipe, |recipe, old| recipe.part(old)).made(datatype)
    }

    /// `MPI_Type_create_resized`.
    pub fn resized<N: Number>(&self, lb: N, extent: N) -> Result<Id<Self>> {
        let datatype = self.datatype.resized(lb.get(), extent.get())?;
        let recipe = Recipe::new(Combiner::Resized).numbers(&[lb, extent]).part(self);
        let committed = self.is_committed() && crate::leniency::is_granted();
        Ok(Self::derived(datatype, recipe.into(), committed).into_handle())
    }

    /// `MPI_Type_create_subarray`.
    pub fn subarray(
        sizes: &[impl Number],
        subsizes: &[impl Number],
        starts: &[impl Number],
        order: Order,
        old: &Self,
    ) -> Result<Id<Self>> {
        let dimension = |index| {
            Ok(SubarrayDimension {
                size: natural_at("array_of_sizes", sizes, index)?,
                subsize: natural_at("array_of_subsizes", subsizes, index)?,
                start: natural_at("array_of_starts", starts, index)?,
            })
        };
        let dimensions = (0..sizes.len()).map(dimension).collect::<Result<Vec<_>>>()?;
        let datatype = old.datatype.subarray(&dimensions, order)?;
        Recipe::new(Combiner::Subarray)
            .length::<i32>(sizes.len())
            .numbers(sizes)
            .numbers(subsizes)
            .numbers(starts)
            .integers([Integer::Order(order)])
            .part(old)
            .made(datatype)
    }

    /// `MPI_Type_create_darray`. A block length of `None` is `MPI_DISTRIBUTE_DFLT_DARG`.
    #[expect(clippy::too_many_arguments, reason = "they are the standard's")]
    pub fn darray(
        size: i32,
        rank: i32,
        sizes: &[impl Number],
        kinds: &[DistributionKind],
        lengths: &[Option<i32>],
        grid: &[i32],
        order: Order,
        old: &Self,
    ) -> Result<Id<Self>> {
        let dimension = |index: usize| {
            let check = |length| natural(format_args!("array_of_dargs[{index}]"), length);
            let length = lengths[index].map(check).transpose();
            Ok(DarrayDimension {
                size: natural_at("array_of_gsizes", sizes, index)?,
                distribution: match kinds[index] {
                    DistributionKind::Block => Distribution::Block(length?),
                    DistributionKind::Cyclic => Distribution::Cyclic(length?),
                    DistributionKind::None => Distribution::None,
                },
                processes: natural_at("array_of_psizes", grid, index)?,
            })
        };
        let dimensions = (0..sizes.len()).map(dimension).collect::<Result<Vec<_>>>()?;
        let datatype = old.datatype.darray(
            natural("size", size)?,
            natural("rank", rank)?,
            &dimensions,
            order,
        )?;
        Recipe::new(Combiner::Darray)
            .numbers(&[size, rank])
            .length::<i32>(sizes.len())
            .numbers(sizes)
            .integers(kinds.iter().copied().map(Integer::Distribution))
            .integers(
                lengths.iter().map(|length| length.map_or(Integer::DefaultBlock, Integer::Plain)),
            )
            .numbers(grid)
            .integers([Integer::Order(order)])
            .part(old)
            .made(datatype)
    }
}
