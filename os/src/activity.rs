//! What could set this process going again, other than another process.

use crate::backend::read_proc;

/// What the kernel says of this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity {
    /// How many threads are alive, unless there is no `/proc` to ask.
    pub threads: Option<usize>,
    /// Whether a debugger is attached.
    pub is_traced: bool,
    /// Whether a timer may raise a signal.
    pub has_timer: bool,
}

impl Activity {
    /// Asks the kernel.
    pub fn now() -> Self {
        let status = read_proc("self/status").unwrap_or_default();
        let field = |name: &str| {
            status.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<usize>().ok())
        };
        Self {
            threads: field("Threads:"),
            is_traced: field("TracerPid:").is_some_and(|pid| pid != 0),
            has_timer: alarm_is_set() || read_proc("self/timers").is_some_and(|it| !it.is_empty()),
        }
    }
}

unsafe extern "C" {
    fn getitimer(which: libc::c_int, timer: *mut libc::itimerval) -> libc::c_int;
}

fn alarm_is_set() -> bool {
    let zero = libc::timeval { tv_sec: 0, tv_usec: 0 };
    let mut timer = libc::itimerval { it_interval: zero, it_value: zero };
    // SAFETY: the kernel writes only `timer`.
    unsafe { getitimer(libc::ITIMER_REAL, &raw mut timer) };
    timer.it_value.tv_sec != 0 || timer.it_value.tv_usec != 0
}
