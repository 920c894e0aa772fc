//! Starting a process without copying our address space, as `posix_spawn` does. That function
//! cannot set affinity, limits or a death signal.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io;

use nix::errno::Errno;
use nix::sched::{CpuSet, sched_setaffinity};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::{self, Pid};

use super::Launch;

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
    pub(super) fn start_by_clone(&self) -> io::Result<Pid> {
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
