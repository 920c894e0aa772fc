//! Operations in flight, and how they ended.

use std::error::Error;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use bootstrap::ProcessId;
use datatype::Cursor;
use slab::Slab;

use crate::engine::Sink;
use crate::{Context, Pattern, Task};

/// The source in the status of anything but a receive.
pub const NO_SOURCE: u32 = u32::MAX;

/// The tag in the status of anything but a receive.
pub const NO_TAG: i32 = -1;

/// Why an operation failed. Each layer has its own error type, which the top one downcasts.
pub type Failure = Arc<dyn Error + Send + Sync>;

/// A message was longer than the buffer of its receive, which holds its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message of {sent} bytes does not fit a buffer of {room} bytes")]
pub struct Truncated {
    /// The length of the message.
    pub sent: usize,
    /// The length of the buffer.
    pub room: usize,
}

/// How an operation ended.
#[derive(Clone, Debug)]
pub struct Status {
    /// The sender's rank.
    pub source: u32,
    /// The message's tag.
    pub tag: i32,
    /// How many bytes were delivered.
    pub bytes: usize,
    /// Whether a cancel took effect.
    pub cancelled: bool,
    /// What went wrong, if anything.
    pub error: Option<Failure>,
}

impl Default for Status {
    #[inline]
    fn default() -> Self {
        Self { source: NO_SOURCE, tag: NO_TAG, bytes: 0, cancelled: false, error: None }
    }
}

/// Names a request until it is taken or released. Ids are small, and are used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(u32);

impl RequestId {
    /// Stands for every send that completed as it was made. It is always valid.
    pub const DONE: Self = Self(0);

    /// The id as a number.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`RequestId::bits`].
    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

pub(crate) struct Request {
    pub(crate) stage: Stage,
    pub(crate) status: Status,
    /// What a receive matches. Of other requests, only the context means anything.
    pub(crate) pattern: Pattern,
    pub(crate) watcher: Watcher,
}

pub(crate) enum Stage {
    Done,
    /// A receive that waits for a message.
    Posted(Sink),
    /// A matched receive with `missing` bytes still to come.
    Receiving {
        sink: Sink,
        missing: usize,
    },
    /// A send whose offer has not been answered.
    Offered {
        to: ProcessId,
        data: Cursor,
    },
    /// A task at rest.
    Task(Box<dyn Task>),
    /// Someone else holds the work, and will complete the request.
    Elsewhere,
}

/// Who cares that a request is done.
#[derive(Clone, Copy)]
pub(crate) enum Watcher {
    /// Whoever made it will come and take it.
    Owner,
    Task(RequestId),
    Nobody,
}

pub(crate) struct Requests(Slab<Request>);

impl Requests {
    pub(crate) fn new() -> Self {
        let mut requests = Self(Slab::new());
        let first = requests.add(Pattern::any(Context::default()), Stage::Done);
        debug_assert_eq!(first, RequestId::DONE);
        requests
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, pattern: Pattern, stage: Stage) -> RequestId {
        let request =
            Request { stage, status: Status::default(), pattern, watcher: Watcher::Owner };
        RequestId(self.0.insert(request) as u32)
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: RequestId) -> Option<&Request> {
        self.0.get(id.0 as usize)
    }

    /// Frees a request that is done.
    #[inline(always)]
    pub(crate) fn remove(&mut self, id: RequestId) -> Status {
        if id == RequestId::DONE {
            return Status::default();
        }
        self.0.remove(id.0 as usize).status
    }

    pub(crate) fn any_unfinished_in(&self, context: Context) -> bool {
        let mut requests = self.0.iter().map(|(_, request)| request);
        requests.any(|it| it.pattern.context() == context && !matches!(it.stage, Stage::Done))
    }

    pub(crate) fn contexts(&self) -> impl Iterator<Item = Context> {
        self.0.iter().skip(1).map(|(_, request)| request.pattern.context())
    }
}

impl Index<RequestId> for Requests {
    type Output = Request;

    #[inline(always)]
    fn index(&self, id: RequestId) -> &Request {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<RequestId> for Requests {
    #[inline(always)]
    fn index_mut(&mut self, id: RequestId) -> &mut Request {
        &mut self.0[id.0 as usize]
    }
}
