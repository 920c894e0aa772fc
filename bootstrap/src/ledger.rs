//! The shared memory in which a profiled process counts its calls and messages.
//!
//! The launcher reads it when the process has ended, however that came about, so no access needs an
//! ordering. Times are the host's monotonic clock, in nanoseconds.

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use os::Segment;
use serde::{Deserialize, Serialize};

use crate::{CallName, JobId, NameCell, ProcessId};

/// More than there are MPI functions.
pub const FUNCTIONS: usize = 1024;

/// The most peers whose traffic is counted. Only the pages that are written cost memory.
const PEERS: usize = 1 << 16;

/// A message of `n` bytes is in the class of the bits that `n` needs.
pub const SIZE_CLASSES: usize = 65;

#[repr(C)]
struct Layout {
    joined: AtomicU64,
    /// Zero while the process uses MPI.
    left: AtomicU64,
    /// The call that began last, unless one has ended since.
    open: EventCell,
    events: AtomicU64,
    sizes: [AtomicU64; SIZE_CLASSES],
    functions: [FunctionCell; FUNCTIONS],
    peers: [PeerCell; PEERS],
}

#[repr(C)]
struct FunctionCell {
    name: NameCell,
    calls: AtomicU64,
    time: AtomicU64,
}

#[repr(C)]
struct PeerCell {
    job: AtomicU64,
    rank: AtomicU64,
    bytes: AtomicU64,
    messages: AtomicU64,
}

/// Something that a thread did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// What.
    pub deed: Deed,
    /// Tells the threads of a process apart.
    pub thread: u32,
    /// When it happened or began.
    pub time: u64,
}

/// What an [`Event`] is. Messages with the same `stream` are matched in the order sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    /// An MPI function was called.
    Call {
        /// Its number.
        function: usize,
        /// How long it took.
        duration: u64,
    },
    /// A message left.
    Send {
        /// Its stream.
        stream: u64,
        /// Its length.
        bytes: u64,
    },
    /// A message met its receive.
    Match {
        /// Its stream.
        stream: u64,
        /// Its length.
        bytes: u64,
    },
}

/// The first word is zero until the rest has been written.
#[repr(C)]
struct EventCell([AtomicU64; 4]);

impl EventCell {
    #[inline]
    fn set(&self, Event { deed, thread, time }: Event) {
        let (kind, what, amount) = match deed {
            Deed::Call { function, duration } => (1, function as u64, duration),
            Deed::Send { stream, bytes } => (2, stream, bytes),
            Deed::Match { stream, bytes } => (3, stream, bytes),
        };
        let words = [u64::from(thread) << 32 | kind, time, what, amount];
        self.0.iter().zip(words).rev().for_each(|(place, word)| place.store(word, Relaxed));
    }

    fn get(&self) -> Option<Event> {
        let [head, time, what, amount] = self.0.each_ref().map(|word| word.load(Relaxed));
        let deed = match head as u32 {
            1 => Deed::Call { function: what as usize % FUNCTIONS, duration: amount },
            2 => Deed::Send { stream: what, bytes: amount },
            3 => Deed::Match { stream: what, bytes: amount },
            _ => return None,
        };
        Some(Event { deed, thread: (head >> 32) as u32, time })
    }
}

/// One process's ledger, as either side maps it.
#[derive(Debug)]
pub struct Ledger {
    segment: Segment,
    room: usize,
}

impl Ledger {
    /// Maps memory that was empty when the launcher made it, with room for so many events.
    pub fn map(memory: BorrowedFd<'_>, room: usize) -> io::Result<Self> {
        let segment = Segment::map(memory, size_of::<Layout>() + room * size_of::<EventCell>())?;
        Ok(Self { segment, room })
    }

    #[inline]
    fn layout(&self) -> &Layout {
        // SAFETY: the segment starts with this, at a page's alignment, and any bits are valid
        // atomics.
        unsafe { &*self.segment.base().cast() }
    }

    #[inline]
    fn events(&self) -> &[EventCell] {
        let first = self.segment.base().wrapping_add(size_of::<Layout>());
        // SAFETY: `map` left this room after the layout, which has the same alignment.
        unsafe { std::slice::from_raw_parts(first.cast(), self.room) }
    }

