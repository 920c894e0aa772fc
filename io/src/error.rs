//! Errors, in a form that can be sent to the other ranks.

use std::fmt::Display;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The outcome of a file operation.
pub type Result<T> = std::result::Result<T, Error>;

/// What sort of failure it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is the MPI error class of the same name")]
pub enum Kind {
    Access,
    Amode,
    Arg,
    BadFile,
    Conversion,
    FileExists,
    FileInUse,
    Io,
    NoMem,
    NoSpace,
    NoSuchFile,
    NotSame,
    Quota,
    ReadOnly,
    Type,
    UnsupportedDatarep,
    UnsupportedOperation,
    ValueTooLarge,
}

/// A failed file operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{text}")]
pub struct Error {
    /// Its class.
    pub kind: Kind,
    /// What went wrong.
    pub text: String,
}

/// An `Err` of the named [`Kind`] with a formatted text.
macro_rules! fail {
    ($kind:ident, $($text:tt)+) => {
        Err($crate::Error::new($crate::Kind::$kind, format_args!($($text)+)))
    };
}
pub(crate) use fail;

impl Error {
    /// An error with this text.
    #[cold]
    pub fn new(kind: Kind, text: impl Display) -> Self {
        Self { kind, text: text.to_string() }
    }

    /// A failed system call. `action` completes "cannot ...".
    #[cold]
    pub(crate) fn system(action: &str, path: &Path, cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        let kind = match cause.raw_os_error().unwrap_or_default() {
            libc::EACCES | libc::EPERM => Kind::Access,
            libc::EEXIST => Kind::FileExists,
            libc::EBUSY | libc::ETXTBSY => Kind::FileInUse,
            libc::EDQUOT => Kind::Quota,
            libc::EISDIR | libc::ELOOP | libc::ENAMETOOLONG | libc::ENOTDIR => Kind::BadFile,
            libc::ENOENT => Kind::NoSuchFile,
            libc::ENOMEM => Kind::NoMem,
            libc::ENOSPC => Kind::NoSpace,
            libc::EROFS => Kind::ReadOnly,
            _ => Kind::Io,
        };
        Self::new(kind, format_args!("cannot {action} {path:?}: {cause}"))
    }
}

impl From<pml::Failure> for Error {
    fn from(failure: pml::Failure) -> Self {
        failure.downcast_ref().cloned().unwrap_or_else(|| Self::new(Kind::Io, failure))
    }
}

impl From<datatype::Error> for Error {
    fn from(error: datatype::Error) -> Self {
        Self::new(Kind::Type, error)
    }
}
