//! Operations in flight, and how they ended.

use std::error::Error;
use std::mem::{replace, take};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use bootstrap::ProcessId;
use datatype::Cursor;

use crate::{Context, Pattern, Reduction, Task};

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

/// The fields that few requests use are empty in all others, and in a free slot, so that starting
/// and ending a plain receive writes little.
pub(crate) struct Request {
    pub(crate) stage: Stage,
    pub(crate) claimant: Claimant,
    /// What a receive matches. Of other requests, only the context and an offer's tag mean
    /// anything.
    pub(crate) pattern: Pattern,
    pub(crate) status: Status,
    /// The user's data, or the room for it.
    pub(crate) buffer: Cursor,
    /// Stands in for the buffer in a receive that reduces.
    pub(crate) reduction: Option<Reduction>,
    /// A task at rest.
    pub(crate) task: Option<Box<dyn Task>>,
}

impl Request {
    #[inline(always)]
    fn is_free(&self) -> bool {
        matches!(self.stage, Stage::Free { .. })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// The slot is in a list, which [`RequestId::DONE`] ends.
    Free {
        next: RequestId,
    },
    Done,
    /// A receive that waits for a message.
    Posted,
    /// A matched receive with `missing` bytes still to come.
    Receiving {
        missing: usize,
    },
    /// A send or receive whose parcel has `missing` bytes still to move.
    Moving {
        missing: usize,
    },
    /// A send whose offer or registered message has not been answered.
    Offered {
        to: ProcessId,
        /// How many of its bytes have left with it.
        lead: u32,
    },
    /// A task, the backlog or another layer will complete it.
    Elsewhere,
}

/// Who cares that a request is done.
#[derive(Clone, Copy)]
pub(crate) enum Claimant {
    /// Whoever made it will come and take it.
    Owner,
    Task(RequestId),
    Nobody,
}

pub(crate) struct Requests {
    slots: Vec<Request>,
    first_free: RequestId,
}

impl Requests {
    pub(crate) fn new() -> Self {
        let mut requests = Self { slots: Vec::new(), first_free: RequestId::DONE };
        let first = requests.add(Pattern::any(Context::default()), Stage::Done, Cursor::empty());
        debug_assert_eq!(first, RequestId::DONE);
        requests
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, pattern: Pattern, stage: Stage, buffer: Cursor) -> RequestId {
        if self.first_free == RequestId::DONE {
            self.grow();
        }
        let id = self.first_free;
        let request = &mut self.slots[id.0 as usize];
        let Stage::Free { next } = request.stage else { unreachable!("a free slot is in use") };
        self.first_free = next;
        (request.stage, request.claimant, request.pattern) = (stage, Claimant::Owner, pattern);
        // A free slot's cursor owns nothing.
        std::mem::forget(replace(&mut request.buffer, buffer));
        id
    }

    #[cold]
    fn grow(&mut self) {
        self.first_free = RequestId(self.slots.len() as u32);
        self.slots.push(Request {
            stage: Stage::Free { next: RequestId::DONE },
            claimant: Claimant::Nobody,
            pattern: Pattern::any(Context::default()),
            status: Status::default(),
            buffer: Cursor::empty(),
            reduction: None,
            task: None,
        });
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: RequestId) -> Option<&Request> {
        self.slots.get(id.0 as usize).filter(|request| !request.is_free())
    }

    /// Frees a request that is done.
    #[inline(always)]
    pub(crate) fn remove(&mut self, id: RequestId) -> Status {
        if id == RequestId::DONE {
            return Status::default();
        }
        let request = &mut self.slots[id.0 as usize];
        request.stage = Stage::Free { next: replace(&mut self.first_free, id) };
        // Field by field: a copy of the whole reads across the receive's recent stores, and stalls.
        let Status { source, tag, bytes, cancelled, error } = &mut request.status;
        Status {
            source: replace(source, NO_SOURCE),
            tag: replace(tag, NO_TAG),
            bytes: take(bytes),
            cancelled: take(cancelled),
            error: error.take(),
        }
    }

    /// Frees a request if it has ended well.
    #[inline(always)]
    pub(crate) fn remove_success(&mut self, id: RequestId) -> Option<Status> {
        let Request { stage: stage @ Stage::Done, status, .. } =
            self.slots.get_mut(id.0 as usize)?
        else {
            return None;
        };
        let Status { source, tag, bytes, cancelled: false, error: None } = *status else {
            return None;
        };
        if id != RequestId::DONE {
            *stage = Stage::Free { next: replace(&mut self.first_free, id) };
            (status.source, status.tag, status.bytes) = (NO_SOURCE, NO_TAG, 0);
        }
        Some(Status { source, tag, bytes, cancelled: false, error: None })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Request> {
        self.slots.iter().filter(|request| !request.is_free())
    }

    pub(crate) fn slots(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn any_unfinished_in(&self, context: Context) -> bool {
        self.iter().any(|it| it.pattern.context() == context && !matches!(it.stage, Stage::Done))
    }

    pub(crate) fn contexts(&self) -> impl Iterator<Item = Context> {
        let live = self.slots.iter().skip(1).filter(|request| !request.is_free());
        live.map(|request| request.pattern.context())
    }
}

impl Index<RequestId> for Requests {
    type Output = Request;

    #[inline(always)]
    fn index(&self, id: RequestId) -> &Request {
        &self.slots[id.0 as usize]
    }
}

impl IndexMut<RequestId> for Requests {
    #[inline(always)]
    fn index_mut(&mut self, id: RequestId) -> &mut Request {
        &mut self.slots[id.0 as usize]
    }
}
