//! Why a type could not be built.

use crate::MAX_DEPTH;

/// The result of building a type.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a type could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A size, bound or displacement is too large.
    #[error("the size or a bound of the datatype does not fit in 63 bits")]
    Overflow,
    /// Loops are nested deeper than [`MAX_DEPTH`].
    #[error("the datatype is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// The description of a subarray or distributed array contradicts itself.
    #[error("{0}")]
    BadArray(String),
    /// The bytes did not come from [`Datatype::encode`](crate::Datatype::encode).
    #[error("the bytes do not describe a datatype")]
    Malformed,
}

/// Narrows the result of exact arithmetic to an address difference.
pub(crate) fn narrow(exact: i128) -> Result<isize> {
    isize::try_from(exact).map_err(|_| Error::Overflow)
}
