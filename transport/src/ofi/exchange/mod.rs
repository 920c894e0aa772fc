//! The messages that endpoints exchange, and the operations that carry them.
//!
//! ```text
//! frame     Frame   ─────►
//!                   ◄─────  Room     once enough frames have been released
//! parcel    Region  ─────►           where the bytes are, and their key
//!                   ◄─────  fi_read  one for each piece
//!                   ◄─────  Fetched  once all of those have completed
//! ```
//!
//! Nothing here rests on the order of two operations, so any provider's ordering will do.

mod parcels;
mod peers;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use bootstrap::{Key, ProcessId};
use rustc_hash::{FxHashMap, FxHashSet};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use self::parcels::Expected;
use super::fabric::{Action, Context, Fabric, Region, Span};
use super::slots::{SLOT, Slots};
use super::sys;
use crate::net::Station;
use crate::{FRAME_LIMIT, Frame, Label, Parcel};

const RECEIVE_SLOTS: usize = 32;
const SEND_SLOTS: usize = 64;
/// How many frames may wait behind the operations that one peer has with the provider.
const WAITING: usize = 4;
/// How much of one peer's frames may wait to be released. Providers take in all that comes while
/// they are polled, so nothing else holds a sender back.
const WINDOW: usize = 512 << 10;

const FRAME: u32 = 0;
const REGION: u32 = 1;
const FETCHED: u32 = 2;
const ROOM: u32 = 3;

#[derive(FromBytes, Immutable, IntoBytes)]
#[repr(C)]
struct Header {
    /// The receiver's, which only holders of the job's secret can learn.
    password: u64,
    from: u32,
    kind: u32,
    /// For a parcel: its ticket below its serial number, and then its address and key.
    label: Label,
}

const HEADER: usize = size_of::<Header>();
const _: () = assert!(HEADER + FRAME_LIMIT <= SLOT);

/// What a frame of `len` bytes takes of the window: about what it costs to keep.
fn weight(len: usize) -> usize {
    len + 2 * size_of::<Arrival>()
}

/// What has yet to be given to the provider.
enum Errand {
    Message { kind: u32, label: Label, bytes: Vec<u8> },
    Read { ticket: u32, span: Span, len: usize, address: u64, key: u64 },
}

#[repr(C)]
struct Operation {
    context: Context,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
enum Purpose {
    Receive { slot: usize },
    Send { slot: usize, to: u32 },
    Read { ticket: u32, len: usize, from: u32 },
}

#[derive(Default)]
struct Peer {
    /// Its address and its password, once the switchboard has told them.
    whereabouts: Option<(u64, u64)>,
    has_left: bool,
    has_spoken: bool,
    is_being_located: bool,
    /// Since when its switchboard has been out of reach.
    unanswered_since: Option<Instant>,
    waiting: VecDeque<Errand>,
    in_flight: usize,
    /// The weight of our frames that it may still be keeping.
    kept: usize,
    /// The weight of its frames that we have released and not yet told it of.
    released: usize,
    /// Since when no operation has completed, as far as `review` has seen.
    quiet_since: Option<Instant>,
    failure: Option<(Instant, io::Error)>,
}

/// A frame, and what holds its bytes.
pub(super) struct Arrival {
    pub(super) frame: Frame,
    /// Zero for a report on a parcel.
    weight: usize,
    slot: Option<usize>,
    _copy: Vec<u8>,
}

pub(super) struct Exchange {
    pub(super) fabric: Fabric,
    station: Arc<Station>,
    password: u64,
    /// Looks up the ranks that it is sent.
    locator: Sender<u32>,
    inbox: Slots,
    outbox: Slots,
    peers: FxHashMap<u32, Peer>,
    /// The peers that have errands waiting.
    stuck: FxHashSet<u32>,
    /// How many errands and operations there are, for peers that have not left.
    pub(super) unfinished: usize,
    /// By ticket.
    expected: FxHashMap<u32, Expected>,
    /// By serial number. A ticket may be in use again before its last parcel is known to have
    /// arrived.
    dispatched: FxHashMap<u32, (Parcel, Region)>,
    serial: u32,
    pub(super) arrivals: VecDeque<Arrival>,
}

impl Exchange {
    /// Also gives what peers need for [`Exchange::located`].
    pub(super) fn new(station: Arc<Station>, locator: Sender<u32>) -> io::Result<(Self, Vec<u8>)> {
        let mut fabric = Fabric::open(station.network.size(), station.network.sites.len() == 1)?;
        if fabric.longest < SLOT {
            return Err(io::Error::other("the provider's messages are too short"));
        }
        let password = Key::random()?.fingerprint();
        let name = [password.as_bytes(), &fabric.name()?].concat();
        let mut exchange = Self {
            inbox: Slots::new(&mut fabric, RECEIVE_SLOTS, sys::FI_RECV)?,
            outbox: Slots::new(&mut fabric, SEND_SLOTS, sys::FI_SEND)?,
            fabric,
            station,
            password,
            locator,
            peers: FxHashMap::default(),
            stuck: FxHashSet::default(),
            unfinished: 0,
            expected: FxHashMap::default(),
            dispatched: FxHashMap::default(),
            serial: 0,
            arrivals: VecDeque::new(),
        };
        exchange.post_receives();
        Ok((exchange, name))
    }

