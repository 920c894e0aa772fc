//! Sending operations.
//!
//! Each notice waits until its target has room, so a flood ties up a bounded amount of memory at
//! both ends. An accumulate returns only when its last piece has left, which keeps them in order.

use datatype::Cursor;
use pml::{Engine, Mode, RequestId};

use super::Messenger;
use super::ledger::{Ledger, Unanswered};
use super::wire::{Flow, Head, PIECE, Verb};
use crate::access::Place;
use crate::{Completion, Update, lock};

/// An operation on its way out.
struct Outgoing {
    rank: u32,
    head: Head,
    /// If it gets replies, where their data goes. The ledger has it from the first notice on.
    result: Option<Cursor>,
    is_answered: bool,
    completion: Completion,
    is_numbered: bool,
    request: RequestId,
}

impl Messenger {
    pub(crate) fn put(
        &self,
        rank: u32,
        place: Place<'_>,
        mut data: Cursor,
        completion: Completion,
    ) -> RequestId {
        let len = data.remaining();
        if self.is_own(rank) {
            self.open_own(place, len).unwrap_or_default().copy_from(&mut data);
            return RequestId::DONE;
        }
        if len <= PIECE {
            let mut put = self.prepare(rank, place, len, None, completion);
            return self.emit(&mut put, Verb::Put, data, 0, |_, _| {});
        }
        let mut put = self.prepare(rank, place, len, Some(Cursor::empty()), completion);
        self.emit(&mut put, Verb::LongPut, Cursor::empty(), 0, |engine, id| {
            let route = self.shared.wire.data_route(rank, Flow::ToTarget, id);
            let send = engine.isend(route, std::mem::take(&mut data), Mode::Standard);
            engine.release(send);
        })
    }

    pub(crate) fn get(
        &self,
        rank: u32,
        place: Place<'_>,
        mut buffer: Cursor,
        completion: Completion,
    ) -> RequestId {
        let len = buffer.remaining();
        if self.is_own(rank) {
            buffer.copy_from(&mut self.open_own(place, len).unwrap_or_default());
            return RequestId::DONE;
        }
        if len <= PIECE {
            let mut get = self.prepare(rank, place, len, Some(buffer), completion);
            return self.emit(&mut get, Verb::Get, Cursor::empty(), len, |_, _| {});
        }
        let mut get = self.prepare(rank, place, len, Some(Cursor::empty()), completion);
        self.emit(&mut get, Verb::LongGet, Cursor::empty(), 0, |engine, id| {
            let (wire, shared) = (&self.shared.wire, self.shared.clone());
            let receive = engine
                .irecv(wire.data_pattern(rank, Flow::ToOrigin, id), std::mem::take(&mut buffer));
            wire.after(engine, receive, move |engine| {
                lock(&shared.ledger).answer(engine, rank, id, 0, &[])
            });
        })
    }

    pub(crate) fn accumulate(
        &self,
        rank: u32,
        place: Place<'_>,
        len: usize,
        mut update: Update,
        completion: Completion,
    ) -> RequestId {
        if self.is_own(rank) {
            self.accumulate_own(place, len, update);
            return RequestId::DONE;
        }
        let verb = if update.result.is_some() { Verb::Fetch } else { Verb::Update };
        update.result.iter_mut().for_each(|result| result.truncate(len));
        let mut outgoing = self.prepare(rank, place, len, update.result, completion);
        outgoing.head.set_update(update.rule, update.element);
        let mut remaining = len;
        while remaining > 0 {
            let piece = Update::piece(update.element, remaining, PIECE);
            let (sent, owed) =
                (update.rule.operand_len(piece), if verb == Verb::Fetch { piece } else { 0 });
            self.emit(&mut outgoing, verb, update.operand.first(sent), owed, |_, _| {});
            update.operand.skip(sent);
            remaining -= piece;
        }
        outgoing.request
    }

    fn is_own(&self, rank: u32) -> bool {
        rank == self.shared.wire.channel().rank()
    }

    /// Our own memory needs no notice, but a refusal is reported like any other target's.
    fn open_own(&self, place: Place<'_>, len: usize) -> Option<Cursor> {
        let target = self.shared.memory.open(place, len);
        if target.is_none() {
            let head = Head::access(Verb::Refused, place.offset, len);
            self.ledger().refusal.get_or_insert((self.shared.wire.channel().rank(), head));
        }
        target
    }

    fn accumulate_own(&self, place: Place<'_>, len: usize, mut update: Update) {
        let Some(mut target) = self.open_own(place, len) else { return };
        while target.remaining() > 0 {
            let piece = Update::piece(update.element, target.remaining(), PIECE);
            // The handler applies everyone else's under this lock.
            let _engine = self.pml.lock();
            update.apply(&mut target, piece);
        }
    }

    /// Describes the target's data to it, unless that is one span.
    fn prepare(
        &self,
        rank: u32,
        place: Place<'_>,
        len: usize,
        result: Option<Cursor>,
        completion: Completion,
    ) -> Outgoing {
        let Place { offset, count, datatype } = place;
        let mut outgoing = Outgoing {
            rank,
            head: Head::access(Verb::Layout, offset, len),
            is_answered: result.is_some(),
            result,
            completion,
            is_numbered: false,
            request: RequestId::DONE,
        };
        if datatype.is_contiguous(count) {
            outgoing.head.offset = offset.wrapping_add(datatype.true_lb()) as i64;
            return outgoing;
        }
        outgoing.head.described = true;
        let mut layout = datatype.encode();
        layout.extend((count as u64).to_le_bytes());
        for piece in layout.chunks(PIECE) {
            // SAFETY: `emit` has copied the bytes when it returns.
            self.emit(&mut outgoing, Verb::Layout, unsafe { Cursor::reading(piece) }, 0, |_, _| {});
        }
        outgoing
    }

    /// Sends the operation's next notice once there is room, asking for `owed` bytes in reply.
    /// Then runs `follow` with the operation's number, still under the engine's lock.
    fn emit(
        &self,
        outgoing: &mut Outgoing,
        verb: Verb,
        mut body: Cursor,
        owed: usize,
        mut follow: impl FnMut(&mut Engine, u32),
    ) -> RequestId {
        let (rank, wire) = (outgoing.rank, &self.shared.wire);
        let process = wire.channel().group().process(rank);
        self.pml.wait_until(|engine| {
            let mut ledger = self.ledger();
            if ledger.locks_on_use && !self.lock_among_all(engine, &mut ledger, rank) {
                return None;
            }
            let link = ledger.link(rank);
            if engine.is_backlogged(process) || !link.has_room() {
                return None;
            }
            link.owed += owed;
            link.unconfirmed = !outgoing.is_answered;
            if !outgoing.is_numbered {
                self.number(engine, &mut ledger, outgoing);
            }
            drop(ledger);
            let mut head = outgoing.head;
            head.verb = verb;
            wire.notify(engine, rank, head, std::mem::take(&mut body));
            follow(engine, head.id);
            Some(outgoing.request)
        })
    }

    fn number(&self, engine: &mut Engine, ledger: &mut Ledger, outgoing: &mut Outgoing) {
        let id = ledger.number();
        (outgoing.head.id, outgoing.is_numbered) = (id, true);
        if let Some(result) = outgoing.result.take() {
            if outgoing.completion == Completion::Request {
                outgoing.request = engine.start_manual(self.shared.wire.context());
            }
            ledger.link(outgoing.rank).expect(Unanswered { id, result, request: outgoing.request });
        }
    }
}
