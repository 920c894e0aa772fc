//! The notices of a window.
//!
//! ```text
//! short put    Put + data           ─────►
//! short get    Get                  ─────►  ◄─────  Reply + data
//! long put     LongPut, a send      ─────►  ◄─────  Reply, once it is received
//! long get     LongGet              ─────►  ◄─────  a send
//! accumulate   Update + data, …     ─────►
//! with result  Fetch + data, …      ─────►  ◄─────  Reply + data, for each piece
//! lock         Lock…                ─────►  ◄─────  Reply, once it is granted
//! flush        Flush                ─────►  ◄─────  Reply
//! unlock       Unlock               ─────►
//!              UnlockAndFlush       ─────►  ◄─────  Reply
//! ```
//!
//! `Layout` notices go before an operation whose target is not one span. `Refused` goes before the
//! usual replies, which then carry no data. A target acts on notices in order, so any reply also
//! confirms all earlier operations but long puts and gets.

use datatype::{Builtin, Cursor, Predefined};
use pml::{Channel, Context, Engine, NOTICE_LIMIT, Pattern, RequestId, Route, Status, Step, Task};
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use crate::Rule;

/// The most data in one notice.
pub(super) const PIECE: usize = NOTICE_LIMIT - 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub(super) enum Verb {
    /// The next bytes of an encoded type and a count.
    Layout,
    Put,
    Get,
    LongPut,
    LongGet,
    Update,
    Fetch,
    LockShared,
    LockExclusive,
    /// A shared lock that is part of `lock_all`. The offset is the epoch's age.
    LockAmongAll,
    Unlock,
    UnlockAndFlush,
    Flush,
    /// For a lock, the offset is the newest age that the target has seen.
    Reply,
    Refused,
}

/// The start of every notice.
#[derive(Clone, Copy, Debug, TryFromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Head {
    pub(super) verb: Verb,
    /// Whether `Layout` notices have described the target's data.
    pub(super) described: bool,
    pub(super) rule: u8,
    pub(super) element: u8,
    /// The origin's number for the operation.
    pub(super) id: u32,
    /// From the base of the target's part.
    pub(super) offset: i64,
    /// The bytes of the whole operation, or those that a reply accounts for.
    pub(super) len: u64,
}

impl Head {
    pub(super) fn new(verb: Verb, id: u32) -> Self {
        Self { verb, described: false, rule: 0, element: 0, id, offset: 0, len: 0 }
    }

    /// The head of an operation that has no number yet.
    pub(super) fn access(verb: Verb, offset: isize, len: usize) -> Self {
        Self { offset: offset as i64, len: len as u64, ..Self::new(verb, 0) }
    }

    pub(super) fn parse(notice: &[u8]) -> (Self, &[u8]) {
        Self::try_read_from_prefix(notice).expect("a window's notice starts with a head")
    }

    pub(super) fn set_update(&mut self, rule: Rule, element: Predefined) {
        self.element = element as u8;
        self.rule = match rule {
            Rule::Combine(operation) => operation as u8,
            Rule::CompareAndSwap => u8::MAX,
        };
    }

    pub(super) fn update(&self) -> (Rule, Predefined) {
        let operation = Builtin::ALL.get(usize::from(self.rule)).copied();
        (
            operation.map_or(Rule::CompareAndSwap, Rule::Combine),
            Predefined::ALL[usize::from(self.element)],
        )
    }
}

/// Which way long data goes. A pair of ranks may use the same number for a put and a get.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    ToTarget,
    ToOrigin,
}

/// The addresses of a window's members.
pub(super) struct Wire(Channel);

impl Wire {
    pub(super) fn new(window: &Channel) -> Self {
        Self(window.duplicate())
    }

    pub(super) fn channel(&self) -> &Channel {
        &self.0
    }

    pub(super) fn context(&self) -> Context {
        self.0.context()
    }

    pub(super) fn notify(&self, engine: &mut Engine, rank: u32, head: Head, body: Cursor) {
        engine.notify(self.0.route(rank, 0), head.as_bytes(), body);
    }

    pub(super) fn data_route(&self, rank: u32, flow: Flow, id: u32) -> Route {
        self.0.route(rank, tag(flow, id))
    }

    pub(super) fn data_pattern(&self, rank: u32, flow: Flow, id: u32) -> Pattern {
        Pattern::new(self.context(), Some(rank), Some(tag(flow, id)))
    }

    /// Has `then` run once `request` is done, which may be at once.
    pub(super) fn after(
        &self,
        engine: &mut Engine,
        request: RequestId,
        then: impl FnMut(&mut Engine) + Send + 'static,
    ) {
        let task = engine.spawn(self.context(), Box::new(After { request, then }));
        engine.release(task);
    }
}

fn tag(flow: Flow, id: u32) -> i32 {
    (id << 1 | flow as u32) as i32 & i32::MAX
}

struct After<F> {
    request: RequestId,
    then: F,
}

impl<F: FnMut(&mut Engine) + Send> Task for After<F> {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        if engine.take(self.request).is_none() {
            return Step::Await(self.request);
        }
        (self.then)(engine);
        Step::Done(Status::default())
    }
}
