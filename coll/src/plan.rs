//! The vocabulary in which algorithms write a schedule.

use std::mem::ManuallyDrop;

use datatype::Cursor;
use pml::{Channel, Context, Hosts, Pattern};

use crate::schedule::{Action, Program};
use crate::scratch::ALIGNMENT;
use crate::{Buffer, Schedule};

/// A collective has a context to itself, and messages between two ranks match in order, so one tag
/// serves all its rounds. The local phases on an intercommunicator need a second, because both
/// groups have a rank 0.
pub(crate) const PEER_TAG: i32 = 0;
const LOCAL_TAG: i32 = 1;

/// Writes the actions of one rank of one group.
pub(crate) struct Plan<'a> {
    pub program: &'a mut Program,
    channel: &'a Channel,
    context: Context,
    tag: i32,
    /// In a phase that only some ranks have a part in, those ranks. It counts them from 0.
    members: Option<&'a [u32]>,
    /// This rank.
    pub me: u32,
    /// The size of this rank's group.
    pub size: u32,
}

/// The schedule that `algorithm` writes, as the next collective on `channel`.
#[inline]
pub(crate) fn write(channel: &Channel, algorithm: impl FnOnce(&mut Plan)) -> Schedule {
    let mut schedule = Schedule::new();
    algorithm(&mut Plan::new(schedule.program(), channel, channel.next_context(), PEER_TAG));
    schedule
}

impl<'a> Plan<'a> {
    #[inline]
    fn new(program: &'a mut Program, channel: &'a Channel, context: Context, tag: i32) -> Self {
        Plan {
            program,
            channel,
            context,
            tag,
            members: None,
            me: channel.rank(),
            size: channel.size(),
        }
    }

