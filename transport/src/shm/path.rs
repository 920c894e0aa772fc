//! A sender's way to one peer: the peer's inbox at first, and a lane once it has proved busy.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release, SeqCst};
use std::sync::atomic::{compiler_fence, fence};

use bootstrap::ProcessId;

use super::Host;
use super::layout::{Bells, LANES};
use super::signature::{Signature, sign};
use super::stores::Stores;
use super::trays::{Portion, SHORTEST_ON_TRAY, Trays, Warmth};
use crate::ring::{ELSEWHERE, Reserved, SPARE, Warmup, Writer};
use crate::{FRAME_LIMIT, Label, Room, Run};

/// How many frames go through a peer's inbox between attempts to get a lane.
pub(super) const FRAMES_BEFORE_LANE: u32 = 32;

pub(crate) struct Path {
    writer: Writer,
    /// In the peer's segment, which stays mapped for as long as the path is used.
    bells: *const Bells,
    /// Whether the peer's remote fence reaches this process.
    can_be_fenced: bool,
    is_among_few: bool,
    inbox_frames: u32,
    is_populated: bool,
    /// What to sign frames with, once the path is busy and known to keep to the inbox.
    standing_signature: Option<Signature>,
    /// For the ring, and for trays that the peer read last.
    ring_stores: Stores,
    tray_stores: Stores,
    /// Whether the last long frame went on a tray.
    uses_trays: bool,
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
            is_among_few: host.is_among_few(to),
            inbox_frames: 0,
            is_populated: false,
            standing_signature: None,
            ring_stores: Stores::default(),
            tray_stores: Stores::default(),
            uses_trays: false,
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

    /// Sends only to a crowded peer that is sent much, if its inbox has room and no tray would do
    /// better. A short scatter among 8 on two Zen 5 cores takes half as long as by [`Self::try_send`].
    #[inline(always)]
    pub(super) fn try_send_in_crowd(
        &mut self,
        trays: &Trays,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let Some(signature) = self.standing_signature else { return false };
        if self.is_among_few && trays.may_serve(len) {
            return false;
        }
        let Some(place) = self.writer.reserve_shared(len as u32) else { return false };
        if self.is_among_few {
            self.writer.reclaim_after(&place);
        }
        os::jitter::point();
        self.writer.publish(place, label, |start, spare| {
            fill(start);
            // SAFETY: a crowded peer gives no lanes, so this is its inbox.
            unsafe { sign(spare, signature) };
        });
        self.ring_bells();
        true
    }

    #[inline(always)]
    pub(super) fn expect_to_send(&self, len: usize) {
        self.writer.reclaim_next_frame(len, self.is_for_a_tray(len));
    }

    #[inline]
    pub(crate) fn expect_among_others(&self, len: usize) {
        self.writer.reclaim_at_tail(len);
    }

    /// Whether a frame of this length is likely to go on one.
    #[inline(always)]
    fn is_for_a_tray(&self, len: usize) -> bool {
        len >= SHORTEST_ON_TRAY && self.uses_trays
    }

    pub(crate) fn discount_last_frame(&mut self) {
        self.inbox_frames = self.inbox_frames.saturating_sub(1);
    }

    #[inline]
    pub(crate) fn upcoming(&self, len: usize) -> Warmup {
        let is_useless = self.is_for_a_tray(len) || self.ring_stores.are_streaming(len);
        if is_useless { Warmup::default() } else { self.writer.upcoming(len) }
    }

    pub(super) fn try_send(
        &mut self,
        host: &mut Host,
        trays: &mut Trays,
        to: ProcessId,
        label: Label,
        len: usize,
        fill: impl FnOnce(Room),
    ) -> bool {
        if self.writer.is_shared() {
            self.inbox_frames += 1;
            if self.inbox_frames > FRAMES_BEFORE_LANE {
                self.settle(host, to);
            }
        }
        let tray = self.choose_tray(host, trays, to, len);
        let marked_len = len as u32 | if tray.is_some() { ELSEWHERE } else { 0 };
        let Some(place) =
            self.writer.reserve(marked_len).or_else(|| self.ask_for_room(host, to, marked_len))
        else {
            tray.inspect(|&(tray, _)| trays.put_back(to.rank, tray));
            return self.bells().closed.load(Relaxed);
        };
        if host.is_in_small_crowd(to) {
            self.writer.reclaim_after(&place);
        }
        os::jitter::point();
        self.writer.publish(place, label, |start, spare| {
            let in_ring = Room { start, prefers_streaming: self.ring_stores.are_streaming(len) };
            fill(tray.map_or(in_ring, |(_, room)| room));
            if let Some((tray, _)) = tray {
                let portion = Portion { tray, offset: 0, is_last: true };
                // SAFETY: the frame has no bytes in its cell, whose spare ones are aligned.
                unsafe { spare.cast::<Portion>().write(portion) };
            }
            if self.writer.is_shared() {
                // SAFETY: the only shared ring is the inbox.
                unsafe { sign(spare, Signature::frame(host.porch.me)) };
            }
        });
        self.ring_bells();
        if tray.is_none()
            && self.ring_stores.count(len)
            && let Some(room) = self.writer.idle_room(FRAME_LIMIT as u32)
        {
            // SAFETY: idle room is that long, aligned, and nobody else's.
            unsafe { self.ring_stores.hold_trial(room, FRAME_LIMIT) };
        }
        true
    }