    fn fail(&self, what: &str, error: &io::Error) -> ! {
        (self.station.abort)(&format!("libfabric: {what}: {error}"))
    }

    fn fail_with(&self, rank: u32, error: &io::Error) -> ! {
        let host = &self.station.network.site_of(rank).name;
        self.fail(&format!("cannot reach rank {rank} on {host}"), error)
    }

    fn start(&mut self, action: Action, span: Span, purpose: Purpose) -> io::Result<()> {
        let context = Context { internal: [std::ptr::null_mut(); _] };
        let operation = Box::into_raw(Box::new(Operation { context, purpose }));
        // SAFETY: the span is a slot that nothing else has, or part of a parcel. The operation
        // starts with its context, and is freed only if the provider does not take it or has given
        // it back.
        unsafe {
            let started = self.fabric.start(action, span, operation.cast());
            started.inspect_err(|_| drop(Box::from_raw(operation)))
        }
    }

    fn post_receives(&mut self) {
        while let Some(slot) = self.inbox.free.pop() {
            match self.start(
                Action::Receive,
                self.inbox.span(slot, SLOT),
                Purpose::Receive { slot },
            ) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    return self.inbox.free.push(slot);
                }
                Err(error) => self.fail("cannot receive", &error),
            }
        }
    }

    pub(super) fn try_send(
        &mut self,
        to: u32,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let peer = self.peers.entry(to).or_default();
        if peer.has_left || peer.waiting.len() >= WAITING || peer.kept >= WINDOW {
            return peer.has_left;
        }
        peer.kept += weight(len);
        let is_clear = peer.waiting.is_empty()
            && peer.whereabouts.is_some()
            && peer.in_flight < self.fabric.depth;
        let bytes = match self.outbox.free.last().copied().filter(|_| is_clear) {
            Some(slot) => {
                let body = self.outbox.address(slot).wrapping_add(HEADER);
                fill(body);
                self.unfinished += 1;
                if self.send_slot(to, FRAME, label, len) {
                    return true;
                }
                self.unfinished -= 1;
                // SAFETY: `fill` has just written them.
                unsafe { std::slice::from_raw_parts(body, len) }.into()
            }
            None => {
                let mut bytes = vec![0; len];
                fill(bytes.as_mut_ptr());
                bytes
            }
        };
        self.queue(to, Errand::Message { kind: FRAME, label, bytes });
        true
    }

    /// Sends the next free slot, in which `len` bytes follow the room for a header.
    fn send_slot(&mut self, to: u32, kind: u32, label: Label, len: usize) -> bool {
        let (address, password) = self.peers[&to].whereabouts.expect("the caller has looked");
        let slot = *self.outbox.free.last().expect("the caller has looked");
        let header = Header { password, from: self.station.me.rank, kind, label };
        // SAFETY: a free slot is ours, and has room for a header.
        unsafe { self.outbox.address(slot).cast::<Header>().write_unaligned(header) };
        let span = self.outbox.span(slot, HEADER + len);
        let started =
            self.start_for(to, Action::Send { to: address }, span, Purpose::Send { slot, to });
        self.outbox.free.pop_if(|_| started);
        started
    }

    fn start_for(&mut self, rank: u32, action: Action, span: Span, purpose: Purpose) -> bool {
        let outcome = self.start(action, span, purpose);
        let (peer, started) = (self.peers.entry(rank).or_default(), outcome.is_ok());
        match outcome {
            Ok(()) => peer.in_flight += 1,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => _ = peer.failure.get_or_insert((Instant::now(), error)),
        }
        started
    }

    fn queue(&mut self, to: u32, errand: Errand) {
        let peer = self.peers.entry(to).or_default();
        if !peer.has_left {
            peer.waiting.push_back(errand);
            self.unfinished += 1;
            self.stuck.insert(to);
            self.run_errands(to);
        }
    }

    /// Returns whether any was started.
    fn run_errands(&mut self, rank: u32) -> bool {
        let peer = self.peers.entry(rank).or_default();
        let Some((from, _)) = peer.whereabouts else {
            self.locate(rank);
            return false;
        };
        let mut waiting = std::mem::take(&mut peer.waiting);
        let before = waiting.len();
        while self.peers[&rank].in_flight < self.fabric.depth
            && waiting.front().is_some_and(|errand| match *errand {
                Errand::Message { kind, label, ref bytes } => {
                    let Some(&slot) = self.outbox.free.last() else { return false };
                    let body = self.outbox.address(slot).wrapping_add(HEADER);
                    // SAFETY: a free slot is ours, and has room for any frame.
                    unsafe { body.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
                    self.send_slot(rank, kind, label, bytes.len())
                }
                Errand::Read { ticket, span, len, address, key } => {
                    let purpose = Purpose::Read { ticket, len, from: rank };
                    self.start_for(rank, Action::Read { from, address, key }, span, purpose)
                }
            })
        {
            waiting.pop_front();
        }
        if waiting.is_empty() {
            self.stuck.remove(&rank);
        }
        let any_started = waiting.len() < before;
        self.peers.entry(rank).or_default().waiting = waiting;
        any_started
    }

    /// Whether the provider needs polling to get anything done.
    pub(super) fn is_under_way(&self) -> bool {
        self.unfinished > 0 || !self.expected.is_empty() || !self.dispatched.is_empty()
    }

    /// Takes in one completion and starts what now can be. Returns whether anything happened. A
    /// frame that is `for_later` is copied, so that its slot can take the next.
    pub(super) fn progress(&mut self, for_later: bool) -> bool {
        let completion =
            self.fabric.complete().unwrap_or_else(|error| self.fail("cannot poll", &error));
        let mut is_busy = completion.is_some();
        if let Some((context, outcome)) = completion {
            // SAFETY: `start` leaked it, and the provider gives it back once.
            let operation = unsafe { Box::from_raw(context.cast::<Operation>()) };
            self.conclude(operation.purpose, outcome, for_later);
        }
        self.post_receives();
        for rank in Vec::from_iter(self.stuck.iter().copied()) {
            is_busy |= self.run_errands(rank);
        }
        is_busy
    }

    fn conclude(&mut self, purpose: Purpose, outcome: io::Result<usize>, for_later: bool) {
        let rank = match purpose {
            Purpose::Receive { slot } => {
                return self.receive(slot, outcome.unwrap_or(0), for_later);
            }
            Purpose::Send { slot, to } => {
                self.outbox.free.push(slot);
                to
            }
            Purpose::Read { from, .. } => from,
        };
        let Some(peer) = self.peers.get_mut(&rank).filter(|peer| !peer.has_left) else { return };
        if let Err(error) = outcome {
            // It stays unfinished, so that the process cannot exit before it knows what that means.
            peer.failure.get_or_insert((Instant::now(), error));
            return;
        }
        (peer.in_flight, peer.quiet_since) = (peer.in_flight - 1, None);
        self.unfinished -= 1;
        if let Purpose::Read { ticket, len, .. } = purpose {
            self.note_read(ticket, len);
        }
    }

    fn receive(&mut self, slot: usize, len: usize, for_later: bool) {
        // SAFETY: the provider has written that much of the slot, and has given it back.
        let message =
            unsafe { std::slice::from_raw_parts(self.inbox.address(slot), len.min(SLOT)) };
        let message = Header::read_from_prefix(message).ok();
        let mut is_kept = false;
        match message.filter(|(header, _)| header.password == self.password) {
            Some((Header { from, kind: FRAME, label, .. }, bytes)) => {
                let copy = if for_later { bytes.to_vec() } else { Vec::new() };
                let data = if for_later { copy.as_ptr() } else { bytes.as_ptr() };
                let from = ProcessId { rank: from, ..self.station.me };
                let frame = Frame { from, label, data, len: bytes.len() };
                self.peers.entry(from.rank).or_default().has_spoken = true;
                is_kept = !for_later;
                self.arrivals.push_back(Arrival {
                    frame,
                    weight: weight(frame.len),
                    slot: is_kept.then_some(slot),
                    _copy: copy,
                });
            }
            Some((Header { from, kind: REGION, label: [ticket, origin, key], .. }, _)) => {
                self.fetch(from, ticket as u32, ticket >> 32, origin, key);
            }
            Some((Header { kind: FETCHED, label: [serial, ..], .. }, _)) => {
                if let Some((parcel, _)) = self.dispatched.remove(&(serial as u32)) {
                    self.report(parcel);
                }
            }
            Some((Header { from, kind: ROOM, label: [released, ..], .. }, _)) => {
                // This needs no bell: the lookout rings after any completion, and an engine sends
                // after it polls.
                let peer = self.peers.entry(from).or_default();
                peer.kept = peer.kept.saturating_sub(released as usize);
            }
            // It is a stranger's.
            _ => {}
        }
        self.inbox.free.extend((!is_kept).then_some(slot));
    }

    /// Takes back the room of a frame that has been used.
    pub(super) fn release(&mut self, arrival: Arrival) {
        self.inbox.free.extend(arrival.slot);
        self.post_receives();
        let from = arrival.frame.from.rank;
        let peer = self.peers.entry(from).or_default();
        peer.released += arrival.weight;
        if peer.released >= WINDOW / 4 {
            let label = [std::mem::take(&mut peer.released) as u64, 0, 0];
            self.queue(from, Errand::Message { kind: ROOM, label, bytes: Vec::new() });
        }
    }

    pub(super) fn close(self) {
        self.fabric.close();
    }
}
