//! Sending a parcel on the heels of its offer, which saves a round trip if the receive is posted.
//!
//! If it is not, the receiver's transport throws the bytes away, and the offer stands like any
//! other. So a push needs no credit. It is tried only while the peer's receives come first.

use bootstrap::ProcessId;
use transport::{Parcel, Room};

use super::Engine;
use super::send::Answer;
use crate::RequestId;
use crate::wire::{Header, LONGEST_PUSH, Offer, SHORTEST_PARCEL};

/// A parcel that has yet to leave. The buffer is not free until it has, whatever the peer says.
pub(super) struct Push {
    send: RequestId,
    missing: usize,
    answer: Option<Answer>,
}

impl Engine {
    /// Sends the offer of `send` and its bytes, if that is possible and likely to pay. Returns
    /// whether it did.
    pub(super) fn push(
        &mut self,
        send: RequestId,
        to: ProcessId,
        header: Header,
        offer: Offer,
    ) -> bool {
        let peer = self.peers.get(to);
        let Some((data, len)) = self.requests[send].buffer.span() else { return false };
        // All pushes have one ticket, so a second must not overtake the first.
        if !peer.awaits_offers || peer.push.is_some() || peer.stuck {
            return false;
        }
        if !(SHORTEST_PARCEL..=LONGEST_PUSH).contains(&len) || !self.transport.is_distant(to) {
            return false;
        }
        let offer = Offer { is_pushed: true, ..offer };
        // SAFETY: the transport gives room for an offer, which needs no alignment.
        let fill = |room: Room| unsafe { room.start.cast::<Offer>().write(offer) };
        peer.link.is_followed = true;
        let is_sent = peer.try_send(&mut self.transport, to, header, size_of::<Offer>(), fill);
        peer.link.is_followed = false;
        if is_sent {
            peer.push = Some(Push { send, missing: len, answer: None });
            self.counters.frames_sent += 1;
            let parcel = self.parcel(send, to, Parcel::PUSHED, data, len);
            // SAFETY: the send's cursor vouches for the buffer, and `hold_back` keeps the request
            // from ending before all bytes have been reported.
            unsafe { self.transport.dispatch(parcel) };
            // A thread that sleeps for all must take the report, or have the rest written.
            self.news = true;
        }
        is_sent
    }

    /// Keeps the answer to the offer of `send` if its push is still under way. Returns whether it
    /// did.
    pub(super) fn hold_back(&mut self, send: RequestId, to: ProcessId, answer: Answer) -> bool {
        let push = self.peers.get(to).push.as_mut().filter(|push| push.send == send);
        push.map(|push| push.answer = Some(answer)).is_some()
    }

    pub(super) fn on_pushed(&mut self, to: ProcessId, moved: usize) {
        let slot = &mut self.peers.get(to).push;
        slot.as_mut().expect("only a push moves an offer's bytes").missing -= moved;
        if let Some(Push { send, answer, .. }) = slot.take_if(|push| push.missing == 0) {
            self.parcels -= 1;
            answer.inspect(|&answer| self.on_answer(send, answer));
        }
    }
}
