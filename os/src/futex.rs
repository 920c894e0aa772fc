//! Sleeping on a word of memory, which another process may share.
//!
//! POSIX has no such call that works between processes on macOS. So that back end takes naps, which
//! grow from 20 µs to 20 ms, and looks at the word after each. They are a small part of the time
//! waited so far, so a short wait ends promptly and a thousand long ones leave the CPUs free.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// Sleeps while `word` holds `expected`, for at most `limit`. It may return early for no reason.
pub fn wait(word: &AtomicU32, expected: u32, limit: Option<Duration>) {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        let limit = limit.map(|limit| libc::timespec {
            tv_sec: limit.as_secs() as libc::time_t,
            tv_nsec: limit.subsec_nanos().into(),
        });
        let limit = limit.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the kernel only reads `word` and `limit`, which outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, expected, limit) };
        return;
    }
    let start = Instant::now();
    while word.load(Ordering::Relaxed) == expected && limit.is_none_or(|it| start.elapsed() < it) {
        std::thread::sleep((start.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP));
    }
}

/// Wakes everyone who sleeps on `word`, which the caller has changed.
pub fn wake(word: &AtomicU32) {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        // SAFETY: the kernel uses the address only as a key.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
    }
    let _ = word;
}
