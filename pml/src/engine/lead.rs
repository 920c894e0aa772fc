//! Sending the start of a message right behind its offer, so that its receiver on this host has
//! something to copy while the acceptance travels.
//!
//! A *lead* is never kept: unless its offer has just found a receive that takes frames, it is dropped
//! unread and its bytes come again. So it needs no credit.

use bootstrap::ProcessId;
use transport::Spot;

use super::Engine;
use crate::RequestId;
use crate::request::Stage;
use crate::wire::{Header, Kind, LEAD, Offer};

impl Engine {
    /// Follows an offer that has just been made with a lead, if that is likely to be taken.
    pub(super) fn send_lead(&mut self, send: RequestId, to: ProcessId, offer: Offer) {
        let Offer { len, spot, is_sender_busy, .. } = offer;
        // A receive that the lead completed would leave the acceptance with nothing to ask for.
        if len <= LEAD || spot != Spot::NOWHERE || is_sender_busy || !self.is_pipelined(to) {
            return;
        }
        if !self.peers.get(to).awaits_offers {
            return;
        }
        let data = self.requests[send].buffer.first(LEAD);
        let lead = self.outgoing(to, Header::control(Kind::Lead, 0), data, None);
        // What has no room must not wait for it: the send may end, and free its buffer, at any time.
        let unsent = self.send_now(to, lead).map_or(0, |rest| rest.remaining());
        self.requests[send].stage = Stage::Offered { to, lead: (LEAD - unsent) as u32 };
    }

    pub(super) fn on_lead(&mut self, from: ProcessId, piece: &[u8]) {
        if let Some(receive) = self.peers.get(from).taker_of_lead {
            self.on_accepted_piece(from, receive, piece);
        }
    }
}
