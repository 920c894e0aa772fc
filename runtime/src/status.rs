//! What a completed operation reports.

use crate::{Result, Source, Tag};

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
}

impl Status {
    /// The status of a null or inactive request.
    pub const EMPTY: Self = Self { source: Source::Any, tag: None, bytes: 0, cancelled: false };
    /// The status of a receive from `MPI_PROC_NULL`.
    pub const PROC_NULL: Self = Self { source: Source::Null, ..Self::EMPTY };
}

/// `MPI_Status_get_source`.
pub fn get_source(status: &Status) -> Result<Source> {
    Ok(status.source)
}

/// `MPI_Status_get_tag`.
pub fn get_tag(status: &Status) -> Result<Option<Tag>> {
    Ok(status.tag)
}

/// `MPI_Test_cancelled`.
pub fn test_cancelled(status: &Status) -> Result<bool> {
    Ok(status.cancelled)
}

/// `MPI_Status_set_source`.
pub fn set_source(status: &mut Status, source: Source) -> Result<()> {
    status.source = source;
    Ok(())
}

/// `MPI_Status_set_tag`.
pub fn set_tag(status: &mut Status, tag: Option<Tag>) -> Result<()> {
    status.tag = tag;
    Ok(())
}

/// `MPI_Status_set_cancelled`.
pub fn set_cancelled(status: &mut Status, cancelled: bool) -> Result<()> {
    status.cancelled = cancelled;
    Ok(())
}
