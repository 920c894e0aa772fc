//! Signals as events.

use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

/// Forwarded, and the end of the job.
pub const FATAL: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];
/// Forwarded and no more.
const HARMLESS: [Signal; 4] = [Signal::SIGUSR1, Signal::SIGUSR2, Signal::SIGTSTP, Signal::SIGCONT];

/// Blocks the signals that we act on and gives a descriptor for them. Call it before starting a
/// thread.
pub fn intercept() -> nix::Result<SignalFd> {
    let mut wanted: SigSet = FATAL.into_iter().chain(HARMLESS).chain([Signal::SIGCHLD]).collect();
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
    SignalFd::with_flags(&wanted, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)
}

/// Names a signal by number; real-time ones have no name.
pub fn describe(number: i32) -> String {
    let name = Signal::try_from(number).map(|signal| format!(" ({signal})"));
    format!("signal {number}{}", name.unwrap_or_default())
}
