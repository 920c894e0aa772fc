//! Generalised requests: operations that the program carries out itself.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pml::RequestId;

use crate::request::{Operation, Rich};
use crate::{Comm, Held, Instance, Object, Request, Result, Status, fail, lock};

static PENDING: AtomicUsize = AtomicUsize::new(0);

/// Fills in the status of a completed request.
pub type Query = Box<dyn Fn(&mut Status) -> Result<()> + Send + Sync>;

/// What the program does for its request.
pub struct Callbacks {
    /// Runs for each call that reports the request complete.
    pub query: Query,
    /// Runs once, when the request is both complete and out of the program's hands.
    pub free: Box<dyn Fn() -> Result<()> + Send + Sync>,
    /// Runs for `MPI_Cancel`, and is told whether the request is complete.
    pub cancel: Box<dyn Fn(bool) -> Result<()> + Send + Sync>,
}

struct Generalised {
    callbacks: Callbacks,
    id: RequestId,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Until it completes, the request holds itself: `complete` may come after a free.
    running: Option<Held<Rich>>,
    freed: bool,
}

impl Operation for Generalised {
    fn report(&self, _: Result<Status>) -> Result<Status> {
        let mut status = Status::EMPTY;
        (self.callbacks.query)(&mut status).map_err(|error| error.with_status(status))?;
        Ok(status)
    }

    fn cancel(&self, _: &dyn Fn() -> Option<RequestId>) -> Result<()> {
        let complete = lock(&self.state).running.is_none();
        (self.callbacks.cancel)(complete)
    }

    fn free(&self) -> Result<()> {
        let complete = {
            let mut state = lock(&self.state);
            state.freed = true;
            state.running.is_none()
        };
        if complete { (self.callbacks.free)() } else { Ok(()) }
    }
}

/// `MPI_Grequest_start`.
pub fn start(callbacks: Callbacks) -> Result<Request> {
    let instance = Instance::get()?;
    let id = instance.pml().lock().start_manual(instance.unowned_context());
    let operation = Generalised { callbacks, id, state: Mutex::default() };
    let request = Request::rich(None::<&Comm>, operation, Some(id));
    let (rich, operation) = find(request)?;
    lock(&operation.state).running = Some(rich.hold());
    PENDING.fetch_add(1, Relaxed);
    Ok(request)
}

/// `MPI_Grequest_complete`.
pub fn complete(request: Request) -> Result<()> {
    let pml = Instance::get()?.pml();
    let (_, operation) = find(request)?;
    let State { running: Some(_held), freed } = std::mem::take(&mut *lock(&operation.state)) else {
        return fail!(Request, "the generalised request is already complete");
    };
    PENDING.fetch_sub(1, Relaxed);
    pml.lock().complete(operation.id, pml::Status::default());
    if freed { (operation.callbacks.free)() } else { Ok(()) }
}

/// Whether one has been started and not completed.
pub(crate) fn any_pending() -> bool {
    PENDING.load(Relaxed) > 0
}

fn find(request: Request) -> Result<(&'static Rich, &'static Generalised)> {
    match request.as_rich()?.and_then(|rich| Some((rich, rich.operation()?))) {
        Some(found) => Ok(found),
        None => fail!(Request, "the request is not a generalised request"),
    }
}
