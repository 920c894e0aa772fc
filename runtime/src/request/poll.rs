//! Completing one request, in two steps: what is done under the engine lock, and what after.

use pml::{Engine, RequestId};

use super::{Request, Requests, Rich};
use crate::{Error, Result, Status, comm};

/// What becomes of a completed request.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    /// It is freed, or becomes inactive, as in the waits and tests.
    Consume,
    /// It stays as it is, as in `MPI_Request_get_status`.
    Keep,
}

/// What the engine says of a request.
pub(super) enum Poll {
    /// Null, or persistent and not started.
    Inactive,
    Pending,
    Complete(Completion),
}

/// A completed request, which may have user code left to run.
pub(super) struct Completion {
    outcome: Result<Status>,
    rich: Option<&'static Rich>,
}

impl Completion {
    /// The status, if that is all there is to it.
    #[inline]
    pub fn simple(&self) -> Option<Status> {
        self.outcome.as_ref().ok().filter(|_| self.rich.is_none()).copied()
    }

    /// Does the rest. No lock may be held.
    #[inline]
    pub fn finish(self, then: Then) -> Result<Status> {
        let Some(rich) = self.rich else { return self.outcome };
        let outcome = rich.report(self.outcome);
        if then == Then::Keep || rich.is_persistent() {
            return outcome;
        }
        let freed = rich.free();
        let status = outcome?;
        freed.map(|()| status).map_err(|error| error.with_status(status))
    }
}

/// The common case of [`poll`]: consumes an entry that is plain and has ended well.
#[inline(always)]
pub(super) fn take_simple(
    engine: &mut Engine,
    requests: &mut impl Requests,
    index: usize,
) -> Option<Status> {
    let id = requests.get(index)?.plain()?;
    let status = Status::from(&engine.take_success(id)?);
    requests.clear(index);
    Some(status)
}

/// Looks at one entry. An error means that it is not a request.
#[inline(always)]
pub(super) fn poll(
    engine: &mut Engine,
    requests: &mut impl Requests,
    index: usize,
    then: Then,
) -> Result<Poll> {
    let Some(request) = requests.get(index) else { return Ok(Poll::Inactive) };
    let Some(id) = request.active(engine)? else { return Ok(Poll::Inactive) };
    let outcome = match engine.status(id) {
        None => return Ok(Poll::Pending),
        Some(status) if status.error.is_none() => Ok(Status::from(status)),
        Some(status) => Err(failure(engine, id, status)),
    };
    let rich = if request.plain().is_some() { None } else { request.as_rich()? };
    if then == Then::Consume {
        engine.take(id);
        if let Some(rich) = rich {
            rich.deactivate();
        }
        if !rich.is_some_and(Rich::is_persistent) {
            requests.clear(index);
        }
    }
    Ok(Poll::Complete(Completion { outcome, rich }))
}

/// Whether an entry would let a wait return.
#[inline]
pub(super) fn is_settled(engine: &Engine, request: Option<Request>) -> Result<bool> {
    let Some(request) = request else { return Ok(true) };
    Ok(request.active(engine)?.is_none_or(|id| engine.is_done(id)))
}

#[cold]
fn failure(engine: &Engine, id: RequestId, status: &pml::Status) -> Error {
    let error = Status::of(status.clone()).expect_err("the status has an error");
    match engine.context_of(id).and_then(comm::registry::find) {
        Some(comm) => error.on(&*comm),
        None => error,
    }
}
