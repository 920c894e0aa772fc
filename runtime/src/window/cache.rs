//! What a program keeps on a window: its name, hints and attributes.

use super::{Flavor, Win};
use crate::{Attribute, Hints, Id, Info, Keyval, Object, Result, Stored, Value, lock, memory};

pub(super) const NONCONTIGUOUS: &str = "alloc_shared_noncontig";

const ORDERINGS: &str = "rar,raw,war,waw";

/// A key, its default, and whether a value makes sense.
type Hint = (&'static str, Option<&'static str>, fn(&str) -> bool);

/// Those that are promises by the program are kept, though no path needs them.
const HINTS: [Hint; 9] = [
    ("no_locks", Some("false"), is_boolean),
    ("accumulate_ordering", Some(ORDERINGS), is_ordering),
    ("accumulate_ops", Some("same_op_no_op"), |value| matches!(value, "same_op" | "same_op_no_op")),
    ("mpi_accumulate_granularity", Some("0"), |value| value.parse::<u64>().is_ok()),
    ("same_size", Some("false"), is_boolean),
    ("same_disp_unit", Some("false"), is_boolean),
    (NONCONTIGUOUS, Some("false"), is_boolean),
    ("mpi_minimum_memory_alignment", None, |value| value.parse().is_ok_and(usize::is_power_of_two)),
    (memory::ASSERTED_KINDS, None, memory::are_host_memory),
];

fn is_boolean(value: &str) -> bool {
    matches!(value, "true" | "false")
}

fn is_ordering(value: &str) -> bool {
    value == "none"
        || value.split(',').all(|word| ORDERINGS.split(',').any(|known| known == word.trim()))
}

impl Win {
    /// `MPI_Win_get_name`.
    pub fn get_name(&self) -> Result<String> {
        Ok(self.name.get())
    }

    /// `MPI_Win_set_name`.
    pub fn set_name(&self, name: &str) -> Result<()> {
        self.name.set(name);
        Ok(())
    }

    /// `MPI_Win_get_info`.
    pub fn get_info(&self) -> Result<Id<Info>> {
        let (mut hints, given) = (Hints::default(), lock(&self.hints));
        for (key, default, _) in HINTS {
            let applies = key != NONCONTIGUOUS || self.flavor == Flavor::Shared;
            if let Some(value) = given.get(key).or(default).filter(|_| applies) {
                hints.set(key, value);
            }
        }
        memory::report_kinds(&mut hints, self.session.as_deref());
        Ok(Info::from_hints(hints))
    }

    /// `MPI_Win_set_info`. Hints that mean nothing here are dropped.
    pub fn set_info(&self, info: Option<&Info>) -> Result<()> {
        let given = Hints::of(info);
        for (key, _, makes_sense) in HINTS {
            if let Some(value) = given.get(key).map(str::trim).filter(|value| makes_sense(value)) {
                lock(&self.hints).set(key, value);
            }
        }
        Ok(())
    }

    /// `MPI_Win_set_attr`.
    pub fn set_attr(&self, key: &Keyval, value: Value) -> Result<()> {
        self.attributes.set(self.id.get(), key, value)
    }

    /// `MPI_Win_delete_attr`.
    pub fn delete_attr(&self, key: &Keyval) -> Result<()> {
        self.attributes.delete(self.id.get(), key)
    }

    /// `MPI_Win_get_attr`.
    pub fn get_attr(&self, key: &Keyval) -> Result<Option<Attribute>> {
        let base = self.window.part(self.window.rank()).base.expose_provenance();
        Ok(Some(match key.id() {
            id if id == Keyval::WIN_BASE => Attribute::Stored(Stored::new(Value::Address(base))),
            id if id == Keyval::WIN_SIZE => Attribute::Stored(self.size.clone()),
            id if id == Keyval::WIN_DISP_UNIT => Attribute::Stored(self.unit.clone()),
            id if id == Keyval::WIN_CREATE_FLAVOR => Attribute::Flavor(self.flavor),
            id if id == Keyval::WIN_MODEL => Attribute::UnifiedModel,
            _ => return Ok(self.attributes.get(key)?.map(Attribute::Stored)),
        }))
    }
}
