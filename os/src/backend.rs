//! Which of the two back ends is in use.

use std::fmt;
use std::sync::LazyLock;

/// The variable that chooses one.
pub const VARIABLE: &str = "OXMPI_OS";

/// The system calls that this process may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// All that Linux has.
    Linux,
    /// No epoll, futex, memfd, `/proc`, remote fences, cross-process copy or lending.
    Posix,
}

impl Backend {
    /// The one in use. It never changes.
    #[inline]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Backend> = LazyLock::new(|| {
            let named = std::env::var(VARIABLE).ok().and_then(|name| Backend::parse(name.trim()));
            named.filter(|_| cfg!(target_os = "linux")).unwrap_or(Backend::NATIVE)
        });
        *CURRENT
    }

    const NATIVE: Self = if cfg!(target_os = "linux") { Self::Linux } else { Self::Posix };

    /// The back end of this name.
    pub fn parse(name: &str) -> Option<Self> {
        [Self::Linux, Self::Posix].into_iter().find(|backend| backend.to_string() == name)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Linux { "linux" } else { "posix" })
    }
}

/// Whether the calls that only Linux has may be used.
#[inline]
pub fn is_linux() -> bool {
    Backend::current() == Backend::Linux
}

/// The text of a file below `/proc`, if there is one to be had.
pub(crate) fn read_proc(path: &str) -> Option<String> {
    let bytes = is_linux().then(|| std::fs::read(format!("/proc/{path}")))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
