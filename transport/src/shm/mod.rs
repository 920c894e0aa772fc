//! The shared-memory transport.
//!
//! Every rank has an inbox that all may write to, so an idle poll costs the same in any size of
//! job. A sender that proves busy claims one of the receiver's few lanes, which spares it the
//! atomic reservation, and says so through the inbox, which keeps its frames in order.

mod host;
mod layout;
#[cfg(all(test, not(loom)))]
mod tests;

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release, SeqCst};
use std::sync::atomic::{compiler_fence, fence};

use bootstrap::{JobId, ProcessId};

pub use self::host::{Host, Porch};
use self::layout::{Bells, LANES, SIGNATURE};
use crate::ring::{Peeked, Reader, Reserved, SPARE, Writer};
use crate::{Frame, Label};

/// How many frames go through a peer's inbox between attempts to get a lane.
const FRAMES_BEFORE_LANE: u32 = 32;

/// Set in a signature's rank when the cell is no frame, but announces the lane in its label.
const ANNOUNCEMENT: u32 = 1 << 31;

/// The sender of an inbox cell.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Signature {
    rank: u32,
    job: u64,
}

const _: () = assert!(size_of::<Signature>() == SIGNATURE);

/// A sender's way to one peer.
pub(crate) struct Path {
    writer: Writer,
    /// In the peer's segment, which stays mapped for as long as the path is used.
    bells: *const Bells,
    /// How many frames went through the inbox, until there is a lane.
    inbox_frames: Option<u32>,
}

// SAFETY: `bells` is all atomics.
unsafe impl Send for Path {}

impl Path {
    #[inline(always)]
    fn bells(&self) -> &Bells {
        // SAFETY: by the contract of `Transport::forget_finished_jobs`, it is still mapped.
        unsafe { &*self.bells }
    }
}

/// A ring that this process reads.
struct Source {
    reader: Reader,
    /// A lane's number and its sender. The inbox has none.
    lane: Option<(u32, ProcessId)>,
}

pub(crate) struct Endpoint {
    /// The inbox comes first.
    sources: Vec<Source>,
    /// The source last read. Polling starts after it, so that none can starve the others.
    turn: usize,
    pub(crate) host: Host,
}

impl Endpoint {
    pub(crate) fn new(me: ProcessId, size: u32, segment: BorrowedFd<'_>) -> io::Result<Self> {
        let host = Host::new(me, size, segment)?;
        // SAFETY: `host` keeps our own job mapped for as long as `sources` lives.
        let reader = Reader::new(unsafe { host.porch.home.inbox(me.rank) });
        Ok(Self { sources: vec![Source { reader, lane: None }], turn: 0, host })
    }

    pub(crate) fn identity(&self) -> (ProcessId, u32) {
        (self.host.porch.me, self.host.porch.home.size())
    }

