//! Who listens for which events, and how they are told.
//!
//! One application thread at a time empties the engine's log and runs callbacks, with no lock held.
//! So callbacks see events in order, and need meet no requirement of safety.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use pml::{Event, Events, Observer, Topic};

use super::event::EventType;
use super::{Handle, STATE, State, fresh_handle, source, state};
use crate::{Comm, Hints, Instance, Result, fail, lock};

/// What a callback can stand, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Nothing special.
    None,
    /// It calls few MPI functions.
    MpiRestricted,
    /// It is also thread-safe.
    ThreadSafe,
    /// It may also interrupt anything.
    AsyncSignalSafe,
}

/// A callback for events.
#[derive(Clone)]
pub struct Listener {
    /// It takes the instance and the registration.
    pub call: Arc<dyn Fn(Handle, Handle) + Send + Sync>,
    /// The tool's pointer, which the handler of dropped events gets too.
    pub user_data: usize,
}

/// Takes the number of dropped events, the registration, the source and the tool's pointer.
pub type DroppedHandler = Arc<dyn Fn(u64, Handle, i32, usize) + Send + Sync>;

/// Says that a registration's last callback has returned.
pub type FreeHandler = Box<dyn Fn() + Send + Sync>;

pub(super) struct Registration {
    topic: Topic,
    listeners: BTreeMap<Safety, Listener>,
    dropped: Option<DroppedHandler>,
    /// A running callback holds this too.
    farewell: Arc<Farewell>,
}

#[derive(Default)]
struct Farewell(OnceLock<FreeHandler>);

impl Drop for Farewell {
    fn drop(&mut self) {
        if let Some(handler) = self.0.get() {
            handler();
        }
    }
}

/// `MPI_T_event_handle_alloc`. `None` stands for a handle that names no communicator.
pub fn allocate(index: i32, comm: Option<&Comm>) -> Result<Handle> {
    let happening = EventType::at(index)?.happening;
    let Some(comm) = comm else { return fail!(ToolInvalid, "the event needs a communicator") };
    Ok(state()?.registrations.add(Registration {
        topic: (comm.channel().context(), happening),
        listeners: BTreeMap::new(),
        dropped: None,
        farewell: Arc::default(),
    }))
}

/// The hints in use for a registration or one of its callbacks. No hint has a meaning here.
pub fn hints(handle: Handle) -> Result<Hints> {
    state()?.registrations.get(handle).map(|_| Hints::default())
}

/// `MPI_T_event_register_callback`. `None` removes the callback of that level.
pub fn listen(handle: Handle, safety: Safety, listener: Option<Listener>) -> Result<()> {
    // What has happened so far is for those who were listening.
    deliver();
    let mut state = state()?;
    let listeners = &mut state.registrations.get(handle)?.listeners;
    match listener {
        Some(listener) => listeners.insert(safety, listener),
        None => listeners.remove(&safety),
    };
    state.update_topics();
    Ok(())
}

/// `MPI_T_event_set_dropped_handler`.
pub fn set_dropped_handler(handle: Handle, handler: Option<DroppedHandler>) -> Result<()> {
    state()?.registrations.get(handle)?.dropped = handler;
    Ok(())
}

/// `MPI_T_event_handle_free`. The events that wait are delivered first, unless a callback is
/// running.
pub fn free(handle: Handle, handler: Option<FreeHandler>) -> Result<()> {
    deliver();
    let mut state = state()?;
    let Registration { farewell, .. } = state.registrations.remove(handle)?;
    state.update_topics();
    drop(state);
    if let Some(handler) = handler {
        farewell.0.get_or_init(|| handler);
    }
    Ok(())
}

impl State {
    /// Has the engine log what has a callback, and nothing else.
    pub(super) fn update_topics(&self) {
        let heard = self.registrations.0.values().filter(|entry| !entry.listeners.is_empty());
        let topics = heard.map(|entry| entry.topic).collect();
        if let Some(instance) = Instance::started() {
            let observer = Observer { clock: source::engine_time, collect: deliver };
            instance.pml().lock().observe(topics, observer);
        }
    }
}

/// Runs callbacks until the log is empty, unless that is being done already.
pub(super) fn deliver() {
    let Some(instance) = Instance::started() else { return };
    let mut state = lock(&STATE);
    if std::mem::replace(&mut state.delivering, true) {
        return;
    }
    loop {
        // Under the mutex, so that no event falls between the last look and the end of the turn.
        let Events { kept, dropped } = instance.pml().lock().take_events();
        if kept.is_empty() {
            state.delivering = false;
            return;
        }
        drop(state);
        kept.into_iter().for_each(raise);
        for (topic, count) in dropped {
            tell(topic, |handle, listener, handler| {
                if let Some(handler) = handler {
                    handler(count, handle, source::ENGINE, listener.user_data);
                }
            });
        }
        state = lock(&STATE);
    }
}

fn raise(event: Event) {
    let instance = fresh_handle();
    lock(&STATE).instance = Some((instance, event));
    let topic = (event.envelope.context, event.happening);
    tell(topic, |handle, listener, _| (listener.call)(instance, handle));
    lock(&STATE).instance = None;
}

/// Calls `act`, unlocked, for each registration of a topic, with its least demanding callback.
/// Each is looked up afresh, since a callback may free any of them.
fn tell(topic: Topic, act: impl Fn(Handle, Listener, Option<DroppedHandler>)) {
    let next = |from: Handle| {
        lock(&STATE).registrations.0.range(from..).find_map(|(&handle, entry)| {
            let listener = entry.listeners.values().next().filter(|_| entry.topic == topic)?;
            Some((handle, listener.clone(), entry.dropped.clone(), entry.farewell.clone()))
        })
    };
    let mut from = 0;
    while let Some((handle, listener, dropped, _farewell)) = next(from) {
        act(handle, listener, dropped);
        from = handle + 1;
    }
}
