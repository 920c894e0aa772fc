//! A type as a file holds it, when basic elements have other sizes there.
//!
//! The type is built again from its recipe, on unaligned bytes. Displacements that were given in
//! items thus scale, and those that were given in bytes do not, as the standard asks.

use std::collections::HashMap;
use std::ptr;

use datatype::{DarrayDimension, Datatype, Distribution, Order, Predefined, SubarrayDimension};
use io::Result;

use super::recipe::{Part, Recipe};
use super::{Combiner, DistributionKind, Integer, Type};
use crate::Object;

/// Gives the size in the file of a predefined type.
type Measure<'a> = &'a dyn Fn(&Datatype) -> Result<usize>;

impl Type {
    /// Its layout in a file.
    pub(crate) fn rescaled(&self, measure: Measure) -> Result<Datatype> {
        let root = match &self.recipe {
            Some(recipe) if !self.is_permanent() => &**recipe,
            _ => return rescale_predefined(&self.datatype, measure),
        };
        // Recipes can be shared and deeply nested, so each is built once and nothing recurses.
        let mut built: HashMap<*const Recipe, Datatype> = HashMap::new();
        let mut pending = vec![(root, false)];
        while let Some((recipe, has_parts)) = pending.pop() {
            if has_parts {
                let part = |part: &Part| match part {
                    Part::Permanent(id) => rescale_predefined(
                        Self::lookup(id.get()).expect("it is permanent").datatype(),
                        measure,
                    ),
                    Part::Derived(_, recipe) => Ok(built[&ptr::from_ref(&**recipe)].clone()),
                };
                let parts = recipe.parts.iter().map(part).collect::<Result<Vec<_>>>()?;
                built.insert(recipe, recipe.replay(&parts)?);
            } else if !built.contains_key(&ptr::from_ref(recipe)) {
                pending.push((recipe, true));
                pending.extend(recipe.parts.iter().filter_map(|part| match part {
                    Part::Derived(_, recipe) => Some((&**recipe, false)),
                    Part::Permanent(_) => None,
                }));
            }
        }
        Ok(built[&ptr::from_ref(root)].clone())
    }
}

fn rescale_predefined(datatype: &Datatype, measure: Measure) -> Result<Datatype> {
    let is_marker = datatype.size() == 0;
    if is_marker {
        return Ok(datatype.clone());
    }
    Ok(Datatype::predefined(Predefined::Byte).contiguous(measure(datatype)?)?)
}

fn plain(integer: &Integer) -> Option<isize> {
    if let Integer::Plain(number) = *integer { Some(number as isize) } else { None }
}

impl Recipe {
    /// Calls its constructor again, on other older types.
    fn replay(&self, parts: &[Datatype]) -> datatype::Result<Datatype> {
        let wide = self.addresses.iter().chain(&self.large_counts).map(|&number| number as isize);
        // For every constructor but darray, this is the order of the arguments.
        let numbers: Vec<isize> = self.integers.iter().filter_map(plain).chain(wide).collect();
        let listed = |lists: &[isize]| {
            let (lengths, displacements) = lists.split_at(lists.len() / 2);
            lengths
                .iter()
                .zip(displacements)
                .map(|(&len, &at)| (len as usize, at))
                .collect::<Vec<_>>()
        };
        match (self.combiner, &numbers[..], parts) {
            (Combiner::Struct, [_, lists @ ..], _) => {
                let members = listed(lists).into_iter().zip(parts);
                Datatype::structure(members.map(|((length, at), old)| (length, at, old)))
            }
            (Combiner::Dup, [], [old]) => Ok(old.clone()),
            (Combiner::Contiguous, &[count], [old]) => old.contiguous(count as usize),
            (Combiner::Vector, &[count, length, stride], [old]) => {
                old.vector(count as usize, length as usize, stride)
            }
            (Combiner::Hvector, &[count, length, stride], [old]) => {
                old.hvector(count as usize, length as usize, stride)
            }
            (Combiner::Indexed, [_, lists @ ..], [old]) => old.indexed(listed(lists)),
            (Combiner::Hindexed, [_, lists @ ..], [old]) => old.hindexed(listed(lists)),
            (Combiner::IndexedBlock, [_, length, places @ ..], [old]) => {
                old.indexed(places.iter().map(|&at| (*length as usize, at)))
            }
            (Combiner::HindexedBlock, [_, length, places @ ..], [old]) => {
                old.hindexed(places.iter().map(|&at| (*length as usize, at)))
            }
            (Combiner::Resized, &[lb, extent], [old]) => old.resized(lb, extent),
            (Combiner::Subarray, [_, lists @ ..], [old]) => self.replay_subarray(lists, old),
            (Combiner::Darray, &[size, rank, dimensions, ..], [old]) => {
                let dimensions = self.darray_dimensions(dimensions as usize);
                old.darray(size as usize, rank as usize, &dimensions, self.order())
            }
            _ => unreachable!("a recipe holds the arguments of its constructor"),
        }
    }

    fn order(&self) -> Order {
        match self.integers.last() {
            Some(&Integer::Order(order)) => order,
            _ => unreachable!("an array's last integer is its order"),
        }
    }

    fn replay_subarray(&self, lists: &[isize], old: &Datatype) -> datatype::Result<Datatype> {
        let count = lists.len() / 3;
        let dimension = |index: usize| {
            let [size, subsize, start] = [0, 1, 2].map(|list| lists[list * count + index] as usize);
            SubarrayDimension { size, subsize, start }
        };
        old.subarray(&(0..count).map(dimension).collect::<Vec<_>>(), self.order())
    }

    /// The integers end with the distributions, the block lengths, the grid and the order.
    fn darray_dimensions(&self, count: usize) -> Vec<DarrayDimension> {
        let lists = &self.integers[self.integers.len() - 3 * count - 1..];
        let number = |integer: &Integer| plain(integer).map(isize::cast_unsigned);
        let dimension = |index: usize| {
            let large_size = self.large_counts.get(index).map(|&size| size as usize);
            let length = number(&lists[count + index]);
            let distribution = match lists[index] {
                Integer::Distribution(DistributionKind::Block) => Distribution::Block(length),
                Integer::Distribution(DistributionKind::Cyclic) => Distribution::Cyclic(length),
                _ => Distribution::None,
            };
            Some(DarrayDimension {
                size: large_size.or_else(|| number(&self.integers[3 + index]))?,
                distribution,
                processes: number(&lists[2 * count + index])?,
            })
        };
        (0..count).map(dimension).collect::<Option<_>>().expect("sizes are plain numbers")
    }
}
