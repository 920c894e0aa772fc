//! The shared-memory transport.
//!
//! Every rank has an inbox that all may write to, so an idle poll costs the same in any size of
//! job. A sender that proves busy claims one of the receiver's few lanes, which spares it the
//! atomic reservation, and says so through the inbox, which keeps its frames in order. The
//! bytes of long frames go on [`trays`] where they can.

mod balance;
mod desks;
mod heap;
mod host;
mod idling;
mod layout;
mod nearness;
mod path;
mod pipeline;
mod pull;
mod roster;
mod signature;
mod split;
mod stores;
#[cfg(all(test, not(loom)))]
mod tests;
mod trays;

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::Ordering::{Release, SeqCst};

use bootstrap::{JobId, ProcessId};

pub use self::balance::Census;
pub use self::desks::Desks;
pub use self::heap::{Heap, Spot, View};
pub use self::host::{Host, Porch};
pub use self::nearness::Nearness;
pub(crate) use self::path::Path;
pub use self::pull::Readable;
pub(crate) use self::roster::Roster;
pub use self::split::{Serial, Split};
pub use self::stores::Stores;
pub use self::trays::SHORTEST_ON_TRAY;
use self::trays::{Portion, Reading, Trays};
use crate::ring::{ELSEWHERE, Peeked, Reader};
use crate::{Frame, Label, Room, Run};

/// The first of an endpoint's sources.
const INBOX: usize = 0;

/// A ring that this process reads.
struct Source {
    reader: Reader,
    /// A lane's number and its sender. The inbox has none.
    lane: Option<(u32, ProcessId)>,
}

impl Source {
    /// Of the frame that has been peeked at.
    #[inline(always)]
    fn sender(&self) -> ProcessId {
        match self.lane {
            Some((_, sender)) => sender,
            // SAFETY: the source without a lane is the inbox, and the cell has been peeked.
            None => unsafe { signature::read(self.reader.spare()) }.sender(),
        }
    }

    /// Of the frame that has been peeked at, if it is on a tray.
    #[inline(always)]
    fn portion(&self) -> Option<Portion> {
        let is_on_tray = self.reader.peeked_len() & ELSEWHERE != 0;
        // SAFETY: the sender's `Path` has put it there.
        is_on_tray.then(|| unsafe { self.reader.spare().cast::<Portion>().read() })
    }
}

pub(crate) struct Endpoint {
    sources: Vec<Source>,
    /// The source last read. Polling starts after it, so that none can starve the others.
    turn: usize,
    pub(crate) host: Host,
    trays: Trays,
}

impl Endpoint {
    pub(crate) fn new(me: ProcessId, roster: Roster, segment: BorrowedFd<'_>) -> io::Result<Self> {
        let host = Host::new(me, roster, segment)?;
        // SAFETY: `host` keeps our own job mapped for as long as `sources` lives.
        let reader = Reader::new(unsafe { host.porch.home.inbox(me.rank) });
        let trays = Trays::new(host.porch.home.clone(), me);
        Ok(Self { sources: vec![Source { reader, lane: None }], turn: INBOX, host, trays })
    }

