//! What a completed operation reports.

use crate::{Error, Result, Source, Tag};

/// The source that stands for `MPI_PROC_NULL` in a status of the message layer.
pub(crate) const NULL_SOURCE: u32 = pml::NO_SOURCE - 1;

/// An `MPI_Status`, apart from its error field, which few calls may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    /// The sender.
    pub source: Source,
    /// The tag; `None` is `MPI_ANY_TAG`.
    pub tag: Option<Tag>,
    /// The packed size of what was received.
    pub bytes: usize,
    /// Whether the operation was cancelled.
    pub cancelled: bool,
    /// Whether there was no operation, in which case the error field says success.
    pub inactive: bool,
}

impl Status {
    /// The status of an operation that has nothing to report.
    pub const EMPTY: Self =
        Self { source: Source::Any, tag: None, bytes: 0, cancelled: false, inactive: false };
    /// The status of a null or inactive request.
    pub const INACTIVE: Self = Self { inactive: true, ..Self::EMPTY };
    /// The status of a receive from `MPI_PROC_NULL`.
    pub const PROC_NULL: Self = Self { source: Source::Null, ..Self::EMPTY };

    /// The outcome of a request of the message layer.
    #[inline]
    pub fn of(status: pml::Status) -> Result<Self> {
        let plain = Self::from(&status);
        status.error.map_or(Ok(plain), |failure| Err(Error::from(failure).with_status(plain)))
    }
}

impl From<&pml::Status> for Status {
    #[inline]
    fn from(status: &pml::Status) -> Self {
        let source = match status.source {
            pml::NO_SOURCE => Source::Any,
            NULL_SOURCE => Source::Null,
            rank => Source::Rank(rank),
        };
        let tag = (status.tag != pml::NO_TAG).then_some(Tag(status.tag));
        Self { source, tag, bytes: status.bytes, cancelled: status.cancelled, inactive: false }
    }
}
