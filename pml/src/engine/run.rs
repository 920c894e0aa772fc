//! Taking in the pieces of a message one after another, without the way round the progress loop.
//!
//! A piece's copy pushes the engine's state out of the first-level cache, so each line of it that
//! is touched between two pieces holds up the next.

use bootstrap::ProcessId;

use super::peer::Partial;
use super::{Engine, bytes_of};
use crate::RequestId;
use crate::request::Stage;
use crate::wire::{CACHED_TAIL, Header, Kind};

/// The most pieces in a run, so that one long message cannot hold up all else.
const LONGEST: usize = 32;

impl Engine {
    /// Consumes the frames right behind the present one, as far as they have `header` and so continue
    /// its message. The last of them becomes the present one.
    #[inline(never)]
    pub(super) fn consume_run(&mut self, from: ProcessId, header: Header) {
        let peer = self.peers.get(from);
        if self.transport.next_label() != Some(header.label(peer.next_in)) {
            return;
        }
        let (id, is_accepted) = match (header.kind, &peer.partial, peer.taker_of_lead) {
            (Kind::More, &Partial::Matched(id), _) => (id, false),
            (Kind::Lead, _, Some(id)) => (id, true),
            (Kind::Data, ..) => (RequestId::from_bits(header.detail), true),
            _ => return,
        };
        let request = &mut self.requests[id];
        let mut missing = request.missing();
        for _ in 0..LONGEST {
            let frame = self.transport.advance();
            peer.next_in.advance();
            self.counters.frames_consumed = self.counters.frames_consumed.wrapping_add(1);
            self.inflow -= if is_accepted { frame.len } else { 0 };
            request.put_piece(bytes_of(&frame), is_accepted && self.inflow >= CACHED_TAIL);
            missing -= frame.len;
            if missing == 0 {
                return self.finish(id);
            }
            if self.transport.next_label() != Some(header.label(peer.next_in)) {
                break;
            }
        }
        request.stage = Stage::Receiving { missing };
    }
}
