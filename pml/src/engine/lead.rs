//! Sending a message, or its start, right behind its offer, so that its receiver on this host has
//! something to copy while the acceptance travels.
//!
//! A *lead* is never kept: unless its offer has just found a receive that takes frames, it is dropped
//! unread and its bytes come again. So it needs no credit.

use bootstrap::ProcessId;
use transport::Spot;

use super::Engine;
use crate::RequestId;
use crate::request::Stage;
use crate::wire::{EAGER_LIMIT, Header, Kind, LONGEST_LEAD, Offer};

impl Engine {
    /// Follows an offer that has just been made with a lead, if that is likely to be taken.
    pub(super) fn send_lead(&mut self, send: RequestId, to: ProcessId, offer: Offer) {
        let Offer { len, spot, is_sender_busy, .. } = offer;
        if len <= EAGER_LIMIT || spot != Spot::NOWHERE || is_sender_busy {
            return;
        }
        if !self.is_pipelined(to) || !self.peers.get(to).awaits_offers {
            return;
        }
        let len = len.min(LONGEST_LEAD);
        let data = self.requests[send].buffer.first(len);
        let lead = self.outgoing(to, Header::control(Kind::Lead, 0), data, None);
        // What has no room must not wait for it: the send may end, and free its buffer, at any time.
        let unsent = self.send_now(to, lead).map_or(0, |rest| rest.remaining());
        self.requests[send].stage = Stage::Offered { to, lead: (len - unsent) as u32 };
    }

    pub(super) fn on_lead(&mut self, from: ProcessId, piece: &[u8]) {
        if let Some(receive) = self.peers.get(from).taker_of_lead {
            self.on_accepted_piece(from, receive, piece);
        }
    }
}
