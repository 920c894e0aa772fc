//! Names for small integers.

use super::{Handle, invalid, state};
use crate::{Result, fail};

/// A set of names, each of which stands for its position.
#[derive(Clone, Copy)]
pub enum Enumeration {
    /// The elements of an event about a message.
    MessageElements = 1,
    /// The values of `OXMPI_RMA_PATH`.
    RmaPath,
    /// The values of `OXMPI_INITIAL_ERRHANDLER`.
    Errhandler,
}

impl Enumeration {
    /// The enumeration that a handle names.
    pub fn of(handle: Handle) -> Result<Self> {
        drop(state()?);
        let found = [Self::MessageElements, Self::RmaPath, Self::Errhandler]
            .into_iter()
            .find(|e| e.handle() == handle);
        found.map_or_else(|| invalid(handle), Ok)
    }

    /// Its handle.
    pub fn handle(self) -> Handle {
        self as Handle
    }

    /// Its own name.
    pub fn name(self) -> &'static str {
        match self {
            Self::MessageElements => "message_elements",
            Self::RmaPath => "rma_path",
            Self::Errhandler => "initial_errhandler",
        }
    }

    /// The names in it.
    pub fn items(self) -> &'static [&'static str] {
        match self {
            Self::MessageElements => &["source", "tag", "bytes"],
            Self::RmaPath => &["direct", "messages"],
            Self::Errhandler => &["mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"],
        }
    }

    /// `MPI_T_enum_get_item`: a value and its name.
    pub fn item(self, index: i32) -> Result<(i32, &'static str)> {
        match usize::try_from(index).ok().and_then(|index| self.items().get(index)) {
            Some(name) => Ok((index, name)),
            None => fail!(ToolInvalidIndex, "{} has no item {index}", self.name()),
        }
    }
}
