//! Forcing algorithms by name.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::{
    ALLGATHER, ALLREDUCE, ALLTOALL, BARRIER, BCAST, GATHER, REDUCE, REDUCE_SCATTER, SCAN, SCATTER,
    Table,
};

/// A table seen without its type of algorithm.
struct Choice {
    collective: &'static str,
    names: Vec<&'static str>,
    forced: &'static AtomicU8,
}

fn choices() -> [Choice; 10] {
    fn of<A: Copy>(table: &Table<A>) -> Choice {
        let shared = table.forms_in_memory().map(|(name, _)| name);
        let names = table.algorithms.iter().map(|&(name, _)| name).chain(shared).collect();
        Choice { collective: table.collective, names, forced: table.forced }
    }
    [
        of(&BARRIER),
        of(&BCAST),
        of(&GATHER),
        of(&SCATTER),
        of(&ALLGATHER),
        of(&ALLTOALL),
        of(&REDUCE),
        of(&ALLREDUCE),
        of(&REDUCE_SCATTER),
        of(&SCAN),
    ]
}

/// The names of the algorithms of each collective, as [`force`] takes them.
pub fn algorithms() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    choices().into_iter().map(|choice| (choice.collective, choice.names))
}

/// An entry that [`force`] does not understand.
#[derive(Debug, thiserror::Error)]
#[error("{entry:?} names no {missing}; the choices are {choices}")]
pub struct UnknownAlgorithm {
    entry: String,
    missing: &'static str,
    choices: String,
}

/// Overrides the table for this process with a list such as `allreduce=ring,bcast=flat`, in place
/// of any earlier list.
///
/// All ranks must be given the same list. After an error nothing has changed.
pub fn force(list: &str) -> Result<(), UnknownAlgorithm> {
    let choices = choices();
    let collectives = choices.each_ref().map(|choice| choice.collective);
    let mut forced = collectives.map(|_| u8::MAX);
    for entry in list.split(',').filter(|entry| !entry.trim().is_empty()) {
        let find = |names: &[&str], name: &str, missing| {
            let unknown =
                || UnknownAlgorithm { entry: entry.to_owned(), missing, choices: names.join(", ") };
            names.iter().position(|&known| known == name.trim()).ok_or_else(unknown)
        };
        let (collective, algorithm) = entry.split_once('=').unwrap_or((entry, ""));
        let index = find(&collectives, collective, "collective")?;
        forced[index] = find(&choices[index].names, algorithm, "algorithm")? as u8;
    }
    choices.iter().zip(forced).for_each(|(choice, index)| choice.forced.store(index, Relaxed));
    Ok(())
}
