//! Finds a communicator by its context.
//!
//! A plain request does not hold its communicator, as counting would slow every message. When one
//! fails, its context leads here. So a freed communicator stays while a request names it.
//!
//! The registry may be locked under the engine lock, never the other way round.

use std::sync::{LazyLock, Mutex};

use pml::{Context, Pml};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Comm, Held, Id, Object, Session, lock};

/// Each freed communicator pays for looking at this many requests.
const REQUESTS_PER_FREE: usize = 64;

#[derive(Default)]
struct Registry {
    comms: FxHashMap<Context, Held<Comm>>,
    freed: Vec<Context>,
    /// The length of `freed` at which a sweep is worth its cost.
    sweep_at: usize,
}

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

pub(super) fn enter(comm: Held<Comm>) -> Held<Comm> {
    crate::dynamic::ties::note_created(&comm.channel);
    lock(&REGISTRY).comms.insert(comm.channel.context(), comm.clone());
    comm
}

pub(crate) fn find(context: Context) -> Option<Held<Comm>> {
    lock(&REGISTRY).comms.get(&context).cloned()
}

/// Tries `look` on the communicators, with the registry locked. That of `likely` comes first.
pub(crate) fn find_map<T>(likely: Context, look: impl Fn(&Comm) -> Option<T>) -> Option<T> {
    let comms = &lock(&REGISTRY).comms;
    comms.get(&likely).into_iter().chain(comms.values()).find_map(|comm| look(comm))
}

/// All that `look` finds in the communicators, with the registry locked.
pub(crate) fn filter_map<T>(look: impl Fn(&Comm) -> Option<T>) -> Vec<T> {
    lock(&REGISTRY).comms.values().filter_map(|comm| look(comm)).collect()
}

/// Forgets a communicator once no request names it.
pub(super) fn retire(pml: &Pml, context: Context) {
    let engine = pml.lock();
    let Registry { comms, freed, sweep_at } = &mut *lock(&REGISTRY);
    freed.push(context);
    if freed.len() < *sweep_at {
        return;
    }
    let in_use: FxHashSet<_> = engine.contexts_in_use().collect();
    for unused in freed.extract_if(.., |context| !in_use.contains(context)) {
        comms.remove(&unused);
    }
    *sweep_at = 2 * freed.len() + engine.request_slots() / REQUESTS_PER_FREE;
}

/// The communicators of a session, or of the world model.
pub(crate) fn of_session(session: Option<Id<Session>>) -> Vec<Held<Comm>> {
    let belongs = |comm: &&Held<Comm>| comm.session.as_ref().map(|own| own.id()) == session;
    lock(&REGISTRY).comms.values().filter(belongs).cloned().collect()
}

/// Ends the communicators of a session, or of the world model: their handles become invalid.
pub(crate) fn close_session(session: Option<Id<Session>>) {
    for comm in of_session(session) {
        lock(&REGISTRY).comms.remove(&comm.channel.context());
        Comm::table().withdraw(comm);
    }
}
