//! Copying straight from a peer's own memory, where the kernel allows it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use bootstrap::ProcessId;

use super::Host;

/// How to read a rank's memory. A peer looks only after it has had a frame from that rank.
#[repr(C)]
pub(super) struct Whereabouts {
    pid: AtomicU32,
    /// Where the rank keeps its [`token`]. In another pid namespace the same pid is someone else,
    /// who does not have the token there.
    token_address: AtomicUsize,
}

fn token(process: ProcessId) -> u64 {
    !process.job.0 ^ u64::from(process.rank)
}

impl Whereabouts {
    /// The token must live for as long as peers may ask.
    pub(super) fn publish(&self, me: ProcessId) -> Box<u64> {
        let token = Box::new(token(me));
        self.pid.store(std::process::id(), Relaxed);
        self.token_address.store(std::ptr::from_ref(&*token).expose_provenance(), Relaxed);
        token
    }
}

/// A peer whose memory this process has proved that it can read.
#[derive(Clone, Copy)]
pub struct Readable {
    pid: u32,
}

impl Readable {
    /// Copies `len` bytes from `address` in the peer. Returns whether it could.
    ///
    /// # Safety
    /// `to` is valid to write `len` bytes.
    pub unsafe fn read(self, address: usize, to: *mut u8, len: usize) -> bool {
        // SAFETY: the caller's.
        unsafe { os::remote::read(self.pid, address, to, len) }.is_ok()
    }
}

impl Host {
    /// Tries whether the memory of `peer`, which has sent us a frame, can be read.
    pub fn try_reading(&self, peer: ProcessId) -> Option<Readable> {
        let Whereabouts { pid, token_address } = &*self.mailbox(peer)?.whereabouts;
        let (readable, mut seen) = (Readable { pid: pid.load(Relaxed) }, [0; 8]);
        // SAFETY: `seen` has room.
        let read = unsafe { readable.read(token_address.load(Relaxed), seen.as_mut_ptr(), 8) };
        (read && seen == token(peer).to_ne_bytes()).then_some(readable)
    }
}
