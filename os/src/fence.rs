//! Fences run on behalf of other threads.
//!
//! Two threads that each store a flag and then load the other's need a full fence in between. When
//! one side runs far more often, it can make do with a compiler fence, provided that the rare side
//! has the kernel fence every CPU that might be running the frequent one.

use libc::c_int;

/// Proof that the kernel will fence other threads on request, and fence ours on theirs.
#[derive(Clone, Copy, Debug)]
pub struct RemoteFence {
    command: c_int,
}

impl RemoteFence {
    /// Reaches the threads of this process, if the kernel allows it.
    pub fn for_process() -> Option<Self> {
        membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
            .then_some(Self { command: libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED })
    }

    /// Reaches every process of the host that has made this call, if the kernel allows it.
    pub fn for_host() -> Option<Self> {
        membarrier(libc::MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED)
            .then_some(Self { command: libc::MEMBARRIER_CMD_GLOBAL_EXPEDITED })
    }

    /// Returns once every thread in reach has passed a full fence. Takes microseconds.
    pub fn run(self) {
        assert!(membarrier(self.command), "the kernel refused a fence that it had granted");
    }
}

fn membarrier(command: c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}
