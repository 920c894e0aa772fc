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

/// A constructor's arguments, sorted by their C type and otherwise in the order given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents<T = Id<Type>> {
    /// Those of type `int`.
    pub integers: Vec<Integer>,
    /// Those of type `MPI_Aint`.
    pub addresses: Vec<isize>,
    /// Those of type `MPI_Count`.
    pub large_counts: Vec<i64>,
    /// The older types.
    pub types: Vec<T>,
}

/// The numbers of integers, addresses, large counts and types in a type's [`Contents`].
pub type Envelope = [usize; 4];

/// A number as a constructor receives it: `i32` is `int`, `isize` is `MPI_Aint` and `i64` is
/// `MPI_Count`. That alone tells a large-count call from the ordinary one.
pub trait Number: Copy + TryFrom<usize> {
    /// Its value.
    fn get(self) -> isize;
    /// Appends it to the list for its C type.
    fn record<T>(self, contents: &mut Contents<T>);
}

macro_rules! number {
    ($type:ty, $list:ident, $wrap:path) => {
        impl Number for $type {
            fn get(self) -> isize {
                self as isize
            }

            fn record<T>(self, contents: &mut Contents<T>) {
                contents.$list.push($wrap(self));
            }
        }
    };
}

number!(i32, integers, Integer::Plain);
number!(isize, addresses, std::convert::identity);
number!(i64, large_counts, std::convert::identity);

/// An older type, remembered without its handle, name or attributes.
enum Part {
    Permanent(Id<Type>),
    Derived(Datatype, Arc<Recipe>),
}

pub(super) struct Recipe {
    combiner: Combiner,
    arguments: Contents<Part>,
}

impl Recipe {
    pub fn new(combiner: Combiner) -> Self {
        let arguments =
            Contents { integers: vec![], addresses: vec![], large_counts: vec![], types: vec![] };
        Self { combiner, arguments }
    }

    pub fn numbers<N: Number>(mut self, numbers: &[N]) -> Self {
        numbers.iter().for_each(|number| number.record(&mut self.arguments));
        self
    }

    /// Records the length of an array, which the caller gave as an `N`.
    pub fn length<N: Number>(self, length: usize) -> Self {
        self.numbers(N::try_from(length).ok().as_slice())
    }

    pub fn integers(mut self, integers: impl IntoIterator<Item = Integer>) -> Self {
        self.arguments.integers.extend(integers);
        self
    }

    pub fn part(mut self, old: &Type) -> Self {
        self.arguments.types.push(match &old.recipe {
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
        while let Some(part) = self.arguments.types.pop() {
            if let Part::Derived(_, recipe) = part
                && let Some(mut recipe) = Arc::into_inner(recipe)
            {
                self.arguments.types.append(&mut recipe.arguments.types);
            }
        }
    }
}

impl Type {
    pub(super) fn combiner(&self) -> Combiner {
        self.recipe.as_ref().map_or(Combiner::Named, |recipe| recipe.combiner)
    }

    fn envelope(&self) -> Envelope {
        self.recipe.as_ref().map_or([0; 4], |recipe| {
            let Contents { integers, addresses, large_counts, types } = &recipe.arguments;
            [integers.len(), addresses.len(), large_counts.len(), types.len()]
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

    /// `MPI_Type_get_contents_c`, given the room in the caller's arrays. Each older type that is not
    /// predefined comes back as a new committed object, which the caller frees.
    pub fn get_contents(&self, room: Envelope) -> Result<Contents> {
        let Some(recipe) = &self.recipe else {
            return fail!(Type, "a named datatype has no contents");
        };
        let lists = ["integers", "addresses", "large counts", "datatypes"];
        for ((needed, room), list) in self.envelope().into_iter().zip(room).zip(lists) {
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
        let arguments = &recipe.arguments;
        Ok(Contents {
            integers: arguments.integers.clone(),
            addresses: arguments.addresses.clone(),
            large_counts: arguments.large_counts.clone(),
            types: arguments.types.iter().map(handle).collect(),
        })
    }
}
