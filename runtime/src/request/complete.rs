//! The waits, the tests and `MPI_Request_get_status`, for one, any, some and all.

use pml::{Engine, Pml};

use super::poll::{Completion, Poll, Then, is_settled, poll, take_simple};
use super::{Requests, Statuses};
use crate::{Class, Code, Error, Instance, Result, Status};

/// `MPI_Wait`, on an array of one.
#[inline]
pub fn wait(request: &mut impl Requests) -> Result<Status> {
    let found =
        Instance::get()?.pml().wait_until(|engine| find_one(engine, request, Then::Consume));
    found?.map_or(Ok(Status::INACTIVE), |completion| completion.finish(Then::Consume))
}

/// `MPI_Test`, on an array of one.
#[inline]
pub fn test(request: &mut impl Requests) -> Result<Option<Status>> {
    try_one(request, Then::Consume)
}

/// `MPI_Request_get_status`, on an array of one.
pub fn get_status(request: &mut impl Requests) -> Result<Option<Status>> {
    try_one(request, Then::Keep)
}

/// `MPI_Waitany`. There is no index if no request is active.
pub fn waitany(requests: &mut impl Requests) -> Result<(Option<usize>, Status)> {
    let found =
        Instance::get()?.pml().wait_until(|engine| find_any(engine, requests, Then::Consume));
    finish_any(found?, Then::Consume)
}

/// `MPI_Testany`.
pub fn testany(requests: &mut impl Requests) -> Result<Option<(Option<usize>, Status)>> {
    try_any(requests, Then::Consume)
}

/// `MPI_Request_get_status_any`.
pub fn get_status_any(requests: &mut impl Requests) -> Result<Option<(Option<usize>, Status)>> {
    try_any(requests, Then::Keep)
}

/// `MPI_Waitall`. It waits for every request even when one fails.
#[inline]
pub fn waitall(requests: &mut impl Requests, statuses: &mut impl Statuses) -> Result<()> {
    let mut harvest = Harvest::new(statuses, Then::Consume);
    Instance::get()?.pml().wait_until(|engine| harvest.all(engine, requests));
    harvest.finish()
}

/// `MPI_Testall`. With `MPI_ERR_IN_STATUS`, all have completed.
pub fn testall(requests: &mut impl Requests, statuses: &mut impl Statuses) -> Result<bool> {
    try_all(requests, statuses, Then::Consume)
}

/// `MPI_Request_get_status_all`.
pub fn get_status_all(requests: &mut impl Requests, statuses: &mut impl Statuses) -> Result<bool> {
    try_all(requests, statuses, Then::Keep)
}

/// `MPI_Waitsome`. There is no count if no request is active. The outputs are valid with
/// `MPI_ERR_IN_STATUS` too.
pub fn waitsome(
    requests: &mut impl Requests,
    count: &mut Option<usize>,
    indices: &mut [i32],
    statuses: &mut impl Statuses,
) -> Result<()> {
    let mut harvest = Harvest::new(statuses, Then::Consume);
    *count = drained_for(requests)?.wait_until(|engine| harvest.some(engine, requests, indices));
    harvest.finish()
}

/// `MPI_Testsome`.
pub fn testsome(
    requests: &mut impl Requests,
    count: &mut Option<usize>,
    indices: &mut [i32],
    statuses: &mut impl Statuses,
) -> Result<()> {
    try_some(requests, count, indices, Harvest::new(statuses, Then::Consume))
}

/// `MPI_Request_get_status_some`.
pub fn get_status_some(
    requests: &mut impl Requests,
    count: &mut Option<usize>,
    indices: &mut [i32],
    statuses: &mut impl Statuses,
) -> Result<()> {
    try_some(requests, count, indices, Harvest::new(statuses, Then::Keep))
}

/// `None` while it is pending; no completion if it is inactive.
#[inline]
fn find_one(
    engine: &mut Engine,
    request: &mut impl Requests,
    then: Then,
) -> Option<Result<Option<Completion>>> {
    match poll(engine, request, 0, then) {
        Ok(Poll::Pending) => None,
        Ok(Poll::Inactive) => Some(Ok(None)),
        Ok(Poll::Complete(completion)) => Some(Ok(Some(completion))),
        Err(error) => Some(Err(error)),
    }
}

#[inline]
fn try_one(request: &mut impl Requests, then: Then) -> Result<Option<Status>> {
    let found = Instance::get()?.pml().test(|engine| find_one(engine, request, then));
    found.map(|found| found?.map_or(Ok(Status::INACTIVE), |done| done.finish(then))).transpose()
}

/// The first request to have completed, with its index; `None` if none is active.
type First = Option<(usize, Completion)>;

fn find_any(
    engine: &mut Engine,
    requests: &mut impl Requests,
    then: Then,
) -> Option<Result<First>> {
    let mut pending = false;
    for index in 0..requests.count() {
        match poll(engine, requests, index, then) {
            Ok(Poll::Inactive) => {}
            Ok(Poll::Pending) => pending = true,
            Ok(Poll::Complete(completion)) => return Some(Ok(Some((index, completion)))),
            Err(error) => return Some(Err(in_entry(error, index))),
        }
    }
    (!pending).then_some(Ok(None))
}

fn finish_any(first: First, then: Then) -> Result<(Option<usize>, Status)> {
    let Some((index, completion)) = first else { return Ok((None, Status::INACTIVE)) };
    let status =
        completion.finish(then).map_err(|error| in_entry(error, index).with_index(index))?;
    Ok((Some(index), status))
}

