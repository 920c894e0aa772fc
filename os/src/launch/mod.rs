//! Starting a process.

#[cfg(target_os = "linux")]
mod clone;

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::SigSet;
use nix::unistd::Pid;

use crate::process::DescriptorLimit;

/// A process to start. On Linux, it is killed when the thread that started it ends.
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
    /// The CPUs to run on, or none for the same as ours. Only Linux heeds them.
    pub cpus: &'a [usize],
    /// Its limit on descriptors.
    pub descriptors: DescriptorLimit,
}

impl Launch<'_> {
    /// The caller must have no signal handlers that could run in the child.
    pub fn start(&self) -> io::Result<Pid> {
        #[cfg(target_os = "linux")]
        if crate::backend::is_linux() {
            return self.start_by_clone();
        }
        fn text(string: &CStr) -> &OsStr {
            OsStr::from_bytes(string.to_bytes())
        }
        let mut command = Command::new(text(self.program));
        command.arg0(text(self.arguments[0])).args(self.arguments[1..].iter().map(|it| text(it)));
        command.env_clear().process_group(self.group.map_or(0, Pid::as_raw));
        for entry in self.environment {
            let mut halves =
                entry.to_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            command.envs(halves.next().zip(halves.next()));
        }
        self.directory.map(|directory| command.current_dir(text(directory)));
        let [input, output, errors] = self.stdio.map(|fd| fd.try_clone_to_owned());
        command.stdin(input?).stdout(output?).stderr(errors?);
        let descriptors = self.descriptors;
        let prepare =
            move || Ok(descriptors.apply().and_then(|()| SigSet::empty().thread_set_mask())?);
        // SAFETY: it makes two system calls, and takes no lock.
        let child = unsafe { command.pre_exec(prepare) }.spawn()?;
        Ok(Pid::from_raw(child.id().cast_signed()))
    }
}
