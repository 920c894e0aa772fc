//! The sender's half of the protocols.

use bootstrap::ProcessId;
use datatype::Cursor;
use transport::{FRAME_LIMIT, SHORTEST_ON_TRAY, Spot};
use zerocopy::IntoBytes;

use super::Engine;
use super::backlog::Outgoing;
use crate::request::Stage;
use crate::wire::{
    Acceptance, Delivery, EAGER_LIMIT, Header, Kind, LONGEST_REGISTERED, Offer,
    SCATTERED_EAGER_LIMIT, SHORTEST_PULL, eager_cost,
};
use crate::{Envelope, Pattern, RequestId, Route};

// `send_short` counts on a message too short to be pulled being one frame, and fit to go eagerly.
const _: () = assert!(SHORTEST_PULL <= FRAME_LIMIT && SHORTEST_PULL <= EAGER_LIMIT);

/// When a send may complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As soon as its buffer is free.
    Standard,
    /// Like `Standard`, but it waits for its receive if that may save a copy: from a heap, or in a
    /// large crowd.
    Patient,
    /// Only once a receive has matched it.
    Synchronous,
}

/// What becomes of an offer or a registered message.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Accepted(Acceptance),
    Pulled,
    Taken,
    Withdrawn,
}

impl Engine {
    /// Starts a send. Its buffer must stay untouched until the request is done.
    #[inline(always)]
    pub fn isend(&mut self, route: Route, mut data: Cursor, mode: Mode) -> RequestId {
        self.tap_sent(route, data.remaining());
        if let (Mode::Standard | Mode::Patient, Some((bytes, len))) = (mode, data.span())
            // SAFETY: the cursor vouches for its bytes.
            && unsafe { self.send_short::<false>(route, bytes, len) }
        {
            return RequestId::DONE;
        }
        // The route in parts and a fresh cursor, or they would be in memory on the short way too. A
        // load that spans two recent stores waits for every store before them, those to the peer's
        // ring included.
        self.isend_in_steps(route.to, route.envelope, std::mem::take(&mut data), mode)
    }

    /// A hint that these sends, each a peer and a length, come next.
    ///
    /// A frame to an inbox ends with a fence, which waits for the frame's lines. Asking for all the
    /// lines first lets those waits overlap: a short scatter to 7 crowded ranks on two Zen 5 chiplets
    /// takes under half as long.
    #[inline]
    pub fn expect_burst(&mut self, sends: impl Iterator<Item = (ProcessId, usize)>) {
        for (to, len) in sends {
            if let Some(peer) = self.peers.known(to) {
                peer.link.expect_among_others(len);
            }
        }
    }

    /// Sends a message that is one frame to a busy peer, if nothing stands in the way. It goes in a
    /// lane, or to the inbox of a peer that `IS_CROWDED`.
    ///
    /// # Safety
    /// `len` bytes at `bytes` can be read.
    #[inline(always)]
    unsafe fn send_short<const IS_CROWDED: bool>(
        &mut self,
        route: Route,
        bytes: *const u8,
        len: usize,
    ) -> bool {
        let Some(peer) = self.peers.known(route.to) else { return false };
        let too_long = if IS_CROWDED { SHORTEST_PULL } else { SHORTEST_ON_TRAY };
        if len >= too_long || !peer.has_credit_for(len) || peer.stuck {
            return false;
        }
        let header = Header { kind: Kind::Eager, envelope: route.envelope, detail: len as u32 };
        // SAFETY: the transport gives room for `len` bytes, in memory that is not the user's.
        let fill = |frame: *mut u8| unsafe { os::bytes::copy(bytes, frame, len) };
        let label = header.label(peer.next_out);
        let is_sent = match IS_CROWDED {
            true => self.transport.try_send_in_crowd(&mut peer.link, label, len, fill),
            false => peer.link.try_send(label, len, fill),
        };
        if !is_sent {
            return false;
        }
        peer.next_out.advance();
        peer.credit -= eager_cost(len);
        self.counters.frames_sent += 1;
        self.counters.eager_bytes += len as u64;
        if !IS_CROWDED && len > os::cache::LINE {
            self.warmup = peer.link.upcoming(len);
        }
        true
    }

    #[inline(never)]
    fn isend_in_steps(
        &mut self,
        to: ProcessId,
        envelope: Envelope,
        data: Cursor,
        mode: Mode,
    ) -> RequestId {
        let (route, len) = (Route { to, envelope }, data.remaining());
        if to.job.is_crowded()
            && let (Mode::Standard | Mode::Patient, Some((bytes, len))) = (mode, data.span())
            // SAFETY: the cursor vouches for its bytes.
            && unsafe { self.send_short::<true>(route, bytes, len) }
        {
            return RequestId::DONE;
        }
        let eager = match mode {
            Mode::Standard => true,
            Mode::Patient if len < SHORTEST_PULL => true,
            Mode::Patient if self.spot_for(to, data.span()) != Spot::NOWHERE => false,
            Mode::Patient => {
                !self.host().is_some_and(|host| host.is_congested(to))
                    || data.span().is_none()
                    || self.peers.get(to).cannot_pull
                    || self.transport.is_distant(to)
            }
            Mode::Synchronous => false,
        };
        if eager
            && (len <= EAGER_LIMIT || self.may_skip_offer(to, &data))
            && self.take_credit(to, len)
        {
            self.send_eager(route, data)
        } else if mode == Mode::Synchronous
            && len <= LONGEST_REGISTERED
            && self.peers.get(to).has_spare_credit_for(len)
        {
            self.send_registered(route, data)
        } else {
            self.offer(route, data)
        }
    }

