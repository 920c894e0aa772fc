//! Keeps the ledger of a process under `--profile`, `--report` or `--trace`.

use std::hash::BuildHasher;

use bootstrap::CallName;
use bootstrap::ledger::{Deed, Event, Ledger};
use os::clock::nanoseconds;
use pml::{Envelope, ProcessId, Route, Tap};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Instance;

#[inline]
fn ledger() -> Option<&'static Ledger> {
    Instance::started()?.membership().ledger()
}

#[inline]
fn thread() -> u32 {
    FxBuildHasher.hash_one(os::thread::identity()) as u32
}

/// Starts to count messages.
pub fn connect(instance: &'static Instance) {
    if let Some(ledger) = instance.membership().ledger() {
        let clerk = Clerk { ledger, me: instance.process(), peers: FxHashMap::default() };
        instance.pml().lock().set_tap(Box::new(clerk));
    }
}

/// The process starts to use MPI, or does so again.
pub fn join() {
    ledger().inspect(|ledger| ledger.join(nanoseconds()));
}

/// The process has finished with MPI.
pub fn leave() {
    ledger().inspect(|ledger| ledger.leave(nanoseconds()));
}

/// Gives the time, if the call is counted.
#[inline]
pub fn begin_call(function: usize, name: &CallName) -> Option<u64> {
    let (ledger, now) = (Instance::in_use()?.membership().ledger()?, nanoseconds());
    ledger.begin_call(function, name, thread(), now);
    Some(now)
}

#[inline]
pub fn end_call(function: usize, since: u64) {
    ledger().inspect(|ledger| ledger.end_call(function, thread(), since, nanoseconds() - since));
}

struct Clerk {
    ledger: &'static Ledger,
    me: ProcessId,
    /// The number of each in the ledger.
    peers: FxHashMap<ProcessId, usize>,
}

impl Clerk {
    /// The stream is the same at both ends, so the launcher can pair them with no id on the wire.
    fn trace(&self, to: ProcessId, envelope: Envelope, deed: impl FnOnce(u64) -> Deed) {
        if self.ledger.is_tracing() {
            let Envelope { context, source, tag } = envelope;
            let parts = [to.job.0, to.rank.into(), source.into(), tag.cast_unsigned().into()];
            let stream = parts.into_iter().fold(context, |so_far, part| so_far.derive(part));
            self.ledger.add(Event {
                deed: deed(stream.bits()),
                thread: thread(),
                time: nanoseconds(),
            });
        }
    }
}

impl Tap for Clerk {
    fn sent(&mut self, Route { to, envelope }: Route, bytes: usize) {
        let (next, bytes) = (self.peers.len(), bytes as u64);
        self.ledger.count_message(*self.peers.entry(to).or_insert(next), to, bytes);
        self.trace(to, envelope, |stream| Deed::Send { stream, bytes });
    }

    fn matched(&mut self, envelope: Envelope, bytes: usize) {
        self.trace(self.me, envelope, |stream| Deed::Match { stream, bytes: bytes as u64 });
    }
}