    pub(crate) fn identity(&self) -> (ProcessId, u32) {
        (self.host.porch.me, self.host.porch.home.size())
    }

    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        path: &mut Option<Path>,
        label: Label,
        len: usize,
        fill: impl FnOnce(Room),
    ) -> bool {
        if path.is_none() {
            *path = Path::open(&self.host, to);
        }
        // With no path, the peer's job has finished and nobody is left to miss the frame.
        let Some(path) = path else { return true };
        path.try_send(&mut self.host, &mut self.trays, to, label, len, fill)
    }

    #[inline(always)]
    pub(crate) fn try_send_in_crowd(
        &self,
        path: &mut Path,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        path.try_send_in_crowd(&self.trays, label, len, fill)
    }

    #[inline(always)]
    pub(crate) fn send_run(
        &mut self,
        to: ProcessId,
        path: &mut Path,
        run: Run,
        fill: impl FnMut(Room, usize) -> Label,
    ) {
        path.send_run(&self.host, &mut self.trays, to, run, fill);
    }

    #[inline(always)]
    pub(crate) fn poll(&mut self) -> bool {
        let mut turn = self.turn;
        loop {
            turn = if turn + 1 < self.sources.len() { turn + 1 } else { 0 };
            if self.sources[turn].reader.has_frame() {
                self.turn = turn;
                return turn != INBOX || self.read_signature();
            }
            if turn == self.turn {
                return false;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn frame(&mut self) -> Frame {
        let source = &mut self.sources[self.turn];
        let Peeked { label, mut data, mut len } = source.reader.peek();
        if let Some(portion) = source.portion() {
            std::hint::cold_path();
            (data, len) = (self.trays.bytes_to_read(portion), len & !ELSEWHERE);
        }
        Frame { from: source.sender(), label, data, len: len as usize }
    }

    #[inline(always)]
    pub(crate) fn expect_more(&self) {
        self.sources[self.turn].reader.fetch_next_cell();
    }

    #[inline(always)]
    pub(crate) fn expect_answer(&self, path: Option<&Path>, len: usize) {
        if let Some(path) = path {
            path.expect_to_send(len);
        }
        // Other senders do not wait for the answer.
        if self.turn == INBOX {
            self.expect_more();
        }
    }

    /// The inbox has none, since its next frame may be anyone's.
    #[inline(always)]
    pub(crate) fn next_label(&self) -> Option<Label> {
        let source = &self.sources[self.turn];
        source.lane.and_then(|_| source.reader.next_label())
    }

    /// Returns whether there is a frame, since the inbox's cell may only announce a lane.
    #[inline(always)]
    fn read_signature(&mut self) -> bool {
        // SAFETY: it is called only once the inbox has a cell ready.
        let signature = unsafe { signature::read(self.sources[INBOX].reader.spare()) };
        self.host.feed.count(signature.sender());
        !signature.is_announcement() || self.open_lane()
    }

    /// Starts to read the lane that the inbox announces, and polls again.
    #[cold]
    fn open_lane(&mut self) -> bool {
        let Frame { from, label: [lane, ..], .. } = self.frame();
        self.release();
        let (porch, lane) = (&self.host.porch, lane as u32);
        // SAFETY: `host` keeps our own job mapped for as long as `sources` lives.
        let reader = Reader::new(unsafe { porch.home.lane(porch.me.rank, lane) });
        self.sources.push(Source { reader, lane: Some((lane, from)) });
        self.poll()
    }

    #[inline(always)]
    pub(crate) fn release(&mut self) {
        let reader = &mut self.sources[self.turn].reader;
        let is_long = reader.peeked_len() >= SHORTEST_ON_TRAY as u32;
        let is_room_wanted = if is_long { self.release_long_frame() } else { reader.release() };
        if is_room_wanted {
            self.report_room(self.turn);
        }
    }

    /// Returns whether writers must be told that there is room.
    #[inline(never)]
    fn release_long_frame(&mut self) -> bool {
        let source = &mut self.sources[self.turn];
        let (from, portion) = (source.sender(), source.portion());
        let len = source.reader.peeked_len() & !ELSEWHERE;
        let len = len + portion.map_or(0, |it| it.offset.into());
        if from.job == self.host.porch.me.job && portion.is_none_or(|it| it.is_last) {
            self.trays.finish(Reading { from: from.rank, tray: portion.map(|it| it.tray), len });
        }
        source.reader.release()
    }

    #[cold]
    fn report_room(&mut self, source: usize) {
        match self.sources[source].lane {
            Some((_, sender)) => {
                self.host.wake(sender);
                self.host.await_peer(sender);
            }
            None => self.host.wake_blocked(),
        }
    }

    pub(crate) fn forget_finished_jobs(&mut self) -> Vec<JobId> {
        let mut finished = self.host.finished_jobs();
        if !self.sources[INBOX].reader.has_caught_up() {
            return Vec::new();
        }
        let is_from = |source: &Source, job| source.lane.is_some_and(|(_, from)| from.job == job);
        finished.retain(|&job| {
            let mut lanes = self.sources.iter().filter(|source| is_from(source, job));
            lanes.all(|source| !source.reader.has_frame())
        });
        for &job in &finished {
            for mut source in self.sources.extract_if(.., |source| is_from(source, job)) {
                source.reader.retire();
                let bit = source.lane.map_or(0, |(lane, _)| 1 << lane);
                // Pairs with the claim in `Path::move_to_lane`.
                self.host.porch.mailbox().bells.lanes_taken.fetch_and(!bit, Release);
            }
            self.turn = INBOX;
            self.host.forget(job);
        }
        finished
    }

    pub(crate) fn close(&mut self) {
        if self.host.porch.mailbox().bells.closed.swap(true, SeqCst) {
            return;
        }
        self.host.porch.heap().close();
        // Pairs with the load in `Host::finished_jobs`.
        self.host.porch.home.tallies().closed_ranks.fetch_add(1, Release);
        for source in 0..self.sources.len() {
            if self.sources[source].reader.retire() {
                self.report_room(source);
            }
        }
    }
}
