//! A bounded log of what happens to incoming messages, for tools.
//!
//! Events are noted under the lock, perhaps by the helper thread. The first one in an empty log
//! starts a task that calls out, and so tells the observer on an application thread.

use super::Engine;
use crate::{Context, Envelope, Status, Step, Task};

/// The most events that wait to be taken. Any more are only counted.
const CAPACITY: usize = 4096;

/// What can happen to a message at its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    /// It can now be matched.
    Arrived,
    /// It was bound to a receive.
    Matched,
}

/// One sort of event in one context.
pub type Topic = (Context, Happening);

/// Something that happened to a message.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// What.
    pub happening: Happening,
    /// When, by the observer's clock.
    pub time: i64,
    /// The message's envelope.
    pub envelope: Envelope,
    /// The message's size.
    pub bytes: usize,
}

/// Whoever wants the events.
#[derive(Clone, Copy)]
pub struct Observer {
    /// Stamps events. It runs under the lock.
    pub clock: fn() -> i64,
    /// Says that there are events. It runs on an application thread with no lock held, and not
    /// again until [`Engine::take_events`] has been called.
    pub collect: fn(),
}

/// What has happened since the log was last emptied.
#[derive(Debug, Default)]
pub struct Events {
    /// In order.
    pub kept: Vec<Event>,
    /// How many came after those, and found no room.
    pub dropped: Vec<(Topic, u64)>,
}

pub(super) struct Log {
    observer: Observer,
    topics: Vec<Topic>,
    events: Events,
}

impl Engine {
    /// Logs these topics from now on, and no others.
    pub fn observe(&mut self, topics: Vec<Topic>, observer: Observer) {
        let events = self.take_events();
        self.log = (!topics.is_empty()).then(|| Box::new(Log { observer, topics, events }));
    }

    /// Empties the log.
    pub fn take_events(&mut self) -> Events {
        self.log.as_mut().map(|log| std::mem::take(&mut log.events)).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn note(&mut self, happenings: &[Happening], envelope: Envelope, bytes: usize) {
        if self.log.is_some() | self.tap.is_some() {
            self.record(happenings, envelope, bytes);
        }
    }

    #[cold]
    #[inline(never)]
    fn record(&mut self, happenings: &[Happening], envelope: Envelope, bytes: usize) {
        if let Some(tap) = self.tap.as_mut().filter(|_| happenings.contains(&Happening::Matched)) {
            tap.matched(envelope, bytes);
        }
        let Some(Log { observer, topics, events }) = self.log.as_deref_mut() else { return };
        let was_empty = events.kept.is_empty();
        for &happening in happenings {
            let topic = (envelope.context, happening);
            if !topics.contains(&topic) {
                continue;
            }
            if events.kept.len() < CAPACITY {
                events.kept.push(Event { happening, time: (observer.clock)(), envelope, bytes });
            } else if let Some((_, count)) = events.dropped.iter_mut().find(|(t, _)| *t == topic) {
                *count += 1;
            } else {
                events.dropped.push((topic, 1));
            }
        }
        if was_empty && !events.kept.is_empty() {
            let courier = Box::new(Courier(Some(observer.collect)));
            let request = self.spawn(Context::default(), courier);
            self.release(request);
        }
    }
}

/// Makes one call to the observer.
struct Courier(Option<fn()>);

impl Task for Courier {
    fn advance(&mut self, _: &mut Engine) -> Step {
        if self.0.is_some() { Step::CallOut } else { Step::Done(Status::default()) }
    }

    fn call_out(&mut self) {
        if let Some(collect) = self.0.take() {
            collect();
        }
    }
}
