//! The sender's half of the protocols.

use bootstrap::ProcessId;
use datatype::Cursor;
use zerocopy::IntoBytes;

use super::Engine;
use super::backlog::Outgoing;
use crate::request::Stage;
use crate::wire::{EAGER_LIMIT, Header, Kind, SMALLEST_PIECE, Terms, eager_cost};
use crate::{Pattern, RequestId, Route};

/// When a send may complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As soon as its buffer is free.
    Standard,
    /// Only once a receive has matched it.
    Synchronous,
}

impl Engine {
    /// Starts a send. Its buffer must stay untouched until the request is done.
    #[inline(always)]
    pub fn isend(&mut self, route: Route, mut data: Cursor, mode: Mode) -> RequestId {
        let len = data.remaining();
        let peer = self.peers.get(route.to);
        if mode == Mode::Standard
            && len <= SMALLEST_PIECE
            && peer.has_credit_for(len)
            && !peer.stuck
        {
            let header = Header { kind: Kind::Eager, envelope: route.envelope, detail: len as u32 };
            // SAFETY: the transport gives room for `len` bytes, which is all that remain.
            let fill = |frame| unsafe { data.pack(frame, len) };
            if peer.try_send(&mut self.transport, route.to, header, len, fill) {
                peer.credit -= eager_cost(len);
                self.counters.frames_sent += 1;
                self.counters.eager_bytes += len as u64;
                return RequestId::DONE;
            }
        }
        self.isend_in_steps(route, data, mode)
    }

    #[inline(never)]
    fn isend_in_steps(&mut self, route: Route, data: Cursor, mode: Mode) -> RequestId {
        let len = data.remaining();
        if mode == Mode::Standard && len <= EAGER_LIMIT && self.take_credit(route.to, len) {
            self.send_eager(route, data)
        } else {
            self.offer(route, data)
        }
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
        let Some(mut rest) = self.send_now(to, Outgoing::message(header, data, None)) else {
            return RequestId::DONE;
        };
        // Waiting for room is cheaper than a copy, unless an earlier send has waited in vain.
        let request = if self.peers.get(to).backlog.back().is_some_and(Outgoing::is_copied) {
            rest.copy();
            RequestId::DONE
        } else {
            let request = self.begin(Pattern::any(envelope.context), Stage::Elsewhere);
            rest.set_request(request);
            request
        };
        self.enqueue(to, rest);
        request
    }

    fn offer(&mut self, Route { to, envelope }: Route, data: Cursor) -> RequestId {
        let len = data.remaining() as u64;
        let request = self.begin(Pattern::any(envelope.context), Stage::Offered { to, data });
        let header = Header { kind: Kind::Offer, envelope, detail: request.bits() };
        self.send_control(to, header, Terms { len, request: request.bits() }.as_bytes());
        self.await_peer(to);
        request
    }

    pub(super) fn on_accept(&mut self, send: RequestId, terms: Terms) {
        let stage = std::mem::replace(&mut self.requests[send].stage, Stage::Elsewhere);
        let Stage::Offered { to, data } = stage else { panic!("a send was accepted twice") };
        self.counters.rendezvous_bytes += data.remaining() as u64;
        if terms.len == 0 {
            return self.finish(send);
        }
        let header = Header::control(Kind::Data, terms.request);
        self.enqueue(to, Outgoing::message(header, data, Some(send)));
    }

    /// Asks for an offer back. Either the answer or an acceptance will complete the send.
    pub(super) fn withdraw(&mut self, to: ProcessId, send: RequestId) {
        self.send_control(to, Header::control(Kind::Withdraw, send.bits()), &[]);
        self.await_peer(to);
    }
}
