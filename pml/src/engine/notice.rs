//! Active messages: frames that go to a handler instead of a receive.

use bootstrap::ProcessId;
use datatype::Cursor;
use rustc_hash::FxHashMap;
use transport::Room;

use super::Engine;
use super::backlog::{Outgoing, gather};
use crate::wire::{Header, Kind, NOTICE_LIMIT};
use crate::{Context, Envelope, Handler, Route};

#[derive(Default)]
pub(super) struct Listeners {
    /// A handler is out of its place while it runs.
    handlers: FxHashMap<Context, Option<Box<dyn Handler>>>,
    /// Notices that came before their handler.
    early: Vec<(Envelope, Box<[u8]>)>,
}

impl Engine {
    /// Has `handler` serve the notices of `context`, starting with those that have already come.
    pub fn listen(&mut self, context: Context, handler: Box<dyn Handler>) {
        if self.listeners.handlers.insert(context, Some(handler)).is_none() {
            self.duties += 1;
        }
        let early = &mut self.listeners.early;
        let early: Vec<_> = early.extract_if(.., |(it, _)| it.context == context).collect();
        let progressing = std::mem::replace(&mut self.progressing, true);
        for (envelope, bytes) in early {
            self.on_notice(envelope, &bytes);
        }
        self.progressing = progressing;
    }

    /// Drops the handler of `context`.
    pub fn unlisten(&mut self, context: Context) {
        if self.listeners.handlers.remove(&context).is_some() {
            self.duties -= 1;
        }
    }

    /// Sends `head` and `body` as one notice, in order with all else that goes to that process.
    ///
    /// Both buffers are free on return. Notices take no credit, so a caller that can send many
    /// waits while the process [is backlogged](Engine::is_backlogged).
    pub fn notify(&mut self, Route { to, envelope }: Route, head: &[u8], body: Cursor) {
        let len = head.len() + body.remaining();
        assert!(len <= NOTICE_LIMIT, "a notice of {len} bytes is too long");
        self.tap_sent(Route { to, envelope }, len);
        let header = Header { kind: Kind::Notice, envelope, detail: 0 };
        self.send_frame(to, header, head, body);
        self.counters.notice_bytes += len as u64;
        self.await_peer(to);
    }

    /// Sends `head` and `body` as one frame, which is copied only if it has to wait.
    pub(super) fn send_frame(
        &mut self,
        to: ProcessId,
        header: Header,
        head: &[u8],
        mut body: Cursor,
    ) {
        let body_len = body.remaining();
        let len = head.len() + body_len;
        // SAFETY: the transport gives room for both parts, in memory that is neither's.
        let fill = |Room { start: frame, .. }| unsafe {
            frame.copy_from_nonoverlapping(head.as_ptr(), head.len());
            body.pack(frame.add(head.len()), body_len);
        };
        let peer = self.peers.get(to);
        if peer.backlog.is_empty() && peer.try_send(&mut self.transport, to, header, len, fill) {
            self.counters.frames_sent += 1;
        } else {
            self.enqueue(to, Outgoing::frame(header, gather(head, &mut body)));
        }
    }

    pub(super) fn on_notice(&mut self, envelope: Envelope, bytes: &[u8]) {
        let place = self.listeners.handlers.get_mut(&envelope.context);
        let Some(mut handler) = place.and_then(Option::take) else {
            return self.listeners.early.push((envelope, bytes.into()));
        };
        handler.handle(self, envelope, bytes);
        if let Some(place) = self.listeners.handlers.get_mut(&envelope.context) {
            place.get_or_insert(handler);
        }
    }
}
