//! A few bytes that a checker sends along with a message, for whoever receives it.

use bootstrap::ProcessId;
use datatype::Cursor;

use super::Engine;
use crate::wire::{Header, Kind};
use crate::{Envelope, RequestId, Route};

pub(super) type Docket = Box<[u8]>;

impl Engine {
    /// Attaches `bytes` to the next message on a route, which is sent before the lock is let go.
    pub fn send_docket(&mut self, Route { to, envelope }: Route, bytes: &[u8]) {
        let header = Header { kind: Kind::Docket, envelope, detail: 0 };
        self.send_frame(to, header, bytes, Cursor::empty());
    }

    /// The docket of the message that has matched `receive`. Whoever may get one must take it.
    pub fn take_docket(&mut self, receive: RequestId) -> Option<Docket> {
        self.dockets.remove(&receive)
    }

    /// The dockets of the messages that have arrived and that no receive has taken.
    pub fn unreceived_dockets(&self) -> impl Iterator<Item = (Envelope, &[u8])> {
        let claimed = self.claimed.iter().map(|(_, (envelope, message))| (*envelope, message));
        let messages = self.unexpected.iter().chain(claimed);
        messages.filter_map(|(envelope, message)| Some((envelope, message.docket.as_deref()?)))
    }

    /// The docket of a message that arrives. A handler's own message may come in between the two.
    pub(super) fn docket_of(&mut self, from: ProcessId, envelope: Envelope) -> Option<Docket> {
        Some(self.peers.get(from).docket.take_if(|(its, _)| *its == envelope)?.1)
    }

    pub(super) fn file_docket(&mut self, receive: RequestId, docket: Option<Docket>) {
        if let Some(docket) = docket {
            self.dockets.insert(receive, docket);
        }
    }
}
