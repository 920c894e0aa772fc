//! Fences run on behalf of other threads.
//!
//! Two threads that each store a flag and then load the other's need a full fence in between. When
//! one side runs far more often, it can make do with a compiler fence, provided that the rare side
//! has the kernel fence every CPU that might be running the frequent one.

use libc::c_int;

/// Commands of Linux's `membarrier`.
const GLOBAL_EXPEDITED: c_int = 1 << 1;
const REGISTER_GLOBAL_EXPEDITED: c_int = 1 << 2;
const PRIVATE_EXPEDITED: c_int = 1 << 3;
const REGISTER_PRIVATE_EXPEDITED: c_int = 1 << 4;

/// Proof that the kernel will fence other threads on request, and fence ours on theirs.
#[derive(Clone, Copy, Debug)]
pub struct RemoteFence {
    command: c_int,
}

impl RemoteFence {
    /// Reaches the threads of this process, if the kernel allows it.
    pub fn for_process() -> Option<Self> {
        membarrier(REGISTER_PRIVATE_EXPEDITED).then_some(Self { command: PRIVATE_EXPEDITED })
    }

    /// Reaches every process of the host that has made this call, if the kernel allows it.
    pub fn for_host() -> Option<Self> {
        membarrier(REGISTER_GLOBAL_EXPEDITED).then_some(Self { command: GLOBAL_EXPEDITED })
    }

    /// Returns once every thread in reach has passed a full fence. Takes microseconds.
    pub fn run(self) {
        assert!(membarrier(self.command), "the kernel refused a fence that it had granted");
    }
}

fn membarrier(command: c_int) -> bool {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        // SAFETY: the call takes no pointer.
        return unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 };
    }
    let _ = command;
    false
}
