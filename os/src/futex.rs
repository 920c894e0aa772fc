//! Sleeping on a word of memory, which another process may share.
//!
//! POSIX has no such call that works between processes on macOS. So that back end takes naps, which
//! grow with the wait, and looks at the word after each.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

const SHORTEST_NAP: Duration = Duration::from_micros(20);
/// Each process adds this to the longest nap, so that all together take about a tenth of a CPU.
const NAP_PER_SLEEPER: Duration = Duration::from_micros(100);
/// The range of the longest nap.
const LONGEST_NAPS: (Duration, Duration) = (Duration::from_millis(2), Duration::from_millis(100));

static SLEEPERS: AtomicU32 = AtomicU32::new(0);

/// Says how many processes may be asleep at once.
pub fn expect_sleepers(processes: u32) {
    SLEEPERS.fetch_max(processes, Ordering::Relaxed);
}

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
    nap_while(|| word.load(Ordering::Relaxed) == expected, limit);
}

fn nap_while(is_waiting: impl Fn() -> bool, limit: Option<Duration>) {
    thread_local! {
        /// When a wait that ran to its limit began, and when it did so.
        static UNFINISHED: Cell<Option<(Instant, Instant)>> = const { Cell::new(None) };
    }
    let start = Instant::now();
    let longest = NAP_PER_SLEEPER * SLEEPERS.load(Ordering::Relaxed);
    let longest = longest.clamp(LONGEST_NAPS.0, LONGEST_NAPS.1);
    // A long wait comes in parts, and must not go back to short naps in each.
    let resumed = UNFINISHED.take().filter(|&(_, paused)| start - paused < longest);
    let since = resumed.map_or(start, |(since, _)| since);
    while is_waiting() {
        let left = limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
        if left.is_zero() {
            return UNFINISHED.set(Some((since, Instant::now())));
        }
        std::thread::sleep((since.elapsed() / 4).clamp(SHORTEST_NAP, longest).min(left));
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
