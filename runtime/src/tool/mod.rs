//! The tool information interface, `MPI_T_`.
//!
//! It has a lifetime of its own, which may start before MPI's and end after it. One mutex guards
//! all of its state. The engine may be locked under it, and no callback runs under it.

pub mod category;
pub mod control;
pub mod enumeration;
pub mod event;
pub mod performance;
pub mod registration;
pub mod source;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::{Result, ThreadLevel, fail, lock};

/// Names an object that a tool has made. No number is used twice, so a stale one is an error.
pub type Handle = usize;

/// Below this are the numbers that ABIs give to their null handles and to "all handles".
const FIRST_HANDLE: Handle = 0x100;

/// Whom a variable or an event is meant for.
#[derive(Clone, Copy)]
pub enum Verbosity {
    /// Application programmers.
    User,
    /// Those who tune the library.
    Tuner,
}

/// The kind of MPI object that a variable or an event is about.
#[derive(Clone, Copy)]
pub enum Binding {
    /// The whole process.
    Process,
    /// A communicator.
    Comm,
}

struct State {
    /// Initialisations that have not been finalised.
    users: usize,
    controls: Handles<control::Variable>,
    sessions: Handles<performance::Session>,
    registrations: Handles<registration::Registration>,
    /// Whether a thread is running event callbacks.
    delivering: bool,
    /// The event whose callback is running.
    instance: Option<(Handle, pml::Event)>,
}

static STATE: Mutex<State> = Mutex::new(State {
    users: 0,
    controls: Handles::new(),
    sessions: Handles::new(),
    registrations: Handles::new(),
    delivering: false,
    instance: None,
});

/// The state, while the interface is initialised.
fn state() -> Result<MutexGuard<'static, State>> {
    let state = lock(&STATE);
    if state.users == 0 {
        return fail!(ToolNotInitialized, "MPI_T_init_thread has not been called");
    }
    Ok(state)
}

/// `MPI_T_init_thread`. Every level is supported.
pub fn init_thread(required: ThreadLevel) -> Result<ThreadLevel> {
    lock(&STATE).users += 1;
    Ok(required)
}

/// `MPI_T_finalize`. The last one frees every handle.
pub fn finalize() -> Result<()> {
    registration::deliver();
    let mut state = state()?;
    state.users -= 1;
    if state.users == 0 {
        state.controls = Handles::new();
        state.sessions = Handles::new();
        state.registrations = Handles::new();
        state.update_topics();
    }
    Ok(())
}

fn fresh_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST_HANDLE);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Objects by handle, in the order of their making.
struct Handles<T>(BTreeMap<Handle, T>);

impl<T> Handles<T> {
    const fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn add(&mut self, object: T) -> Handle {
        let handle = fresh_handle();
        self.0.insert(handle, object);
        handle
    }

    fn get(&mut self, handle: Handle) -> Result<&mut T> {
        self.0.get_mut(&handle).map_or_else(|| invalid(handle), Ok)
    }

    fn remove(&mut self, handle: Handle) -> Result<T> {
        self.0.remove(&handle).map_or_else(|| invalid(handle), Ok)
    }
}

fn invalid<T>(handle: Handle) -> Result<T> {
    fail!(ToolInvalidHandle, "{handle:#x} is not a live handle of this kind")
}

/// The length of one of the interface's lists.
fn count<T>(list: &[T]) -> Result<usize> {
    state().map(|_| list.len())
}

/// An entry of one of the interface's lists.
fn entry<T>(list: &[T], index: i32) -> Result<&T> {
    let len = count(list)?;
    match usize::try_from(index).ok().and_then(|index| list.get(index)) {
        Some(entry) => Ok(entry),
        None => fail!(ToolInvalidIndex, "the index {index} is outside 0..{len}"),
    }
}

/// The index of the entry that `is_it` knows by `name`.
fn index_of<T>(list: &[T], name: &str, is_it: impl Fn(&T) -> bool) -> Result<usize> {
    count(list)?;
    let found = list.iter().position(is_it);
    found.map_or_else(|| fail!(ToolInvalidName, "nothing is called {name:?}"), Ok)
}