    /// Whether it keeps events at all.
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.room > 0
    }

    /// Notes that the process starts to use MPI, or does so again.
    pub fn join(&self, time: u64) {
        _ = self.layout().joined.compare_exchange(0, time, Relaxed, Relaxed);
        self.layout().left.store(0, Relaxed);
    }

    /// Notes that the process has finished with MPI.
    pub fn leave(&self, time: u64) {
        self.layout().left.store(time, Relaxed);
    }

    /// Notes the start of a call, so that it counts even if it never returns.
    #[inline]
    pub fn begin_call(&self, function: usize, name: &CallName, thread: u32, time: u64) {
        let cell = &self.layout().functions[function];
        if cell.calls.fetch_add(1, Relaxed) == 0 {
            cell.name.set(name);
        }
        self.layout().open.set(Event { deed: Deed::Call { function, duration: 0 }, thread, time });
    }

    /// Notes the end of a call that began at `time`.
    #[inline]
    pub fn end_call(&self, function: usize, thread: u32, time: u64, duration: u64) {
        self.layout().functions[function].time.fetch_add(duration, Relaxed);
        self.layout().open.0[0].store(0, Relaxed);
        self.add(Event { deed: Deed::Call { function, duration }, thread, time });
    }

    /// Counts a message. One thread at a time may, numbering peers from 0 as they first appear.
    #[inline]
    pub fn count_message(&self, number: usize, peer: ProcessId, bytes: u64) {
        let add = |place: &AtomicU64, more| place.store(place.load(Relaxed) + more, Relaxed);
        add(&self.layout().sizes[(u64::BITS - bytes.leading_zeros()) as usize], 1);
        if let Some(cell) = self.layout().peers.get(number) {
            cell.job.store(peer.job.0, Relaxed);
            cell.rank.store(peer.rank.into(), Relaxed);
            add(&cell.bytes, bytes);
            add(&cell.messages, 1);
        }
    }

    /// Keeps an event if there is room.
    #[inline]
    pub fn add(&self, event: Event) {
        if self.is_tracing()
            && let Some(cell) =
                self.events().get(self.layout().events.fetch_add(1, Relaxed) as usize)
        {
            cell.set(event);
        }
    }

    /// What it holds of a process that had ended by `now`.
    pub fn read(&self, now: u64) -> Account {
        let layout = self.layout();
        let joined = Some(layout.joined.load(Relaxed)).filter(|&time| time > 0).unwrap_or(now);
        let left = Some(layout.left.load(Relaxed)).filter(|&time| time > 0).unwrap_or(now);
        let noted = layout.events.load(Relaxed) as usize;
        let mut events: Vec<_> =
            self.events().iter().take(noted).flat_map(EventCell::get).collect();
        let functions = layout.functions.iter().enumerate().filter_map(|(number, cell)| {
            let (calls, time) = (cell.calls.load(Relaxed), cell.time.load(Relaxed));
            Some(Function { number, name: cell.name.get()?, calls, time })
        });
        let mut functions: Vec<_> = functions.collect();
        if let Some(open @ Event { deed: Deed::Call { function, .. }, .. }) = layout.open.get() {
            let duration = left.saturating_sub(open.time);
            let same = functions.iter_mut().filter(|known| known.number == function);
            same.for_each(|known| known.time += duration);
            let ended = Event { deed: Deed::Call { function, duration }, ..open };
            events.extend(self.is_tracing().then_some(ended));
        }
        let peers = layout.peers.iter().take_while(|cell| cell.messages.load(Relaxed) > 0);
        let sent = peers.map(|cell| Sent {
            to: ProcessId {
                job: JobId(cell.job.load(Relaxed)),
                rank: cell.rank.load(Relaxed) as u32,
            },
            bytes: cell.bytes.load(Relaxed),
            messages: cell.messages.load(Relaxed),
        });
        Account {
            joined,
            left: left.max(joined),
            functions,
            sizes: layout.sizes.iter().map(|count| count.load(Relaxed)).collect(),
            sent: sent.collect(),
            events,
            events_dropped: noted.saturating_sub(self.room),
        }
    }
}

/// What a ledger held in the end.
#[derive(Debug, Serialize, Deserialize)]
pub struct Account {
    /// When the process started to use MPI.
    pub joined: u64,
    /// When it finished with MPI, or ended.
    pub left: u64,
    /// The functions that it called.
    pub functions: Vec<Function>,
    /// How many messages it sent of each class of size.
    pub sizes: Vec<u64>,
    /// What it sent to each peer.
    pub sent: Vec<Sent>,
    /// Its first events. A call comes after what happened in it.
    pub events: Vec<Event>,
    /// How many more there were.
    pub events_dropped: usize,
}

impl Account {
    /// Adds `nanoseconds` to all its times, to bring them to another host's clock.
    pub fn shift(&mut self, nanoseconds: i64) {
        let times = self.events.iter_mut().map(|event| &mut event.time);
        for time in times.chain([&mut self.joined, &mut self.left]).filter(|time| **time > 0) {
            *time = time.saturating_add_signed(nanoseconds);
        }
    }
}

/// The calls of one function.
#[derive(Debug, Serialize, Deserialize)]
pub struct Function {
    /// Its number in events.
    pub number: usize,
    /// As in `MPI_Send`.
    pub name: String,
    /// How many calls there were.
    pub calls: u64,
    /// Their time in all.
    pub time: u64,
}

/// The messages to one peer.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sent {
    /// The peer.
    pub to: ProcessId,
    /// Their bytes.
    pub bytes: u64,
    /// Their number.
    pub messages: u64,
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn a_full_ledger_still_counts_and_an_open_call_lasts_to_the_end() {
        let ledger = Ledger::map(Segment::sparse().unwrap().as_fd(), 2).unwrap();
        let name = CallName::new("MPI_Recv");
        ledger.join(1);
        for time in [10, 20, 30] {
            ledger.begin_call(7, &name, 0, time);
            ledger.end_call(7, 0, time, 5);
        }
        ledger.begin_call(7, &name, 0, 40);
        let account = ledger.read(100);
        let [Function { name, calls: 4, time: 75, .. }] = &account.functions[..] else {
            panic!("{account:?}")
        };
        assert_eq!((&name[..], account.left, account.events_dropped), ("MPI_Recv", 100, 1));
        assert_eq!(account.events.iter().map(|event| event.time).collect::<Vec<_>>(), [10, 20, 40]);
    }
}
