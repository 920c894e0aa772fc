//! The arguments that a type was made from: `MPI_Type_get_envelope` and `MPI_Type_get_contents`.

use std::sync::Arc;

use datatype::{Datatype, Order};

use super::{DistributionKind, Type};
use crate::{Id, Result, fail};

/// The constructor that made a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the MPI_COMBINER_ constant of the same name")]
pub enum Combiner {
    Named,
    Dup,
    Contiguous,
    Vector,
    Hvector,
    Indexed,
    Hindexed,
    IndexedBlock,
    HindexedBlock,
    Struct,
    Subarray,
    Darray,
    F90Real,
    F90Complex,
    F90Integer,
    Resized,
}

/// An `int` argument of a constructor. Each ABI has its own numbers for all but the plain ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    /// A number.
    Plain(i32),
    /// An `MPI_ORDER_` constant.
    Order(Order),
    /// An `MPI_DISTRIBUTE_` constant.
    Distribution(DistributionKind),
    /// `MPI_DISTRIBUTE_DFLT_DARG`.
    DefaultBlock,
    /// `MPI_UNDEFINED`.
    Undefined,
}

/// A constructor's arguments in the order given, sorted by their C type: `int`, `MPI_Aint`,
/// `MPI_Count` and `MPI_Datatype`.
pub type Contents = (Vec<Integer>, Vec<i64>, Vec<i64>, Vec<Id<Type>>);

/// A number as a constructor receives it: `i32` is `int`, `isize` is `MPI_Aint` and `i64` is
/// `MPI_Count`. That alone tells a large-count call from the ordinary one.
pub trait Number: Copy + TryFrom<usize> {
    /// Which of those it is.
    const C_TYPE: CType;
    /// Its value.
    fn get(self) -> isize;
}

/// The C type of a [`Number`].
pub enum CType {
    Int,
    Aint,
    Count,
}

macro_rules! number {
    ($($type:ty => $c_type:ident),*) => {$(
        impl Number for $type {
            const C_TYPE: CType = CType::$c_type;

            fn get(self) -> isize {
                self as isize
            }
        }
    )*};
}

number!(i32 => Int, isize => Aint, i64 => Count);

/// An older type, remembered without its handle, name or attributes.
pub(super) enum Part {
    Permanent(Id<Type>),
    Derived(Datatype, Arc<Recipe>),
}

pub(super) struct Recipe {
    pub combiner: Combiner,
    pub integers: Vec<Integer>,
    pub addresses: Vec<i64>,
    pub large_counts: Vec<i64>,
    pub parts: Vec<Part>,
}

impl Recipe {
    pub fn new(combiner: Combiner) -> Self {
        Self { combiner, integers: vec![], addresses: vec![], large_counts: vec![], parts: vec![] }
    }

    pub fn numbers<N: Number>(mut self, numbers: &[N]) -> Self {
        let values = numbers.iter().map(|number| number.get() as i64);
        match N::C_TYPE {
            CType::Int => self.integers.extend(values.map(|value| Integer::Plain(value as i32))),
            CType::Aint => self.addresses.extend(values),
            CType::Count => self.large_counts.extend(values),
        }
        self
    }

    /// Records the length of an array, which the caller gave as an `N`.
    pub fn length<N: Number>(self, length: usize) -> Self {
        self.numbers(N::try_from(length).ok().as_slice())
    }

    pub fn integers(mut self, integers: impl IntoIterator<Item = Integer>) -> Self {
        self.integers.extend(integers);
        self
    }

    pub fn part(mut self, old: &Type) -> Self {
        self.parts.push(match &old.recipe {
            Some(recipe) if !old.is_permanent() => {
                Part::Derived(old.datatype.clone(), recipe.clone())
            }
            _ => Part::Permanent(old.id),
        });
        self
    }

    /// Gives the program a handle to the type that these arguments made.
    pub fn made(self, datatype: Datatype) -> Result<Id<Type>> {
        Ok(Type::derived(datatype, Arc::new(self), false).into_handle())
    }
}

impl Drop for Recipe {
    /// Takes over the parts of each recipe that dies with it, so that no drop nests.
    fn drop(&mut self) {
        while let Some(part) = self.parts.pop() {
            if let Part::Derived(_, recipe) = part
                && let Some(mut recipe) = Arc::into_inner(recipe)
            {
                self.parts.append(&mut recipe.parts);
            }
        }
    }
}

impl Type {
    pub(super) fn combiner(&self) -> Combiner {
        self.recipe.as_ref().map_or(Combiner::Named, |recipe| recipe.combiner)
    }

    fn envelope(&self) -> [usize; 4] {
        self.recipe.as_ref().map_or([0; 4], |recipe| {
            let Recipe { integers, addresses, large_counts, parts, .. } = &**recipe;
            [integers.len(), addresses.len(), large_counts.len(), parts.len()]
        })
    }

    /// `MPI_Type_get_envelope_c`: the numbers of integers, addresses, large counts and types.
    pub fn get_envelope_large(&self) -> Result<(usize, usize, usize, usize, Combiner)> {
        let [integers, addresses, large_counts, types] = self.envelope();
        Ok((integers, addresses, large_counts, types, self.combiner()))
    }

    /// `MPI_Type_get_envelope`: the numbers of integers, addresses and types.
    pub fn get_envelope(&self) -> Result<(usize, usize, usize, Combiner)> {
        match self.envelope() {
            [integers, addresses, 0, types] => Ok((integers, addresses, types, self.combiner())),
            _ => fail!(
                Type,
                "a large-count constructor made the datatype, so only the _c calls decode it"
            ),
        }
    }

    /// `MPI_Type_get_contents_c`, given the room in the caller's arrays. Each older type that is
    /// not predefined comes back as a new committed object, which the caller frees.
    pub fn get_contents_large(
        &self,
        integers: usize,
        addresses: usize,
        large_counts: usize,
        types: usize,
    ) -> Result<Contents> {
        let Some(recipe) = &self.recipe else {
            return fail!(Type, "a named datatype has no contents");
        };
        let lists = [
            (integers, "integers"),
            (addresses, "addresses"),
            (large_counts, "large counts"),
            (types, "datatypes"),
        ];
        for (needed, (room, list)) in self.envelope().into_iter().zip(lists) {
            if room < needed {
                return fail!(
                    Arg,
                    "the datatype has {needed} {list}, but there is room for {room}"
                );
            }
        }
        let handle = |part: &Part| match part {
            Part::Permanent(id) => *id,
            Part::Derived(datatype, recipe) => {
                Self::derived(datatype.clone(), recipe.clone(), true).into_handle()
            }
        };
        let types = recipe.parts.iter().map(handle).collect();
        Ok((recipe.integers.clone(), recipe.addresses.clone(), recipe.large_counts.clone(), types))
    }

    /// `MPI_Type_get_contents`, which knows no large counts.
    #[expect(clippy::type_complexity, reason = "it is `Contents` without one list")]
    pub fn get_contents(
        &self,
        integers: usize,
        addresses: usize,
        types: usize,
    ) -> Result<(Vec<Integer>, Vec<i64>, Vec<Id<Self>>)> {
        self.get_envelope()?;
        let (integers, addresses, _, types) =
            self.get_contents_large(integers, addresses, 0, types)?;
        Ok((integers, addresses, types))
    }
}
