//! A sender's way to one peer: the peer's inbox at first, and a lane once it has proved busy.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release, SeqCst};
use std::sync::atomic::{compiler_fence, fence};

use bootstrap::ProcessId;

use super::Host;
use super::layout::{Bells, LANES};
use super::signature::{Signature, sign};
use super::stores::Stores;
use crate::ring::{Reserved, Warmup, Writer};
use crate::{LONGEST_CACHED, Label};

/// How many frames go through a peer's inbox between attempts to get a lane.
pub(super) const FRAMES_BEFORE_LANE: u32 = 32;

pub(crate) struct Path {
    writer: Writer,
    /// In the peer's segment, which stays mapped for as long as the path is used.
    bells: *const Bells,
    /// Whether the peer's remote fence reaches this process.
    can_be_fenced: bool,
    inbox_frames: u32,
    stores: Stores,
}

// SAFETY: `bells` is all atomics.
unsafe impl Send for Path {}

impl Path {
    /// There is none if the peer's job has finished.
    pub(super) fn open(host: &Host, to: ProcessId) -> Option<Self> {
        let memory = host.memory(to.job)?;
        Some(Self {
            // SAFETY: by the contract of `Transport::forget_finished_jobs`.
            writer: Writer::shared(unsafe { memory.inbox(to.rank) }),
            bells: &raw const *memory.mailbox(to.rank).bells,
            can_be_fenced: host.porch.remote_fence.is_some(),
            inbox_frames: 0,
            stores: Stores::default(),
        })
    }

    #[inline(always)]
    fn bells(&self) -> &Bells {
        // SAFETY: by the contract of `Transport::forget_finished_jobs`, it is still mapped.
        unsafe { &*self.bells }
    }

    /// Sends only if there is a lane that is known to have room.
    #[inline(always)]
    pub(crate) fn try_send_in_lane(
        &mut self,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let Some(room) = self.writer.reserve_known_room(len as u32) else { return false };
        self.writer.publish(
            room,
            label,
            #[inline(always)]
            |data, _| fill(data),
        );
        self.ring_bells();
        true
    }

    #[inline]
    pub(crate) fn upcoming(&self, len: usize) -> Warmup {
        if self.prefers_streaming(len) { Warmup::default() } else { self.writer.upcoming(len) }
    }

    #[inline]
    pub(crate) fn prefers_streaming(&self, len: usize) -> bool {
        len > LONGEST_CACHED && self.stores.are_streaming()
    }

    pub(super) fn try_send(
        &mut self,
        host: &mut Host,
        to: ProcessId,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        if self.writer.is_shared() {
            self.inbox_frames += 1;
            if self.inbox_frames > FRAMES_BEFORE_LANE {
                self.move_to_lane(host, to);
            }
        }
        let len = len as u32;
        let Some(room) = self.writer.reserve(len).or_else(|| self.ask_for_room(host, to, len))
        else {
            return self.bells().closed.load(Relaxed);
        };
        os::jitter::point();
        self.writer.publish(room, label, |data, spare| {
            fill(data);
            if self.writer.is_shared() {
                // SAFETY: the only shared ring is the inbox.
                unsafe { sign(spare, Signature::frame(host.porch.me)) };
            }
        });
        self.ring_bells();
        self.stores.count(len as usize, &mut self.writer);
        true
    }

    #[inline(always)]
    fn ring_bells(&self) {
        let bells = self.bells();
        if self.can_be_fenced && bells.fences_senders.load(Relaxed) {
            // Pairs with `Porch::remote_fence`. A real fence would stall until the line is ours.
            compiler_fence(SeqCst);
        } else {
            // Pairs with the fence in `Bell::arm`.
            fence(SeqCst);
        }
        bells.ring();
    }

    #[cold]
    fn move_to_lane(&mut self, host: &Host, to: ProcessId) {
        self.inbox_frames = 0;
        // Ranks that take turns on a CPU never contend, and one dense inbox suits their caches.
        let Some(memory) = host.memory(to.job).filter(|_| !to.job.is_crowded()) else { return };
        let taken = &memory.mailbox(to.rank).bells.lanes_taken;
        let claim = |bits: u32| (bits.trailing_ones() < LANES).then(|| bits | (bits + 1));
        // Pairs with the release of a lane in `Endpoint::forget_finished_jobs`.
        let Ok(lane) = taken.fetch_update(AcqRel, Relaxed, claim).map(u32::trailing_ones) else {
            return;
        };
        os::jitter::point();
        let Some(room) = self.writer.reserve(0) else {
            taken.fetch_and(!(1 << lane), Release);
            return;
        };
        let announcement = Signature::announcement(host.porch.me);
        // SAFETY: until the lane is announced, we write to the inbox.
        self.writer
            .publish(room, [lane.into(), 0, 0], |_, spare| unsafe { sign(spare, announcement) });
        // SAFETY: by the contract of `Transport::forget_finished_jobs`.
        self.writer = Writer::sole(unsafe { memory.lane(to.rank, lane) });
    }

    #[cold]
    fn ask_for_room(&mut self, host: &mut Host, to: ProcessId, len: u32) -> Option<Reserved> {
        if self.writer.is_shared() {
            host.note_blocked(to);
        }
        host.await_peer(to);
        self.writer.want_room();
        self.writer.reserve(len)
    }
}
