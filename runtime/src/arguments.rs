//! Checked arguments: below the entry points, a wrong value cannot be written down.

use crate::{Class, Error, Result, fail};

/// Where a message comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A rank of the communicator's peers.
    Rank(u32),
    /// `MPI_ANY_SOURCE`.
    Any,
    /// `MPI_PROC_NULL`.
    Null,
}

/// Where a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dest {
    /// A rank of the communicator's peers.
    Rank(u32),
    /// `MPI_PROC_NULL`.
    Null,
}

/// The root of a collective operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// A rank of the communicator's peers.
    Rank(u32),
    /// `MPI_ROOT`: this process, on an intercommunicator.
    Here,
    /// `MPI_PROC_NULL`: another process on this side of an intercommunicator.
    Null,
}

/// A message tag. Where `MPI_ANY_TAG` is allowed, it is the `None` of an `Option<Tag>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub(crate) i32);

impl Tag {
    /// The value of the `MPI_TAG_UB` attribute.
    pub const MAX: i32 = i32::MAX;

    /// The tag in a status that the program has filled in, which may be any number.
    pub fn reported(raw: i32) -> Self {
        Self(raw)
    }

    /// Checks a tag.
    #[inline]
    pub fn new(raw: i32) -> Result<Self> {
        if raw < 0 {
            return fail!(Tag, "the tag {raw} is outside 0..={}", Self::MAX);
        }
        Ok(Self(raw))
    }

    /// Its value.
    #[inline]
    pub fn get(self) -> i32 {
        self.0
    }
}

/// Checks a number of elements.
#[inline]
pub fn count(raw: i64) -> Result<usize> {
    #[cold]
    #[inline(never)]
    fn negative(raw: i64) -> Error {
        Error::new(Class::Count, format_args!("the count {raw} is negative"))
    }
    usize::try_from(raw).map_err(|_| negative(raw))
}

/// When a send may complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendMode {
    /// As soon as the buffer can be reused.
    Standard,
    /// At once, after a copy into the attached buffer.
    Buffered,
    /// Only after the receive has started.
    Synchronous,
    /// As a standard send; the program promises that the receive is posted.
    Ready,
}

/// How a program uses threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadLevel {
    /// It has one thread.
    Single,
    /// Only its main thread calls MPI.
    Funneled,
    /// One thread at a time calls MPI.
    Serialized,
    /// Any thread calls MPI at any time.
    Multiple,
}

impl ThreadLevel {
    /// The name of its C constant, which is also how an info object gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "MPI_THREAD_SINGLE",
            Self::Funneled => "MPI_THREAD_FUNNELED",
            Self::Serialized => "MPI_THREAD_SERIALIZED",
            Self::Multiple => "MPI_THREAD_MULTIPLE",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        let levels = [Self::Single, Self::Funneled, Self::Serialized, Self::Multiple];
        match levels.into_iter().find(|level| level.name() == name) {
            Some(level) => Ok(level),
            None => fail!(InfoValue, "{name:?} is not the name of a thread level"),
        }
    }
}

/// How alike two groups or communicators are, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    /// The same communicator, or groups with the same members in the same order.
    Ident,
    /// Different communicators with identical groups.
    Congruent,
    /// The same members in another order.
    Similar,
    /// Different members.
    Unequal,
}

/// What `MPI_Comm_split_type` splits by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitType {
    /// Processes that can share memory.
    Shared,
    /// The hardware resource that an info key names.
    HwGuided,
    /// The largest hardware resource that divides the communicator.
    HwUnguided,
    /// The hardware resource or process set that an info key names.
    ResourceGuided,
}
