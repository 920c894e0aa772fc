//! The shared file pointer.
//!
//! Rank 0 keeps it in its own memory and answers for it from a handler, which the helper thread
//! runs while that rank computes. It needs neither a side file nor a lock on one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use datatype::Cursor;
use pml::{Channel, Engine, Envelope, Group, Handler, Mode, Pattern, Pml, Route, Step, Task};
use zerocopy::{FromBytes, IntoBytes};

use crate::data::lend;
use crate::runner::Finish;

const KEEPER: u32 = 0;

pub(crate) struct SharedPointer {
    pml: &'static Pml,
    channel: Channel,
    /// In etypes. Only the keeper's counts. It guards no other memory.
    value: Arc<AtomicU64>,
    /// Numbers the questions, so that each thread gets its own answer.
    questions: AtomicU32,
}

impl SharedPointer {
    /// A pointer at the keeper's `start`. All ranks of the file make theirs together.
    pub fn new(pml: &'static Pml, file: &Channel, start: u64) -> Self {
        let (channel, value) = (file.duplicate(), Arc::new(AtomicU64::new(start)));
        if channel.rank() == KEEPER && channel.size() > 1 {
            let keeper = Keeper { group: channel.group().clone(), value: value.clone() };
            pml.lock().listen(channel.context(), Box::new(keeper));
        }
        Self { pml, channel, value, questions: AtomicU32::new(0) }
    }

    /// Moves the pointer on, and gives where it was.
    pub fn advance(&self, etypes: u64) -> u64 {
        if self.channel.rank() == KEEPER {
            return self.value.fetch_add(etypes, Relaxed);
        }
        let tag = (self.questions.fetch_add(1, Relaxed) & i32::MAX as u32).cast_signed();
        let pattern = Pattern::new(self.channel.context(), Some(KEEPER), Some(tag));
        let mut before = 0u64;
        let mut engine = self.pml.lock();
        // SAFETY: `before` is left alone until the receive has ended.
        let answer = engine.irecv(pattern, unsafe { lend(before.as_mut_bytes()) });
        engine.notify(self.channel.route(KEEPER, tag), etypes.as_bytes(), Cursor::empty());
        drop(engine);
        self.pml.wait(answer);
        before
    }

    /// On rank 0, sets the pointer and gives where it was.
    pub fn replace(&self, offset: u64) -> u64 {
        debug_assert_eq!(self.channel.rank(), KEEPER);
        self.value.swap(offset, Relaxed)
    }

    /// Stops answering. No rank may ask any more.
    pub fn close(&self) {
        self.pml.lock().unlisten(self.channel.context());
    }
}

struct Keeper {
    group: Group,
    value: Arc<AtomicU64>,
}

impl Handler for Keeper {
    fn handle(&mut self, engine: &mut Engine, question: Envelope, bytes: &[u8]) {
        let etypes = u64::read_from_bytes(bytes).expect("a question is one number");
        let envelope = Envelope { source: KEEPER, ..question };
        let route = Route { to: self.group.process(question.source), envelope };
        let answer = Answer { route, before: self.value.fetch_add(etypes, Relaxed), send: None };
        let request = engine.spawn(question.context, Box::new(answer));
        engine.release(request);
    }
}

/// Owns the bytes of an answer until they have left.
struct Answer {
    route: Route,
    before: u64,
    send: Option<Finish>,
}

impl Task for Answer {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        let send = self.send.get_or_insert_with(|| {
            // SAFETY: the task is boxed, and ends only when the send has.
            let bytes = unsafe { lend(self.before.as_mut_bytes()) };
            Finish(engine.isend(self.route, bytes, Mode::Standard))
        });
        send.advance(engine)
    }
}