fn try_any(requests: &mut impl Requests, then: Then) -> Result<Option<(Option<usize>, Status)>> {
    let found = Instance::get()?.pml().test(|engine| find_any(engine, requests, then));
    found.map(|first| finish_any(first?, then)).transpose()
}

fn try_all(requests: &mut impl Requests, statuses: &mut impl Statuses, then: Then) -> Result<bool> {
    let mut harvest = Harvest::new(statuses, then);
    let mut settled = 0;
    let all = Instance::get()?.pml().test(|engine| {
        while settled < requests.count() {
            match is_settled(engine, requests.get(settled)) {
                Ok(true) => settled += 1,
                Ok(false) => return None,
                Err(error) => return Some(Err(in_entry(error, settled))),
            }
        }
        harvest.all(engine, requests).map(Ok)
    });
    let Some(all) = all else { return Ok(false) };
    all.and_then(|()| harvest.finish()).map(|()| true)
}

fn try_some(
    requests: &mut impl Requests,
    count: &mut Option<usize>,
    indices: &mut [i32],
    mut harvest: Harvest<impl Statuses>,
) -> Result<()> {
    let found = drained_for(requests)?.test(|engine| harvest.some(engine, requests, indices));
    *count = found.unwrap_or(Some(0));
    harvest.finish()
}

/// Takes in what has arrived before a search for some of `requests`. Otherwise one that is complete
/// would starve the rest, and each search of the whole array would find a single message.
fn drained_for(requests: &impl Requests) -> Result<&'static Pml> {
    /// A short array may have other frames ahead of its own.
    const LEAST_STEPS: usize = 1024;
    let pml = Instance::get()?.pml();
    pml.lock().drain(requests.count().max(LEAST_STEPS));
    Ok(pml)
}

fn in_entry(error: Error, index: usize) -> Error {
    error.within(format_args!("request {index}"))
}

/// Fills an array of statuses from the front.
struct Harvest<'a, S> {
    statuses: &'a mut S,
    then: Then,
    filled: usize,
    /// Completions to finish outside the lock, with the indices of their status and request.
    deferred: Vec<(usize, usize, Completion)>,
    /// An entry that is not a request ends the call.
    invalid: Option<Error>,
}

impl<'a, S: Statuses> Harvest<'a, S> {
    #[inline]
    fn new(statuses: &'a mut S, then: Then) -> Self {
        Self { statuses, then, filled: 0, deferred: Vec::new(), invalid: None }
    }

    /// Takes requests in order, from where it last stopped. `None` while one is pending.
    #[inline]
    fn all(&mut self, engine: &mut Engine, requests: &mut impl Requests) -> Option<()> {
        while self.filled < requests.count() {
            let index = self.filled;
            if self.then == Then::Consume
                && let Some(status) = take_simple(engine, requests, index)
            {
                self.push_status(status);
                continue;
            }
            match poll(engine, requests, index, self.then) {
                Ok(Poll::Pending) => return None,
                Ok(Poll::Inactive) => self.push_status(Status::INACTIVE),
                Ok(Poll::Complete(completion)) => self.push(index, completion),
                Err(error) => {
                    self.invalid = Some(in_entry(error, index));
                    break;
                }
            }
        }
        Some(())
    }

    /// Takes all that have completed and counts them. `None` if there is only waiting to do.
    fn some(
        &mut self,
        engine: &mut Engine,
        requests: &mut impl Requests,
        indices: &mut [i32],
    ) -> Option<Option<usize>> {
        let mut pending = false;
        for index in 0..requests.count() {
            match poll(engine, requests, index, self.then) {
                Ok(Poll::Inactive) => {}
                Ok(Poll::Pending) => pending = true,
                Ok(Poll::Complete(completion)) => {
                    indices[self.filled] = index as i32;
                    self.push(index, completion);
                }
                Err(error) => {
                    self.invalid = Some(in_entry(error, index));
                    return Some(Some(self.filled));
                }
            }
        }
        if self.filled > 0 { Some(Some(self.filled)) } else { (!pending).then_some(None) }
    }

    #[inline]
    fn push(&mut self, index: usize, completion: Completion) {
        match completion.simple() {
            Some(status) => self.push_status(status),
            None => {
                self.deferred.push((self.filled, index, completion));
                self.filled += 1;
            }
        }
    }

    #[inline]
    fn push_status(&mut self, status: Status) {
        self.statuses.set(self.filled, status);
        self.filled += 1;
    }

    /// Finishes what was deferred. The error fields are written only if something failed.
    #[inline]
    fn finish(self) -> Result<()> {
        let mut first_failure = None;
        for (slot, index, completion) in self.deferred {
            match completion.finish(self.then) {
                Ok(status) => self.statuses.set(slot, status),
                Err(error) => {
                    if first_failure.is_none() {
                        (0..self.filled)
                            .for_each(|slot| self.statuses.set_error(slot, Code::Success));
                    }
                    self.statuses.set(slot, error.status().unwrap_or(Status::EMPTY));
                    self.statuses.set_error(slot, error.code());
                    first_failure.get_or_insert_with(|| in_entry(error, index));
                }
            }
        }
        let failure = first_failure.map(|error| error.reclassed(Class::InStatus));
        self.invalid.or(failure).map_or(Ok(()), Err)
    }
}
