//! Requests that are more than one of the message layer's.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use pml::RequestId;

use super::{RICH, Request};
use crate::dynamic::ties::Lease;
use crate::errhandler::{Handled, Raises};
use crate::object::object;
use crate::{Comm, Error, Id, Instance, Object, Result, Status, fail, session};

/// What a rich request does. It is active while it has a request of the message layer, and
/// complete when that is. Every method runs on the program's thread with no lock held.
pub trait Operation: Any + Send + Sync {
    /// Whether the request outlives its completion, to be started again.
    fn is_persistent(&self) -> bool {
        false
    }

    /// Starts one round of a persistent operation.
    fn start(&self) -> Result<RequestId> {
        fail!(Request, "the request is not persistent")
    }

    /// What the program learns of a completed round. `MPI_Request_get_status` may ask many times.
    fn report(&self, outcome: Result<Status>) -> Result<Status> {
        outcome
    }

    /// Tries to cancel the active round. Another thread may be waiting for it, so what `active`
    /// gives holds only under the engine's lock.
    fn cancel(&self, active: &dyn Fn() -> Option<RequestId>) -> Result<()> {
        let mut engine = Instance::get()?.pml().lock();
        active().into_iter().for_each(|round| engine.cancel(round));
        Ok(())
    }

    /// The program has lost its handle, by completing or freeing the request.
    fn free(&self) -> Result<()> {
        Ok(())
    }
}

const INACTIVE: u32 = u32::MAX;

pub(crate) struct Rich {
    id: Id<Rich>,
    /// Whose error handler hears of failures.
    origin: Option<Arc<dyn Raises>>,
    /// Only a cancel may use the request beside another thread, and the engine's lock orders that.
    active: AtomicU32,
    operation: Box<dyn Operation>,
}

object!(Rich, Request, "request", reserved: 0);

impl Request {
    /// A request for any operation, whose errors go to the handler of `origin`.
    pub fn rich<T: Handled>(
        origin: Option<&T>,
        operation: impl Operation,
        active: Option<RequestId>,
    ) -> Self {
        let rich = Rich::create(|id| Rich {
            id,
            origin: origin.map(|origin| Arc::new(origin.hold()) as _),
            active: AtomicU32::new(active.map_or(INACTIVE, RequestId::bits)),
            operation: Box::new(operation),
        });
        Self(rich.into_handle().get() << 1 | RICH)
    }

    /// An inactive persistent request, each round of which `start` starts.
    pub fn persistent(
        comm: &Comm,
        start: impl Fn(&Comm) -> Result<RequestId> + Send + Sync + 'static,
    ) -> Self {
        Self::rich(Some(comm), Persistent { comm: Lease::of(comm), start }, None)
    }
}

struct Persistent<F> {
    comm: Lease,
    start: F,
}

impl<F: Fn(&Comm) -> Result<RequestId> + Send + Sync + 'static> Operation for Persistent<F> {
    fn is_persistent(&self) -> bool {
        true
    }

    fn start(&self) -> Result<RequestId> {
        (self.start)(&self.comm)
    }
}

impl Rich {
    #[inline]
    pub fn active(&self) -> Option<RequestId> {
        let bits = self.active.load(Ordering::Relaxed);
        (bits != INACTIVE).then(|| RequestId::from_bits(bits))
    }

    /// Its operation, if that is a `T`.
    pub fn operation<T: Operation>(&self) -> Option<&T> {
        (&*self.operation as &dyn Any).downcast_ref()
    }

    /// Sends an error to this request's handler.
    pub fn blame(&self, error: Error) -> Error {
        error.with_origin(self.origin.clone())
    }

    pub(super) fn is_persistent(&self) -> bool {
        self.operation.is_persistent()
    }

    pub(super) fn deactivate(&self) {
        self.active.store(INACTIVE, Ordering::Relaxed);
    }

    pub(super) fn start(&self) -> Result<()> {
        let started = match self.active() {
            Some(_) if self.is_persistent() => fail!(Request, "the request is already active"),
            _ => self.operation.start(),
        };
        self.active.store(started.map_err(|error| self.blame(error))?.bits(), Ordering::Relaxed);
        Ok(())
    }

    pub(super) fn cancel(&self) -> Result<()> {
        // A thread that waits for the request frees it as soon as the cancel has taken effect.
        let this = self.hold();
        if this.active().is_none() {
            return Ok(());
        }
        this.operation.cancel(&|| this.active()).map_err(|error| this.blame(error))
    }

    pub(super) fn report(&self, outcome: Result<Status>) -> Result<Status> {
        self.operation.report(outcome).map_err(|error| self.blame(error))
    }

    pub(super) fn free(&self) -> Result<()> {
        self.check_freeable()?;
        if let Some(active) = self.active() {
            session::abandon(&mut Instance::get()?.pml().lock(), active);
            self.deactivate();
        }
        let outcome = self.operation.free().map_err(|error| self.blame(error));
        self.release_handle().and(outcome)
    }
}
