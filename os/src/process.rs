//! This process, its ancestors and its children.

use std::ffi::{CStr, OsStr, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::Pid;

/// Collects a child that has ended, if there is one.
pub fn reap() -> Option<(Pid, ExitStatus)> {
    let mut status = 0;
    // SAFETY: `status` is valid to write. nix's wrapper would lose a death by a real-time signal.
    let pid = unsafe { libc::waitpid(-1, &raw mut status, libc::WNOHANG) };
    (pid > 0).then(|| (Pid::from_raw(pid), ExitStatus::from_raw(status)))
}

/// The limit on a process's open descriptors.
#[derive(Clone, Copy, Debug)]
pub struct DescriptorLimit {
    /// The limit in force.
    pub soft: u64,
    /// How far the process may raise it.
    pub hard: u64,
}

impl DescriptorLimit {
    /// The limit of this process.
    pub fn current() -> io::Result<Self> {
        let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
        Ok(Self { soft, hard })
    }

    /// Makes this the limit of this process.
    pub fn apply(self) -> nix::Result<()> {
        setrlimit(Resource::RLIMIT_NOFILE, self.soft, self.hard)
    }
}

/// Writes out what C's output streams have buffered.
pub fn flush_c_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// Ends the process without running exit handlers, which might call back into a library that is in
/// no state to answer.
pub fn exit_at_once(status: u8) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status.into()) }
}

/// The shared library or program that holds this code.
pub fn loaded_from() -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` fills `info`, and zeros are a valid value of it too. The name that it gives
    // lives as long as this code is loaded.
    let name = unsafe {
        libc::dladdr(loaded_from as *const c_void, info.as_mut_ptr());
        info.assume_init().dli_fname.as_ref().map(|name| CStr::from_ptr(name))?
    };
    std::fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
}

/// This process's parent, and as many of that one's ancestors as can be found.
pub fn ancestors() -> impl Iterator<Item = u32> {
    let parent = std::os::unix::process::parent_id();
    std::iter::successors(Some(parent), |&pid| parent_of(pid)).take_while(|&pid| pid > 0)
}

fn parent_of(pid: u32) -> Option<u32> {
    if crate::backend::is_linux() {
        let fields = crate::backend::read_proc(&format!("{pid}/stat"))?;
        return fields.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok();
    }
    // POSIX has no call for this, only a command.
    let answer = Command::new("ps").args(["-o", "ppid=", "-p", &pid.to_string()]).output().ok()?;
    str::from_utf8(&answer.stdout).ok()?.trim().parse().ok()
}
