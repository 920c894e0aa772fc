//! Signals as events.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use nix::sys::signal::{SigHandler, SigSet, Signal, signal};

/// Forwarded, and the end of the job.
pub const FATAL: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];
/// Forwarded and no more.
const HARMLESS: [Signal; 4] = [Signal::SIGUSR1, Signal::SIGUSR2, Signal::SIGTSTP, Signal::SIGCONT];

/// The signals that we act on. It is readable when one has come.
pub struct Signals(UnixStream);

impl Signals {
    /// Blocks them, and has a thread wait for them. Call it before starting any other thread.
    pub fn intercept() -> io::Result<Self> {
        let mut wanted: SigSet =
            FATAL.into_iter().chain(HARMLESS).chain([Signal::SIGCHLD]).collect();
        (wanted | Signal::SIGTTIN | Signal::SIGTTOU).thread_block()?;
        // SAFETY: neither default nor ignoring runs code of ours.
        unsafe {
            // If our parent ignored it, children would vanish without a status.
            signal(Signal::SIGCHLD, SigHandler::SigDfl)?;
            // A blocked signal is queued even if ignored, which would defeat `nohup`.
            if signal(Signal::SIGHUP, SigHandler::SigDfl)? == SigHandler::SigIgn {
                signal(Signal::SIGHUP, SigHandler::SigIgn)?;
                wanted.remove(Signal::SIGHUP);
            }
        }
        let (ours, mut theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        std::thread::Builder::new().spawn(move || {
            while wanted.wait().is_ok_and(|signal| theirs.write_all(&[signal as u8]).is_ok()) {}
        })?;
        Ok(Self(ours))
    }

    pub fn next(&mut self) -> io::Result<Option<Signal>> {
        let mut number = [0];
        match self.0.read_exact(&mut number) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
            Ok(()) => Ok(Some(Signal::try_from(i32::from(number[0]))?)),
        }
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Names a signal by number; real-time ones have no name.
pub fn describe(number: i32) -> String {
    let name = Signal::try_from(number).map(|signal| format!(" ({signal})"));
    format!("signal {number}{}", name.unwrap_or_default())
}