    /// The same schedule, speaking to the local group of an intercommunicator.
    pub fn local(&mut self) -> Plan<'_> {
        let local = self.channel.local().expect("only an intercommunicator has local phases");
        Plan::new(self.program, local, self.context, LOCAL_TAG)
    }

    /// The same schedule, speaking to these ranks of the whole group, if this rank is one of them.
    pub fn among<'b>(&'b mut self, members: &'b [u32]) -> Option<Plan<'b>> {
        let me = members.binary_search(&self.me).ok()? as u32;
        let (size, members) = (members.len() as u32, Some(members));
        Some(Plan {
            members,
            me,
            size,
            ..Plan::new(self.program, self.channel, self.context, self.tag)
        })
    }

    /// How the whole group lies on hosts, if it spans several and shares some.
    #[inline]
    pub fn hosts(&self) -> Option<&'a Hosts> {
        let is_shared =
            |hosts: &&Hosts| self.members.is_none() && hosts.leaders.len() < self.size as usize;
        self.channel.hosts().filter(is_shared)
    }

    #[inline]
    fn in_channel(&self, rank: u32) -> u32 {
        self.members.map_or(rank, |members| members[rank as usize])
    }

    pub fn is_inter(&self) -> bool {
        self.channel.is_inter()
    }

    /// Whether ranks take turns on CPUs and talk through shared memory. Over a network, the forms
    /// that suit them would cost one rank a connection to every other.
    pub fn is_crowded(&self) -> bool {
        let is_this_host =
            |hosts: &Hosts| self.members.is_some_and(|it| std::ptr::eq(it, &*hosts.neighbours));
        self.channel.is_crowded()
            && !self.channel.shuns_memory()
            && self.channel.hosts().is_none_or(is_this_host)
    }

    /// How many ranks can be sent to.
    pub fn peers(&self) -> u32 {
        if self.is_inter() { self.channel.peer_count() } else { self.size }
    }

    /// The rank `hops` after this one, around the ring. `hops` is at most the size.
    #[inline]
    pub fn ahead(&self, hops: u32) -> u32 {
        let rank = self.me + hops;
        if rank >= self.size { rank - self.size } else { rank }
    }

    /// The rank `hops` before this one, around the ring. `hops` is at most the size.
    #[inline]
    pub fn behind(&self, hops: u32) -> u32 {
        self.ahead(self.size - hops)
    }

    #[inline(always)]
    pub fn push(&mut self, action: Action) {
        // With nothing to drop if this panics, the action goes from registers to its place.
        let action = ManuallyDrop::new(action);
        self.program.actions.reserve(1);
        let len = self.program.actions.len();
        self.program.actions.spare_capacity_mut()[0].write(ManuallyDrop::into_inner(action));
        // SAFETY: the line above has written the new element.
        unsafe { self.program.actions.set_len(len + 1) };
    }

    #[inline]
    pub fn pattern(&self, from: u32, tag_offset: i32) -> Pattern {
        Pattern::new(self.context, Some(self.in_channel(from)), Some(self.tag + tag_offset))
    }

    /// Sends `data` under a tag of its own, even if it is empty.
    #[inline(always)]
    pub fn send_tagged(&mut self, to: u32, tag_offset: i32, data: Cursor) {
        self.push(Action::Send(
            self.channel.route_in(self.context, self.in_channel(to), self.tag + tag_offset),
            data,
        ));
    }

    /// Sends a message with no data.
    #[inline]
    pub fn signal(&mut self, to: u32) {
        self.send_tagged(to, 0, Cursor::empty());
    }

    /// Receives a [`signal`](Self::signal).
    #[inline]
    pub fn expect(&mut self, from: u32) {
        self.push(Action::Receive(self.pattern(from, 0), Cursor::empty()));
    }

    /// Sends `data` unless it is empty, which both sides know whatever types they use.
    #[inline(always)]
    pub fn send(&mut self, to: u32, data: impl Into<Cursor>) {
        let data = data.into();
        if data.remaining() > 0 {
            self.send_tagged(to, 0, data);
        }
    }

    /// Receives a [`send`](Self::send).
    #[inline(always)]
    pub fn receive(&mut self, from: u32, room: impl Into<Cursor>) {
        let room = room.into();
        if room.remaining() > 0 {
            self.push(Action::Receive(self.pattern(from, 0), room));
        }
    }

    /// Waits for every transfer so far. The end of the schedule does so too.
    #[inline]
    pub fn end_round(&mut self) {
        self.limit_transfers(0);
    }

    /// Waits until only the latest `leave` transfers can be under way.
    #[inline]
    pub fn limit_transfers(&mut self, leave: usize) {
        self.push(Action::Wait { leave });
    }

    /// Copies between buffers that do not overlap, unless they are the same one.
    #[inline(always)]
    pub fn copy(&mut self, from: Buffer, to: Buffer) {
        if !from.is_same_as(to) && from.packed_len() > 0 {
            self.push(Action::Copy { from: from.into(), to: to.into() });
        }
    }

    /// Room for `len` packed bytes, until the schedule is dropped.
    #[inline]
    pub fn temporary_bytes(&mut self, len: usize) -> Buffer<'static> {
        let base = self.program.scratch.allocate(len);
        self.program.out_of_memory |= base.is_none();
        Buffer::bytes(base.unwrap_or_default(), len)
    }

    /// Room for the first of `blocks` packed blocks of `each` bytes that lie end to end.
    pub fn temporary_blocks(&mut self, blocks: u32, each: usize) -> Buffer<'static> {
        self.temporary_bytes(each.saturating_mul(blocks as usize)).slice(0..each)
    }

    /// Room with the layout of `shape`, gaps included, as an operation expects it.
    pub fn temporary<'b>(&mut self, shape: Buffer<'b>) -> Buffer<'b> {
        let span = shape.span().unwrap_or(0..isize::MAX);
        // Starting at a multiple of the alignment keeps the origin, and so every element, aligned.
        let start = span.start & !(ALIGNMENT as isize - 1);
        shape.at(self
            .temporary_bytes(span.end.abs_diff(start))
            .base
            .wrapping_offset(start.wrapping_neg()))
    }
}

/// 1, 2, 4 and so on, while less than `limit`.
#[inline]
pub(crate) fn powers_of_two_below(limit: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..limit.next_power_of_two().trailing_zeros()).map(|exponent| 1 << exponent)
}
