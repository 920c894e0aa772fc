//! An error, and the parameter that caused it.

use runtime::Error;
use runtime::file::FileError;

/// The outcome of checking or storing an argument.
pub type Checked<T> = Result<T, Fault>;

/// A failed call.
pub struct Fault {
    pub(crate) error: Error,
    /// The position of the parameter at fault: within its kind, and later within the call.
    pub(crate) parameter: Option<u8>,
}

impl From<Error> for Fault {
    #[inline]
    fn from(error: Error) -> Self {
        Self { error, parameter: None }
    }
}

impl From<FileError> for Fault {
    fn from(error: FileError) -> Self {
        Error::from(error).into()
    }
}

impl Fault {
    /// Blames an argument that starts `before` parameters into the call or the enclosing kind.
    #[inline]
    pub fn in_argument(self, before: u8) -> Self {
        Self { parameter: Some(before + self.parameter.unwrap_or(0)), ..self }
    }

    /// Blames one element of an array.
    #[cold]
    pub(crate) fn in_element(self, index: usize) -> Self {
        Self { error: self.error.within(format_args!("element {index}")), ..self }
    }
}

/// For kinds with several parameters. A fault that names none is the first one's.
pub(crate) trait Blame<T> {
    /// Blames the parameter at this position in the kind.
    fn part(self, position: u8) -> Checked<T>;
}

impl<T, E: Into<Fault>> Blame<T> for Result<T, E> {
    #[inline(always)]
    fn part(self, position: u8) -> Checked<T> {
        self.map_err(|error| error.into().in_argument(position))
    }
}