    /// Lays the frames of `run` end to end on trays, while there are trays and room in a lane.
    #[inline(always)]
    pub(super) fn send_run(
        &mut self,
        host: &Host,
        trays: &mut Trays,
        to: ProcessId,
        Run { len: mut left, piece }: Run,
        mut fill: impl FnMut(Room, usize) -> Label,
    ) {
        while left > 0 {
            let load = left.min(FRAME_LIMIT);
            if !self.writer.has_cells(load.div_ceil(piece) as u32) {
                return;
            }
            let Some((tray, room)) = self.choose_tray(host, trays, to, load) else { return };
            for offset in (0..load).step_by(piece) {
                let len = piece.min(load - offset);
                // Fetches the cell during the copy, or taking the next tray would wait for it.
                self.writer.reclaim_next_frame(0, true);
                let label = fill(Room { start: room.start.wrapping_add(offset), ..room }, len);
                let portion =
                    Portion { tray, offset: offset as u16, is_last: offset + len == load };
                let cell = self.writer.reserve_known_room(len as u32 | ELSEWHERE);
                os::jitter::point();
                // SAFETY: the frame has no bytes in its cell, whose spare ones are aligned.
                let note =
                    |_, spare: *mut [u8; SPARE]| unsafe { spare.cast::<Portion>().write(portion) };
                self.writer.publish(cell.expect("the cells were counted"), label, note);
                self.ring_bells();
            }
            left -= load;
        }
    }

    /// Takes a tray for `len` bytes, if one is allowed, pays and is free.
    #[inline]
    fn choose_tray(
        &mut self,
        host: &Host,
        trays: &mut Trays,
        to: ProcessId,
        len: usize,
    ) -> Option<(u32, Room)> {
        if len < SHORTEST_ON_TRAY {
            return None;
        }
        let is_allowed = match self.writer.is_shared() {
            true => host.is_in_small_crowd(to),
            false => to.job == host.porch.me.job,
        };
        let taken = if is_allowed { trays.take(to.rank, len) } else { None };
        self.uses_trays = taken.is_some();
        let (tray, warmth) = taken?;
        let start = trays.bytes(tray);
        if warmth == Warmth::Theirs && len >= Stores::SHORTEST_TRIAL && self.tray_stores.count(len)
        {
            // SAFETY: the tray is ours, aligned and at least that long.
            unsafe { self.tray_stores.hold_trial(start, len) };
        }
        let prefers_streaming = warmth != Warmth::Ours && self.tray_stores.are_streaming(len);
        Some((tray, Room { start, prefers_streaming }))
    }

    #[inline(always)]
    fn ring_bells(&self) {
        let bells = self.bells();
        if self.can_be_fenced && bells.fences_senders.load(Relaxed) {
            // Pairs with `Porch::remote_fence`. A real fence would stall until the line is ours.
            compiler_fence(SeqCst);
            bells.ring_sleepers();
        } else {
            // Pairs with the fence in `Bell::arm`.
            fence(SeqCst);
            bells.ring();
        }
    }

    /// Gets a path that has proved busy ready for more.
    #[cold]
    fn settle(&mut self, host: &Host, to: ProcessId) {
        self.inbox_frames = 0;
        if to.job.is_crowded() {
            // Ranks that take turns on a CPU never contend, and one dense inbox suits their caches.
            self.standing_signature = Some(Signature::frame(host.porch.me));
        } else {
            self.move_to_lane(host, to);
        }
        // Page by page, the first lap's faults doubled the time of 128 bytes between two Zen 3
        // cores. Many ranks have too many rings to spend the memory in advance.
        if self.is_among_few && !std::mem::replace(&mut self.is_populated, true) {
            self.writer.populate();
        }
    }

    fn move_to_lane(&mut self, host: &Host, to: ProcessId) {
        let Some(memory) = host.memory(to.job) else { return };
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
