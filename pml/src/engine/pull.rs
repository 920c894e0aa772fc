//! Taking an offered message straight from the sender's memory.
//!
//! Through shared memory, two CPUs copy at once, and finish sooner than one copy by the kernel
//! would. So the kernel's copy is for when the sender's CPU is not to be had: it is outside MPI,
//! many ranks take turns on CPUs, or a few do and the sender has other work.

use std::time::{Duration, Instant};

use bootstrap::ProcessId;
use transport::{Host, Readable};

use super::Engine;
use crate::RequestId;
use crate::wire::{LONGEST_PULL, Offer, SHORTEST_CROWDED_PULL, SHORTEST_PULL};

/// How much of a reduction's operand is fetched at a time, to be combined while it is in cache.
const OPERAND_PIECE: usize = 128 << 10;

/// A sender gets a nanosecond to come back for each this many bytes, which is under a tenth of what
/// the kernel's copy would take.
const BYTES_PER_NANOSECOND_OF_GRACE: usize = 128;

/// Whether one process can read another's memory.
#[derive(Clone, Copy, Default)]
pub(super) enum Access {
    #[default]
    Untried,
    Granted(Readable),
    Denied,
}

impl Engine {
    /// Completes a matched receive from the sender's memory, if that is possible and pays. Returns
    /// whether it did.
    pub(super) fn pull(&mut self, id: RequestId, from: ProcessId, offer: Offer) -> bool {
        self.read_through_kernel(id, from, offer).then(|| self.finish(id)).is_some()
    }

    fn read_through_kernel(&mut self, id: RequestId, from: ProcessId, offer: Offer) -> bool {
        let (request, Offer { len, address, .. }) = (&self.requests[id], offer);
        let Some((buffer, _)) = request.buffer.span() else { return false };
        if address == 0 || !(SHORTEST_PULL..=LONGEST_PULL).contains(&len) || len > request.room() {
            return false;
        }
        let Some(sender) = self.readable_if_busy(from, offer) else { return false };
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

    /// Whether a sender on this host would be slow to do its half of two copies.
    pub(super) fn is_sender_busy(&mut self, sender: ProcessId, offer: Offer) -> bool {
        let is_self = sender == self.transport.identity().0;
        let Some(host) = self.transport.host() else { return false };
        let is_burden = offer.is_sender_busy && offer.len >= SHORTEST_CROWDED_PULL;
        host.is_congested(sender)
            || (host.is_crowded() && is_burden)
            || stays_away(host, sender, if is_self { 0 } else { offer.len })
    }

    fn readable_if_busy(&mut self, sender: ProcessId, offer: Offer) -> Option<Readable> {
        if self.transport.is_distant(sender) || !self.is_sender_busy(sender, offer) {
            return None;
        }
        let host = self.transport.host()?;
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

/// Whether `sender` is outside MPI for longer than the moment between two calls, as far as `len`
/// bytes make it worth waiting to see.
fn stays_away(host: &Host, sender: ProcessId, len: usize) -> bool {
    let grace = Duration::from_nanos((len / BYTES_PER_NANOSECOND_OF_GRACE) as u64);
    let mut since = None;
    while host.is_unattended(sender) {
        if since.get_or_insert_with(Instant::now).elapsed() >= grace {
            return true;
        }
    }
    false
}
