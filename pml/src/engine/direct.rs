//! Copying an offered message straight out of the sender's heap.
//!
//! The receiver needs nobody for that. If its buffer is in its own heap, it invites the sender to
//! copy from the other end meanwhile.

use bootstrap::ProcessId;
use transport::{Heap, Nearness, Spot, View};
use zerocopy::IntoBytes;

use super::Engine;
use crate::RequestId;
use crate::request::Stage;
use crate::wire::{
    CROWDED_CACHE_TURNOVER, Header, Invitation, Kind, LONGEST_DIRECT, Offer,
    SHORTEST_CROWDED_DIRECT, SHORTEST_CROWDED_SPLIT, SHORTEST_CROWDED_UNCACHED, SHORTEST_SPLIT,
    SHORTEST_UNCACHED,
};

/// A copy that is cut into pieces of whole lines, but for the last.
struct Pieces {
    from: *const u8,
    to: *mut u8,
    len: usize,
    is_uncached: bool,
}

impl Pieces {
    /// Taking a piece moves a cache line between the ranks, which is little beside copying this.
    const SHORTEST: usize = 32 << 10;
    const MOST: usize = 32;

    fn each(&self) -> usize {
        self.len.div_ceil(Self::MOST).next_multiple_of(Self::SHORTEST)
    }

    fn count(&self) -> u8 {
        self.len.div_ceil(self.each()) as u8
    }

    /// Copies the pieces that `take` names, and returns how many they were.
    ///
    /// # Safety
    /// Both buffers are valid, and nobody else writes those pieces.
    unsafe fn copy(&self, take: impl FnMut() -> Option<u8>) -> usize {
        let copy = if self.is_uncached { os::bytes::stream } else { os::bytes::copy };
        let copy_piece = |&piece: &u8| {
            let start = usize::from(piece) * self.each();
            let len = self.each().min(self.len - start);
            os::jitter::point();
            // SAFETY: the caller's, and the piece lies within both buffers.
            unsafe { copy(self.from.add(start), self.to.add(start), len) };
        };
        std::iter::from_fn(take).inspect(copy_piece).count()
    }
}

impl Engine {
    /// The heaps of the job, if `peer` has one of them.
    fn heap_shared_with(&mut self, peer: ProcessId) -> Option<&Heap> {
        let is_near =
            peer.job == self.transport.identity().0.job && !self.transport.is_distant(peer);
        self.host().filter(|_| is_near).map(|host| host.porch().heap())
    }

    /// Where `peer` finds these bytes, if they are of a length to be copied in one go.
    pub(super) fn spot_for(&mut self, peer: ProcessId, span: Option<(*mut u8, usize)>) -> Spot {
        let locate = |(bytes, len): (*mut u8, _)| self.heap_shared_with(peer)?.locate(bytes, len);
        let span = span.filter(|(_, len)| (1..=LONGEST_DIRECT).contains(len));
        span.and_then(locate).unwrap_or(Spot::NOWHERE)
    }

    /// Fills a matched receive from the sender's heap, if that is possible and pays. Returns
    /// whether the sender's buffer has served.
    pub(super) fn copy_from_heap(
        &mut self,
        id: RequestId,
        from: ProcessId,
        send: RequestId,
        offer: Offer,
    ) -> bool {
        let (Some(source), len) = (self.view_if_it_pays(from, offer), offer.len) else {
            return false;
        };
        let shortest = if from.job.is_crowded() { SHORTEST_CROWDED_SPLIT } else { SHORTEST_SPLIT };
        let room = self.requests[id].buffer.span().filter(|it| (shortest..=it.1).contains(&len));
        let target = self.spot_for(from, room.map(|(to, _)| (to, len)));
        let is_uncached = self.would_leave_the_cache(from, len);
        let is_whole = match room {
            Some((to, _)) if target != Spot::NOWHERE => {
                let pieces = Pieces { from: source.start(), to, len, is_uncached };
                self.copy_with_sender(id, from, send, target, &pieces)
            }
            _ => {
                // SAFETY: the sender leaves its bytes alone until we answer.
                self.requests[id].put_piece(
                    unsafe { std::slice::from_raw_parts(source.start(), len) },
                    is_uncached,
                );
                true
            }
        };
        if is_whole {
            self.finish(id);
        } else {
            self.requests[id].stage = Stage::Elsewhere;
            self.await_peer(from);
        }
        true
    }

    /// Counts a copy from the heap of `from`, and returns whether to write it past the caches.
    fn would_leave_the_cache(&mut self, from: ProcessId, len: usize) -> bool {
        if !from.job.is_crowded() || len < SHORTEST_CROWDED_UNCACHED {
            return len >= SHORTEST_UNCACHED;
        }
        let count = self.host().expect("a heap has a host").count_long_copy(len);
        let turnover = count - std::mem::replace(&mut self.peers.get(from).copy_count, count);
        len >= SHORTEST_UNCACHED || turnover >= CROWDED_CACHE_TURNOVER
    }

    fn view_if_it_pays(&mut self, from: ProcessId, offer: Offer) -> Option<View> {
        let Offer { spot, len, .. } = offer;
        let source = self.heap_shared_with(from)?.view(spot, len)?;
        let surely_pays =
            if from.job.is_crowded() { SHORTEST_CROWDED_DIRECT } else { SHORTEST_UNCACHED };
        let pays = !(Nearness::SAMPLE..surely_pays).contains(&len)
            // SAFETY: the message is longer than a sample.
            || unsafe { self.peers.get(from).nearness.judge(source.start()) }
            || self.is_sender_busy(from, offer);
        pays.then_some(source)
    }

    /// Returns whether we copied every piece. If not, the sender says when it has done the rest.
    fn copy_with_sender(
        &mut self,
        id: RequestId,
        sender: ProcessId,
        send: RequestId,
        target: Spot,
        pieces: &Pieces,
    ) -> bool {
        let me = self.transport.identity().0;
        let copy = self.host().expect("a heap has a host").split(me).begin(pieces.count());
        let invitation =
            Invitation { target, copy, receive: id.bits(), is_uncached: pieces.is_uncached };
        self.send_control(
            sender,
            Header::control(Kind::Invite, send.bits()),
            invitation.as_bytes(),
        );
        let split = self.host().expect("a heap has a host").split(me);
        // SAFETY: the sender leaves its bytes alone until we answer, the receive's cursor vouches
        // for the buffer, and each piece is taken once.
        unsafe { pieces.copy(|| split.take_first()) == pieces.count().into() }
    }

    pub(super) fn on_invite(&mut self, from: ProcessId, send: RequestId, invitation: Invitation) {
        let Invitation { target, copy, receive, is_uncached } = invitation;
        let (bytes, len) = self.requests[send].buffer.span().expect("the offer gave a spot");
        let host = self.host().expect("a heap has a host");
        let Some(target) = host.porch().heap().view(target, len) else { return };
        let split = host.split(from);
        let pieces = Pieces { from: bytes, to: target.start(), len, is_uncached };
        // SAFETY: the send has not been answered. If we get a piece, the receive waits for our word.
        if unsafe { pieces.copy(|| split.take_last(copy)) } > 0 {
            self.send_control(from, Header::control(Kind::Copied, receive), &[]);
        }
    }
}
