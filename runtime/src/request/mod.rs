//! Requests: their kinds, and the calls that start, cancel, free and complete them.
//!
//! A plain request is the message layer's own, with nothing kept here. A rich one adds an
//! [`Operation`], for whatever can be restarted or has work to do when it completes.

mod complete;
mod poll;
mod rich;

use pml::{Engine, RequestId};

pub use complete::*;
pub use rich::Operation;
pub(crate) use rich::Rich;

use crate::{Code, Instance, Object, Result, Status, fail, session};

/// An `MPI_Request`. It is checked when used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request(u32);

/// The bit that marks a rich request. The rest is its id, or a plain one's.
const RICH: u32 = 1;

impl Request {
    /// Stands for a handle that names no request.
    pub const INVALID: Self = Self(u32::MAX);

    /// The request with this id.
    #[inline]
    pub const fn from_id(id: u32) -> Self {
        Self(id)
    }

    /// Its id, which is small.
    #[inline]
    pub const fn id(self) -> u32 {
        self.0
    }

    /// A request that has already completed.
    #[inline]
    pub fn done() -> Self {
        RequestId::DONE.into()
    }

    #[inline]
    fn plain(self) -> Option<RequestId> {
        (self.0 & RICH == 0).then(|| RequestId::from_bits(self.0 >> 1))
    }

    /// What is kept for a rich request; `None` for a plain one.
    pub(crate) fn as_rich(self) -> Result<Option<&'static Rich>> {
        (self.0 & RICH != 0).then(|| Rich::lookup(self.0 >> 1)).transpose()
    }

    /// The message layer's request, unless this one is inactive.
    #[inline(always)]
    fn active(self, engine: &Engine) -> Result<Option<RequestId>> {
        match self.plain() {
            Some(id) if engine.is_live(id) => Ok(Some(id)),
            Some(_) => Err(Rich::missing(self.0)),
            None => Ok(Rich::lookup(self.0 >> 1)?.active()),
        }
    }
}

impl From<RequestId> for Request {
    #[inline]
    fn from(id: RequestId) -> Self {
        Self(id.bits() << 1)
    }
}

/// The program's array of requests. Its methods run under the engine lock.
pub trait Requests {
    /// Its length.
    fn count(&self) -> usize;
    /// An entry; `None` is `MPI_REQUEST_NULL`.
    fn get(&self, index: usize) -> Option<Request>;
    /// Sets an entry to `MPI_REQUEST_NULL`.
    fn clear(&mut self, index: usize);
}

/// The program's array of statuses. Its methods run under the engine lock.
pub trait Statuses {
    /// Writes an entry, apart from its error field.
    fn set(&mut self, index: usize, status: Status);
    /// Writes an entry's error field.
    fn set_error(&mut self, index: usize, code: Code);
}

/// `MPI_Request_free`. An active operation carries on.
pub fn free(request: Request) -> Result<()> {
    if let Some(rich) = request.as_rich()? {
        return rich.free();
    }
    let mut engine = Instance::get()?.pml().lock();
    if let Some(id) = request.active(&engine)? {
        session::abandon(&mut engine, id);
    }
    Ok(())
}

/// `MPI_Cancel`.
pub fn cancel(request: Request) -> Result<()> {
    if let Some(rich) = request.as_rich()? {
        return rich.cancel();
    }
    let mut engine = Instance::get()?.pml().lock();
    if let Some(id) = request.active(&engine)? {
        engine.cancel(id);
    }
    Ok(())
}

/// `MPI_Start`.
pub fn start(request: Request) -> Result<()> {
    match request.as_rich()? {
        Some(rich) => rich.start(),
        None => fail!(Request, "the request is not persistent"),
    }
}

/// `MPI_Startall`.
pub fn startall(requests: &impl Requests) -> Result<()> {
    (0..requests.count()).try_for_each(|index| {
        let started = requests.get(index).map_or_else(|| fail!(Request, "it is null"), start);
        started.map_err(|error| error.within(format_args!("request {index}")))
    })
}
