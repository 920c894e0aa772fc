//! Predefined types that are found by their properties, not by name.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use datatype::{Datatype, Predefined, TypeClass};

use super::recipe::Recipe;
use super::{Combiner, Integer, Type};
use crate::{Held, Id, Result, fail, lock};

/// A class with a decimal precision and an exponent range. `None` is `MPI_UNDEFINED`.
type Selection = (TypeClass, Option<i32>, Option<i32>);

/// Asking twice gives one handle, which is never freed.
static SELECTED: LazyLock<Mutex<HashMap<Selection, Held<Type>>>> = LazyLock::new(Mutex::default);

fn select(selection: Selection) -> Result<Id<Type>> {
    let (class, precision, range) = selection;
    if precision.is_none() && range.is_none() {
        return fail!(Arg, "neither a precision nor a range is given");
    }
    let [digits, exponent] = [precision, range].map(|least| least.unwrap_or(0).max(0) as u32);
    let Some(kind) = Predefined::select_kind(class, digits, exponent) else {
        return fail!(
            Arg,
            "no kind of {class:?} has a precision of {digits} and a range of {exponent}"
        );
    };
    let create = || {
        let [precision, range] =
            [precision, range].map(|n| n.map_or(Integer::Undefined, Integer::Plain));
        let recipe = match class {
            TypeClass::Integer => Recipe::new(Combiner::F90Integer).integers([range]),
            TypeClass::Real => Recipe::new(Combiner::F90Real).integers([precision, range]),
            TypeClass::Complex => Recipe::new(Combiner::F90Complex).integers([precision, range]),
        };
        Type::derived(Datatype::predefined(kind).clone(), Arc::new(recipe), true)
    };
    Ok(lock(&SELECTED).entry(selection).or_insert_with(create).id)
}

impl Type {
    /// `MPI_Type_create_f90_integer`.
    pub fn f90_integer(range: Option<i32>) -> Result<Id<Self>> {
        select((TypeClass::Integer, None, range))
    }

    /// `MPI_Type_create_f90_real`.
    pub fn f90_real(precision: Option<i32>, range: Option<i32>) -> Result<Id<Self>> {
        select((TypeClass::Real, precision, range))
    }

    /// `MPI_Type_create_f90_complex`.
    pub fn f90_complex(precision: Option<i32>, range: Option<i32>) -> Result<Id<Self>> {
        select((TypeClass::Complex, precision, range))
    }

    /// `MPI_Type_match_size`.
    pub fn match_size(class: TypeClass, size: i32) -> Result<Id<Self>> {
        match usize::try_from(size).ok().and_then(|size| Predefined::match_size(class, size)) {
            Some(named) => Ok(Self::id_of(named)),
            None => fail!(Arg, "no kind of {class:?} has a size of {size} bytes"),
        }
    }

    /// `MPI_Type_get_value_index`: the named pair, if there is one.
    pub fn get_value_index(&self, index: &Self) -> Result<Option<Id<Self>>> {
        let named = |ty: &Self| Predefined::ALL.get(ty.id.get() as usize).copied();
        let members = named(self).zip(named(index));
        Ok(members
            .and_then(|(value, index)| Predefined::value_index(value, index))
            .map(Self::id_of))
    }
}
