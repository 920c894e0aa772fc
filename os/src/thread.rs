//! Telling threads apart, and starting one that the application will not notice.

use std::io;
use std::thread::{Builder, JoinHandle};

use nix::sys::signal::{SigSet, SigmaskHow};

/// A number other than zero that no other live thread of this process has.
#[inline(always)]
pub fn identity() -> usize {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    {
        let control_block: usize;
        // SAFETY: the ELF ABI keeps the address of the thread's control block at `fs:0`.
        unsafe {
            std::arch::asm!(
                "mov {}, qword ptr fs:[0]",
                out(reg) control_block,
                options(nostack, preserves_flags, readonly, pure),
            );
        }
        control_block
    }
    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    {
        // SAFETY: the call has no precondition.
        unsafe { libc::pthread_self() as usize }
    }
}

/// Starts a thread with every signal blocked, so that the application's handlers never run on it.
pub fn spawn_without_signals<T: Send + 'static>(
    name: &str,
    body: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    without_signals(|| Builder::new().name(name.to_owned()).spawn(body))
}

/// Holds this thread's signals back until `work` is done.
pub(crate) fn without_signals<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let outcome = work();
    mask.thread_set_mask()?;
    outcome
}
