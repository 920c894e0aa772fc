//! Starting processes, and what a process can ask about itself.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use nix::errno::Errno;
use nix::sched::{CpuSet, sched_setaffinity};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::{self, Pid};

/// A process to start. It is killed when the thread that started it ends.
#[derive(Debug)]
pub struct Launch<'a> {
    /// The file to execute.
    pub program: &'a CStr,
    /// Its arguments, from the zeroth on.
    pub arguments: &'a [&'a CStr],
    /// Its whole environment, as `NAME=value`.
    pub environment: &'a [&'a CStr],
    /// Its working directory.
    pub directory: Option<&'a CStr>,
    /// Its standard input, output and error. Only the input may be one of our own three.
    pub stdio: [BorrowedFd<'a>; 3],
    /// The process group to join, or `None` to found one.
    pub group: Option<Pid>,
    /// The CPUs to run on, or none for the same as ours.
    pub cpus: &'a [usize],
    /// Its limit on descriptors.
    pub descriptors: DescriptorLimit,
}

/// What the child reads and writes while it borrows our memory.
struct Handover<'a> {
    launch: &'a Launch<'a>,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    cpus: CpuSet,
    parent: Pid,
    failure: Option<Errno>,
}

const CHILD_STACK: usize = 64 << 10;

impl Launch<'_> {
    /// Starts the process without copying our address space, as `posix_spawn` does; that function
    /// cannot set affinity, limits or a death signal. The caller must have no signal handlers that
    /// could run in the child.
    pub fn start(&self) -> io::Result<Pid> {
        let pointers = |strings: &[&CStr]| {
            strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
        };
        let mut handover = Handover {
            launch: self,
            arguments: pointers(self.arguments),
            environment: pointers(self.environment),
            cpus: CpuSet::new(),
            parent: unistd::getpid(),
            failure: None,
        };
        self.cpus.iter().try_for_each(|&cpu| handover.cpus.set(cpu))?;
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK / size_of::<u128>());
        let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: CLONE_VFORK suspends this thread until the child has executed or exited, so the
        // stack and the handover are the child's alone meanwhile.
        let pid = unsafe { libc::clone(child, top.cast(), flags, (&raw mut handover).cast()) };
        let pid = Pid::from_raw(Errno::result(pid)?);
        match handover.failure {
            None => Ok(pid),
            Some(failure) => {
                nix::sys::wait::waitpid(pid, None)?;
                Err(failure.into())
            }
        }
    }
}

extern "C" fn child(handover: *mut c_void) -> c_int {
    // SAFETY: `Launch::start` passed its handover, and is suspended.
    let handover = unsafe { &mut *handover.cast::<Handover<'_>>() };
    let Err(failure) = handover.execute();
    handover.failure = Some(failure);
    127
}

impl Handover<'_> {
    /// Makes system calls only: the parent's other threads may hold any lock.
    fn execute(&self) -> nix::Result<std::convert::Infallible> {
        let launch = self.launch;
        nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
        if unistd::getppid() != self.parent {
            return Err(Errno::ESRCH);
        }
        let own = Pid::from_raw(0);
        unistd::setpgid(own, launch.group.unwrap_or(own))?;
        unistd::dup2_stdin(launch.stdio[0])?;
        unistd::dup2_stdout(launch.stdio[1])?;
        unistd::dup2_stderr(launch.stdio[2])?;
        launch.directory.map_or(Ok(()), unistd::chdir)?;
        if !launch.cpus.is_empty() {
            sched_setaffinity(own, &self.cpus)?;
        }
        launch.descriptors.apply()?;
        // SAFETY: the default action runs no code of ours. Rust programs ignore this signal.
        unsafe { signal(Signal::SIGPIPE, SigHandler::SigDfl) }?;
        SigSet::empty().thread_set_mask()?;
        let (arguments, environment) = (self.arguments.as_ptr(), self.environment.as_ptr());
        // SAFETY: both lists end in null and point to strings that `launch` keeps alive.
        unsafe { libc::execve(launch.program.as_ptr(), arguments, environment) };
        Err(Errno::last())
    }
}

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
    let parent_of = |pid: &u32| {
        let fields = crate::backend::read_proc(&format!("{pid}/stat"))?;
        fields.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
    };
    let parent = std::os::unix::process::parent_id();
    std::iter::successors(Some(parent), parent_of).take_while(|&pid| pid > 0)
}
