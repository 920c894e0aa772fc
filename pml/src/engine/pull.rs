//! Taking an offered message straight from the sender's memory.
//!
//! Through shared memory, two CPUs copy at once, and finish sooner than one copy by the kernel
//! would. So the kernel's copy is for when the sender's CPU is not to be had: it is outside MPI, or
//! ranks take turns on CPUs.

use bootstrap::ProcessId;
use transport::Readable;

use super::Engine;
use crate::RequestId;
use crate::wire::{LONGEST_PULL, SHORTEST_PULL};

/// How much of a reduction's operand is fetched at a time, to be combined while it is in cache.
const OPERAND_PIECE: usize = 128 << 10;

/// Whether one process can read another's memory.
#[derive(Clone, Copy, Default)]
pub(super) enum Access {
    #[default]
    Untried,
    Granted(Readable),
    Denied,
}

impl Engine {
    /// Fills a matched receive from the `len` bytes at `address` in the sender, if that is possible
    /// and pays. Returns whether it did.
    pub(super) fn pull(
        &mut self,
        id: RequestId,
        from: ProcessId,
        address: usize,
        len: usize,
    ) -> bool {
        let request = &self.requests[id];
        let Some((buffer, _)) = request.buffer.span() else { return false };
        if address == 0 || !(SHORTEST_PULL..=LONGEST_PULL).contains(&len) || len > request.room() {
            return false;
        }
        let Some(sender) = self.readable_if_busy(from) else { return false };
        os::jitter::point();
        let request = &mut self.requests[id];
        if request.reduction.is_none() {
            // SAFETY: the receive's cursor vouches for the buffer, and the message fits.
            return unsafe { sender.read(address, buffer, len) };
        }
        self.operand.resize(OPERAND_PIECE, 0);
        for done in (0..len).step_by(OPERAND_PIECE) {
            let piece = &mut self.operand[..OPERAND_PIECE.min(len - done)];
            // SAFETY: `piece` is ours to write.
            if !unsafe { sender.read(address + done, piece.as_mut_ptr(), piece.len()) } {
                assert!(done == 0, "part of a peer's send buffer cannot be read");
                return false;
            }
            request.put(piece);
        }
        true
    }

    fn readable_if_busy(&mut self, sender: ProcessId) -> Option<Readable> {
        if self.transport.is_distant(sender) {
            return None;
        }
        let host = self.transport.host()?;
        if !(host.is_crowded() || host.is_unattended(sender)) {
            return None;
        }
        let access = &mut self.peers.get(sender).access;
        if matches!(access, Access::Untried) {
            *access = host.try_reading(sender).map_or(Access::Denied, Access::Granted);
        }
        match *access {
            Access::Granted(readable) => Some(readable),
            _ => None,
        }
    }
}
