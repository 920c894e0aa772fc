//! Telling threads apart, and starting one that the application will not notice.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{Builder, JoinHandle, Thread};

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
pub fn without_signals<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let outcome = work();
    mask.thread_set_mask()?;
    outcome
}

/// Undoes whatever `work` does to the handlers of signals, as some libraries do when they load.
pub fn keeping_signal_handlers<T>(work: impl FnOnce() -> T) -> T {
    let save = |signal| {
        let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: the kernel fills `action`, of which zeros are a valid value too.
        unsafe {
            libc::sigaction(signal as libc::c_int, std::ptr::null(), action.as_mut_ptr());
            (signal as libc::c_int, action.assume_init())
        }
    };
    let actions: Vec<_> = nix::sys::signal::Signal::iterator().map(save).collect();
    let outcome = work();
    for (signal, action) in actions {
        // SAFETY: this action was in force a moment ago.
        unsafe { libc::sigaction(signal, &raw const action, std::ptr::null_mut()) };
    }
    outcome
}

static ATTENDANTS: AtomicUsize = AtomicUsize::new(0);

/// Like [`spawn_without_signals`], for a thread that lasts as long as MPI is in use and acts only
/// when a message or another thread makes it. So it is no reason to doubt a deadlock.
pub fn spawn_attendant(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<Thread> {
    let counted = move || {
        ATTENDANTS.fetch_add(1, SeqCst);
        body();
        ATTENDANTS.fetch_sub(1, SeqCst);
    };
    spawn_without_signals(name, counted).map(|handle| handle.thread().clone())
}

/// How many threads of [`spawn_attendant`] are alive.
pub fn attendants() -> usize {
    ATTENDANTS.load(SeqCst)
}