    /// Whether a message that is longer than programs can count on goes at once all the same.
    fn may_skip_offer(&mut self, to: ProcessId, data: &Cursor) -> bool {
        data.span().is_none()
            && data.remaining() <= SCATTERED_EAGER_LIMIT
            && self.transport.is_distant(to)
            && self.peers.get(to).has_spare_credit_for(data.remaining())
    }

    fn take_credit(&mut self, to: ProcessId, len: usize) -> bool {
        // A process that only sends has had no other reason to read the credit returned to it.
        while !self.peers.get(to).has_credit_for(len) {
            if self.progressing || !self.receive_frame() {
                return false;
            }
        }
        self.peers.get(to).credit -= eager_cost(len);
        true
    }

    fn send_eager(&mut self, Route { to, envelope }: Route, data: Cursor) -> RequestId {
        let len = data.remaining();
        self.counters.eager_bytes += len as u64;
        if self.peers.get(to).stuck {
            self.flush();
        }
        let header = Header { kind: Kind::Eager, envelope, detail: len as u32 };
        let Some(mut rest) = self.send_now(to, self.outgoing(to, header, data, None)) else {
            self.warmup = self.peers.get(to).link.upcoming(len);
            return RequestId::DONE;
        };
        // Waiting for room is cheaper than a copy, unless an earlier send has waited in vain.
        let request = if self.peers.get(to).backlog.back().is_some_and(Outgoing::is_copied) {
            rest.copy();
            RequestId::DONE
        } else {
            let request = self.start_manual(envelope.context);
            rest.set_request(request);
            request
        };
        self.enqueue(to, rest);
        request
    }

    /// Unlike an offer, it lets the receive end without a round trip.
    fn send_registered(&mut self, Route { to, envelope }: Route, data: Cursor) -> RequestId {
        let pattern = Pattern::new(envelope.context, None, Some(envelope.tag));
        let len = data.remaining();
        self.peers.get(to).credit -= eager_cost(len);
        let request = self.begin(pattern, Stage::Offered { to, lead: len as u32 }, Cursor::empty());
        let header = Header { kind: Kind::Registered, envelope, detail: request.bits() };
        self.send_frame(to, header, &[], data);
        self.await_peer(to);
        self.warmup = self.peers.get(to).link.upcoming(len);
        request
    }

    fn offer(&mut self, Route { to, envelope }: Route, data: Cursor) -> RequestId {
        let len = data.remaining();
        let address = data.span().map_or(0, |(bytes, _)| bytes.expose_provenance());
        let spot = self.spot_for(to, data.span());
        let pattern = Pattern::new(envelope.context, None, Some(envelope.tag));
        let is_sender_busy = self.duties > 0;
        let request = self.begin(pattern, Stage::Offered { to, lead: 0 }, data);
        let header = Header { kind: Kind::Offer, envelope, detail: request.bits() };
        let offer = Offer { len, address, spot, is_pushed: false, is_sender_busy };
        if self.is_unattended()
            && let Some(host) = self.host().filter(|host| host.is_crowded())
        {
            // The receiver may take our CPU as it wakes, and must not count on our coming to send.
            host.porch().set_unattended(true);
        }
        if !self.push(request, to, header, offer) {
            self.send_control(to, header, offer.as_bytes());
            self.send_lead(request, to, offer);
        }
        self.await_peer(to);
        self.warmup = self.peers.get(to).link.upcoming(len);
        request
    }

    pub(super) fn on_answer(&mut self, send: RequestId, answer: Answer) {
        let Stage::Offered { to, lead } = self.requests[send].stage else {
            panic!("a send was answered twice")
        };
        if self.hold_back(send, to, answer) {
            return;
        }
        let request = &mut self.requests[send];
        request.stage = Stage::Elsewhere;
        let data = std::mem::take(&mut request.buffer);
        match answer {
            Answer::Accepted(acceptance) => self.hand_over(send, to, data, lead, acceptance),
            Answer::Pulled => {
                self.peers.get(to).awaits_offers = false;
                self.counters.rendezvous_bytes += data.remaining() as u64;
                self.counters.pulled_bytes += data.remaining() as u64;
                self.finish(send);
            }
            Answer::Taken => {
                self.counters.rendezvous_bytes += u64::from(lead);
                self.finish(send);
            }
            Answer::Withdrawn => self.finish_cancelled(send),
        }
    }

    fn hand_over(
        &mut self,
        send: RequestId,
        to: ProcessId,
        mut data: Cursor,
        lead: u32,
        acceptance: Acceptance,
    ) {
        let peer = self.peers.get(to);
        (peer.cannot_pull, peer.awaits_offers) = (acceptance.cannot_pull, acceptance.was_awaited);
        self.counters.rendezvous_bytes += data.remaining() as u64;
        if acceptance.was_awaited {
            data.skip(lead as usize);
        }
        match acceptance.delivery {
            Delivery::Frames if data.remaining() > 0 => {
                let header = Header::control(Kind::Data, acceptance.receive);
                self.enqueue(to, self.outgoing(to, header, data, Some(send)));
            }
            Delivery::Parcel => self.dispatch_parcel(send, to, acceptance.receive, &data),
            Delivery::Frames | Delivery::Pushed => self.finish(send),
        }
    }

    /// Asks for an unmatched send back. Either the answer or a match will complete the send.
    pub(super) fn withdraw(&mut self, to: ProcessId, send: RequestId) {
        self.send_control(to, Header::control(Kind::Withdraw, send.bits()), &[]);
        self.await_peer(to);
    }
}
