//! The handler of a window's notices. It runs under the engine's lock, on whichever thread makes
//! progress, and does at most one notice's worth of copying or arithmetic at a time.

use std::sync::Arc;

use datatype::{Cursor, Datatype, Predefined};
use pml::{Engine, Envelope, Handler, Mode};
use rustc_hash::FxHashMap;

use super::Shared;
use super::queue::{Claim, LockQueue};
use super::wire::{Flow, Head, PIECE, Verb};
use crate::access::Place;
use crate::{LockKind, Update, lock};

/// An origin and its number for an operation. Its threads may interleave several.
type Key = (u32, u32);

/// An accumulate with pieces still to come.
struct Stream {
    /// `None` if it was refused.
    target: Option<Cursor>,
    remaining: usize,
}

pub(super) struct Server {
    shared: Arc<Shared>,
    layouts: FxHashMap<Key, Vec<u8>>,
    streams: FxHashMap<Key, Stream>,
    lock: LockQueue,
    /// Holds the old values of one piece.
    fetched: Vec<u8>,
}

impl Handler for Server {
    fn handle(
        &mut self,
        engine: &mut Engine,
        Envelope { source: origin, .. }: Envelope,
        notice: &[u8],
    ) {
        let (head, body) = Head::parse(notice);
        let Head { id, len, .. } = head;
        match head.verb {
            Verb::Layout => self.layouts.entry((origin, id)).or_default().extend_from_slice(body),
            Verb::Put => {
                // SAFETY: the cursor is read at once.
                self.open(engine, origin, head)
                    .unwrap_or_default()
                    .copy_from(&mut unsafe { Cursor::reading(body) });
            }
            Verb::Get => {
                let data = self.open(engine, origin, head).unwrap_or_default();
                self.shared.reply(engine, origin, id, len as usize, data);
            }
            Verb::LongPut => self.receive(engine, origin, head),
            Verb::LongGet => {
                let data = self.open(engine, origin, head).unwrap_or_default();
                let send = engine.isend(
                    self.shared.wire.data_route(origin, Flow::ToOrigin, id),
                    data,
                    Mode::Standard,
                );
                engine.release(send);
            }
            Verb::Update | Verb::Fetch => self.update(engine, origin, head, body),
            Verb::LockShared | Verb::LockExclusive | Verb::LockAmongAll => {
                let kind = if head.verb == Verb::LockExclusive {
                    LockKind::Exclusive
                } else {
                    LockKind::Shared
                };
                self.lock.ask(
                    Claim { origin, id, kind },
                    (head.verb == Verb::LockAmongAll).then_some(head.offset),
                );
                self.grant(engine);
            }
            Verb::Unlock | Verb::UnlockAndFlush | Verb::Flush => {
                if head.verb != Verb::Unlock {
                    self.shared.reply(engine, origin, id, 0, Cursor::empty());
                }
                if head.verb != Verb::Flush {
                    self.lock.release();
                    self.grant(engine);
                }
            }
            Verb::Reply => {
                let mut ledger = lock(&self.shared.ledger);
                ledger.newest_age_seen = ledger.newest_age_seen.max(head.offset);
                ledger.answer(engine, origin, id, len as usize, body);
            }
            Verb::Refused => _ = lock(&self.shared.ledger).refusal.get_or_insert((origin, head)),
        }
    }
}

impl Shared {
    fn reply(&self, engine: &mut Engine, origin: u32, id: u32, len: usize, data: Cursor) {
        self.wire.notify(
            engine,
            origin,
            Head { len: len as u64, ..Head::new(Verb::Reply, id) },
            data,
        );
    }
}

impl Server {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let (layouts, streams) = Default::default();
        Self { shared, layouts, streams, lock: LockQueue::default(), fetched: Vec::new() }
    }

    /// The data that an operation is about. If it is not ours to give, the origin is told.
    fn open(&mut self, engine: &mut Engine, origin: u32, head: Head) -> Option<Cursor> {
        let len = head.len as usize;
        let described = head.described.then(|| self.take_layout((origin, head.id)));
        let (count, datatype) = match &described {
            Some((count, datatype)) => (*count, datatype),
            None => (len, Datatype::predefined(Predefined::Byte)),
        };
        let data =
            self.shared.memory.open(Place { offset: head.offset as isize, count, datatype }, len);
        if data.is_none() {
            self.shared.wire.notify(
                engine,
                origin,
                Head { verb: Verb::Refused, ..head },
                Cursor::empty(),
            );
        }
        data
    }

    fn take_layout(&mut self, key: Key) -> (usize, Datatype) {
        let layout = self.layouts.remove(&key).unwrap_or_default();
        let (encoded, count) = layout.split_last_chunk().expect("a layout ends with a count");
        (
            u64::from_le_bytes(*count) as usize,
            Datatype::decode(encoded).expect("a member encoded the type"),
        )
    }

    /// A refused put is received into nothing, which drops its data.
    fn receive(&mut self, engine: &mut Engine, origin: u32, head: Head) {
        let buffer = self.open(engine, origin, head).unwrap_or_default();
        let (wire, shared) = (&self.shared.wire, self.shared.clone());
        let receive = engine.irecv(wire.data_pattern(origin, Flow::ToTarget, head.id), buffer);
        wire.after(engine, receive, move |engine| {
            shared.reply(engine, origin, head.id, 0, Cursor::empty())
        });
    }

    /// Applies the next piece of an accumulate, straight from its notice.
    fn update(&mut self, engine: &mut Engine, origin: u32, head: Head, operand: &[u8]) {
        let (key, len, (rule, element)) = ((origin, head.id), head.len as usize, head.update());
        let begun = if len > PIECE { self.streams.remove(&key) } else { None };
        let mut stream = begun
            .unwrap_or_else(|| Stream { target: self.open(engine, origin, head), remaining: len });
        let piece = Update::piece(element, stream.remaining, PIECE);
        let mut old_values = None;
        if let Some(target) = &mut stream.target {
            if head.verb == Verb::Fetch {
                self.fetched.resize(piece.max(self.fetched.len()), 0);
                // SAFETY: the vector has `piece` bytes, and is left alone until the reply has gone.
                old_values = Some(unsafe { Cursor::bytes(self.fetched.as_mut_ptr(), piece) });
            }
            // SAFETY: the cursor is read at once.
            let operand = unsafe { Cursor::reading(operand) };
            Update { rule, element, operand, result: old_values.clone() }.apply(target, piece);
        }
        if head.verb == Verb::Fetch {
            self.shared.reply(engine, origin, head.id, piece, old_values.unwrap_or_default());
        }
        stream.remaining -= piece;
        if stream.remaining > 0 {
            self.streams.insert(key, stream);
        }
    }

    fn grant(&mut self, engine: &mut Engine) {
        while let Some(Claim { origin, id, .. }) = self.lock.grant() {
            let head = Head { offset: self.lock.newest_age, ..Head::new(Verb::Reply, id) };
            self.shared.wire.notify(engine, origin, head, Cursor::empty());
        }
    }
}
