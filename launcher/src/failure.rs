//! How the commands fail: one line and an exit status.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub status: u8,
    pub text: String,
}

impl Failure {
    pub fn new(status: u8, text: impl Into<String>) -> Self {
        Self { status, text: text.into() }
    }

    /// The command line or a setting is wrong.
    pub fn usage(text: impl Into<String>) -> Self {
        Self::new(2, text)
    }

    /// A program did not start. The statuses are the shell's.
    pub fn cannot_run(program: &OsStr, error: &io::Error) -> Self {
        let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
        Self::new(status, format!("cannot run {program:?}: {}", describe(error)))
    }

    pub fn report(&self, command: &str) -> ExitCode {
        tell(command, &self.text);
        ExitCode::from(self.status)
    }
}

/// Prints a line on standard error, if that is still there.
pub fn tell(command: &str, text: &str) {
    let _ = io::stderr().write_all(format!("{command}: {text}\n").as_bytes());
}

/// The system's words for an error, without its number.
pub fn describe(error: &io::Error) -> String {
    let system = |code| nix::errno::Errno::from_raw(code).desc().into();
    error.raw_os_error().map_or_else(|| error.to_string(), system)
}

/// Prints the answer to a query. A reader that has seen enough is no failure.
pub fn answer(text: impl AsRef<[u8]>) -> Result<ExitCode> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(1, describe(&error))
    }
}

impl From<nix::Error> for Failure {
    fn from(error: nix::Error) -> Self {
        io::Error::from(error).into()
    }
}

impl From<bootstrap::settings::Invalid> for Failure {
    fn from(error: bootstrap::settings::Invalid) -> Self {
        Self::usage(error.to_string())
    }
}