    #[inline(always)]
    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        path: &mut Option<Path>,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        if path.as_ref().is_none_or(|path| path.inbox_frames.is_some()) {
            self.improve_path(to, path);
        }
        // With no path, the peer's job has finished and nobody is left to miss the frame.
        let Some(path) = path else { return true };
        let len = len as u32;
        let Some(room) = path.writer.reserve(len).or_else(|| self.ask_for_room(to, path, len))
        else {
            return path.bells().closed.load(Relaxed);
        };
        let me = self.host.porch.me;
        path.writer.publish(room, label, |data, spare| {
            fill(data);
            if path.inbox_frames.is_some() {
                sign(spare, me.job, me.rank);
            }
        });
        let bells = path.bells();
        if self.host.porch.remote_fence.is_some() && bells.fences_senders.load(Relaxed) {
            // Pairs with `Porch::remote_fence`. A real fence would stall until the line is ours.
            compiler_fence(SeqCst);
        } else {
            // Pairs with the fence in `Bell::arm`.
            fence(SeqCst);
        }
        bells.ring();
        true
    }

    /// Opens the path through the peer's inbox, or counts one more frame on it.
    fn improve_path(&mut self, to: ProcessId, path: &mut Option<Path>) {
        match path {
            Some(Path { inbox_frames: Some(frames), .. }) if *frames < FRAMES_BEFORE_LANE => {
                *frames += 1;
            }
            Some(path) => self.move_to_lane(to, path),
            None => {
                *path = self.host.memory(to.job).map(|memory| Path {
                    // SAFETY: by the contract of `Transport::forget_finished_jobs`.
                    writer: Writer::shared(unsafe { memory.inbox(to.rank) }),
                    bells: &raw const *memory.mailbox(to.rank).bells,
                    inbox_frames: Some(0),
                });
            }
        }
    }

    #[cold]
    fn move_to_lane(&mut self, to: ProcessId, path: &mut Path) {
        path.inbox_frames = Some(0);
        // Ranks that take turns on a CPU never contend, and one dense inbox suits their caches.
        let Some(memory) = self.host.memory(to.job).filter(|_| !to.job.is_crowded()) else {
            return;
        };
        let taken = &memory.mailbox(to.rank).bells.lanes_taken;
        let claim = |bits: u32| (bits.trailing_ones() < LANES).then(|| bits | (bits + 1));
        // Pairs with the release of a lane in `forget_finished_jobs`.
        let Ok(lane) = taken.fetch_update(AcqRel, Relaxed, claim).map(u32::trailing_ones) else {
            return;
        };
        let Some(room) = path.writer.reserve(0) else {
            taken.fetch_and(!(1 << lane), Release);
            return;
        };
        let me = self.host.porch.me;
        path.writer.publish(room, [lane.into(), 0, 0], |_, spare| {
            sign(spare, me.job, me.rank | ANNOUNCEMENT);
        });
        // SAFETY: by the contract of `Transport::forget_finished_jobs`.
        path.writer = Writer::sole(unsafe { memory.lane(to.rank, lane) });
        path.inbox_frames = None;
    }

    #[cold]
    fn ask_for_room(&mut self, to: ProcessId, path: &mut Path, len: u32) -> Option<Reserved> {
        if path.inbox_frames.is_some() {
            self.host.note_blocked(to);
        }
        self.host.await_peer(to);
        path.writer.want_room();
        path.writer.reserve(len)
    }

    #[inline(always)]
    pub(crate) fn receive(&mut self) -> Option<Frame> {
        let mut unread = self.sources.len();
        while unread > 0 {
            unread -= 1;
            self.turn = if self.turn + 1 < self.sources.len() { self.turn + 1 } else { 0 };
            let source = &mut self.sources[self.turn];
            let Some(Peeked { label, data, len, spare }) = source.reader.peek() else { continue };
            let from = source.lane.map_or_else(|| signer(spare), |(_, sender)| sender);
            if from.rank & ANNOUNCEMENT == 0 {
                return Some(Frame { from, label, data, len: len as usize });
            }
            self.open_lane(label[0] as u32, ProcessId { rank: from.rank & !ANNOUNCEMENT, ..from });
            unread = self.sources.len();
        }
        None
    }

    #[cold]
    fn open_lane(&mut self, lane: u32, sender: ProcessId) {
        self.release();
        let porch = &self.host.porch;
        // SAFETY: `host` keeps our own job mapped for as long as `sources` lives.
        let reader = Reader::new(unsafe { porch.home.lane(porch.me.rank, lane) });
        self.sources.push(Source { reader, lane: Some((lane, sender)) });
    }

    #[inline(always)]
    pub(crate) fn release(&mut self) {
        if self.sources[self.turn].reader.release() {
            self.report_room(self.turn);
        }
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
        if !self.sources[0].reader.has_caught_up() {
            return Vec::new();
        }
        let is_from = |source: &Source, job| source.lane.is_some_and(|(_, from)| from.job == job);
        finished.retain(|&job| {
            let mut lanes = self.sources.iter_mut().filter(|source| is_from(source, job));
            lanes.all(|source| source.reader.peek().is_none())
        });
        for &job in &finished {
            for mut source in self.sources.extract_if(.., |source| is_from(source, job)) {
                source.reader.retire();
                let bit = source.lane.map_or(0, |(lane, _)| 1 << lane);
                // Pairs with the claim in `move_to_lane`.
                self.host.porch.mailbox().bells.lanes_taken.fetch_and(!bit, Release);
            }
            self.host.forget(job);
        }
        finished
    }

    pub(crate) fn close(&mut self) {
        if self.host.porch.mailbox().bells.closed.swap(true, SeqCst) {
            return;
        }
        // Pairs with the load in `Host::finished_jobs`.
        self.host.porch.home.closed_ranks().fetch_add(1, Release);
        for source in 0..self.sources.len() {
            if self.sources[source].reader.retire() {
                self.report_room(source);
            }
        }
    }
}

#[inline(always)]
fn sign(spare: *mut u8, job: JobId, rank: u32) {
    let signature = Signature { rank, job: job.0 };
    // SAFETY: `spare` belongs to a reserved inbox cell, whose last bytes no payload uses.
    unsafe { spare.add(SPARE - SIGNATURE).cast::<Signature>().write(signature) };
}

#[inline(always)]
fn signer(spare: *const u8) -> ProcessId {
    // SAFETY: `spare` belongs to a published inbox cell, which `sign` has written.
    let signature = unsafe { spare.add(SPARE - SIGNATURE).cast::<Signature>().read() };
    ProcessId { job: JobId(signature.job), rank: signature.rank }
}
