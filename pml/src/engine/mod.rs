//! The protocol state of one process, and the step that moves it on.

mod backlog;
mod direct;
mod docket;
mod events;
mod lead;
mod lifecycle;
mod notice;
mod outstanding;
mod parcel;
mod peer;
mod pull;
mod push;
mod receive;
mod rhythm;
mod run;
mod send;
mod sink;
mod tap;

use std::collections::VecDeque;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::time::Duration;

use bootstrap::network::Network;
use bootstrap::{JobId, Machine, ProcessId};
use rustc_hash::FxHashMap;
use slab::Slab;
use transport::{Abort, Frame, Host, Transport, Warmup};
use zerocopy::TryFromBytes;

use self::docket::Docket;
use self::events::Log;
pub use self::events::{Event, Events, Happening, Observer, Topic};
use self::notice::Listeners;
pub use self::outstanding::Outstanding;
use self::peer::Peers;
use self::receive::Message;
pub use self::receive::MessageId;
use self::send::Answer;
pub use self::send::Mode;
pub use self::sink::Reduction;
pub use self::tap::Tap;
use crate::driver::{Attendance, Yields};
use crate::matching::{Posted, Unexpected};
use crate::request::Requests;
use crate::wire::{Header, Kind, SMALLEST_PIECE};
use crate::{Envelope, Pattern, RequestId};

/// What an engine has done so far, and how long its queues are now.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// Frames handed to the transport.
    pub frames_sent: u64,
    /// Frames taken from the transport.
    pub frames_consumed: u64,
    /// Bytes of messages sent without waiting for a match.
    pub eager_bytes: u64,
    /// Bytes of messages whose sends waited for a match.
    pub rendezvous_bytes: u64,
    /// The part of those that the receiver read from this process's memory.
    pub pulled_bytes: u64,
    /// Bytes of active messages sent.
    pub notice_bytes: u64,
    /// Time that application threads have slept in the kernel.
    pub asleep: Duration,
    /// Receives that wait for a message.
    pub posted: usize,
    /// Messages that wait for a receive.
    pub unexpected: usize,
}

/// The messages, requests and tasks of one process. No method blocks.
pub struct Engine {
    pub(crate) transport: Transport,
    peers: Peers,
    requests: Requests,
    posted: Posted,
    unexpected: Unexpected<Message>,
    claimed: Slab<(Envelope, Message)>,
    /// The last probe that found nothing, which a thread may be blocked in.
    fruitless_probe: Option<Pattern>,
    listeners: Listeners,
    /// There is one while a tool listens.
    log: Option<Box<Log>>,
    /// There is one if the job is profiled.
    tap: Option<Box<dyn Tap>>,
    /// By the receive that their message has matched.
    dockets: FxHashMap<RequestId, Docket>,
    /// Peers that have frames waiting for room.
    stuck: Vec<ProcessId>,
    /// How many parcels are on their way, to or from this process.
    parcels: usize,
    /// The bytes of accepted messages that are yet to come in frames.
    inflow: usize,
    /// Room for part of a reduction's operand, on its way from a peer's memory.
    operand: Vec<u8>,
    /// Tasks that can advance.
    ready: VecDeque<RequestId>,
    /// Tasks that need user code run.
    call_outs: VecDeque<RequestId>,
    /// Unfinished requests, stuck peers and handlers: the reasons to make progress.
    duties: usize,
    /// Whether a handler or task is running, from which no frame may be received.
    progressing: bool,
    /// Whether something has happened that a sleeping thread may be waiting for.
    pub(crate) news: bool,
    /// The memory that another message like the last would be written to.
    pub(crate) warmup: Warmup,
    pub(crate) counters: Counters,
    pub(crate) attendance: Attendance,
    pub(crate) yields: Yields,
}

impl Engine {
    pub(crate) fn new(transport: Transport) -> Self {
        let (me, size) = transport.identity();
        os::futex::expect_sleepers(size);
        Self {
            transport,
            peers: Peers::new(me.job, size),
            requests: Requests::new(),
            posted: Posted::default(),
            unexpected: Unexpected::new(),
            claimed: Slab::new(),
            fruitless_probe: None,
            listeners: Listeners::default(),
            log: None,
            tap: None,
            dockets: FxHashMap::default(),
            stuck: Vec::new(),
            parcels: 0,
            inflow: 0,
            operand: Vec::new(),
            ready: VecDeque::new(),
            call_outs: VecDeque::new(),
            duties: 0,
            progressing: false,
            news: false,
            warmup: Warmup::default(),
            counters: Counters::default(),
            attendance: Attendance::default(),
            yields: Yields::new(size),
        }
    }

    /// Takes in frames of one message, sends what has room and advances the tasks that can. Returns
    /// whether anything happened.
    ///
    /// One message, because the caller may be about to post the receive for the next.
    #[inline(always)]
    pub(crate) fn progress(&mut self) -> bool {
        let mut busy = self.receive_frame();
        if !self.stuck.is_empty() {
            busy |= self.flush();
        }
        if !self.ready.is_empty() {
            self.run_ready_tasks();
            busy = true;
        }
        busy
    }

    /// Makes up to `steps` steps of progress, for a caller that wants all that has arrived. It is
    /// not for tasks and handlers.
    pub fn drain(&mut self, steps: usize) {
        _ = (0..steps).all(|_| self.progress());
    }

    #[inline(always)]
    fn receive_frame(&mut self) -> bool {
        let arrived = self.transport.poll();
        if arrived {
            self.consume();
        }
        arrived
    }

    #[inline(never)]
    fn consume(&mut self) {
        let frame = self.transport.frame();
        if !self.deliver_short(frame.from, frame.label, bytes_of(&frame)) {
            self.consume_in_sequence();
        }
        self.transport.release();
        self.counters.frames_consumed = self.counters.frames_consumed.wrapping_add(1);
        self.news = true;
    }

    #[inline(never)]
    fn consume_in_sequence(&mut self) {
        let frame = self.transport.frame();
        let (header, sequence) = Header::parse(frame.label);
        if header.kind == Kind::Moved {
            return self.on_moved(header);
        }
        let peer = self.peers.get(frame.from);
        if sequence != peer.next_in {
            peer.out_of_sequence.insert(sequence, (header, bytes_of(&frame).into()));
            return;
        }
        peer.next_in.advance();
        let overtaken = !peer.out_of_sequence.is_empty();
        self.dispatch(frame.from, header, bytes_of(&frame));
        if overtaken {
            self.consume_overtakers(frame.from);
        } else if frame.len >= SMALLEST_PIECE {
            self.consume_run(frame.from, header.sequel());
        }
    }

    /// Acts on the frames that had overtaken the one just consumed.
    #[cold]
    fn consume_overtakers(&mut self, from: ProcessId) {
        loop {
            let peer = self.peers.get(from);
            let Some((header, bytes)) = peer.out_of_sequence.remove(&peer.next_in) else { return };
            peer.next_in.advance();
            self.dispatch(from, header, &bytes);
        }
    }

    fn dispatch(&mut self, from: ProcessId, header: Header, bytes: &[u8]) {
        let request = RequestId::from_bits(header.detail);
        self.progressing = true;
        match header.kind {
            Kind::Eager => self.on_eager(from, header, bytes),
            Kind::More => self.on_more(from, bytes),
            Kind::Credit => self.peers.get(from).credit += header.detail as usize,
            Kind::Registered => self.on_registered(from, header.envelope, request, bytes),
            Kind::Taken => self.on_answer(request, Answer::Taken),
            Kind::Offer => self.on_offer(from, header.envelope, request, read(bytes)),
            Kind::Accept => self.on_answer(request, Answer::Accepted(read(bytes))),
            Kind::Pulled => self.on_answer(request, Answer::Pulled),
            Kind::Invite => self.on_invite(from, request, read(bytes)),
            Kind::Copied => self.finish(request),
            Kind::Data => self.on_accepted_piece(from, request, bytes),
            Kind::Lead => self.on_lead(from, bytes),
            Kind::Withdraw => self.on_withdraw(from, request),
            Kind::Withdrawn => self.on_answer(request, Answer::Withdrawn),
            Kind::Notice => self.on_notice(header.envelope, bytes),
            Kind::Docket => self.peers.get(from).docket = Some((header.envelope, bytes.into())),
            Kind::Moved => unreachable!("it has no place in the sequence"),
        }
        self.progressing = false;
    }

    /// Whether something is under way that a peer could come to depend on, with no application
    /// thread seeing to it.
    #[inline(always)]
    pub(crate) fn is_unattended(&self) -> bool {
        self.duties > 0 && self.attendance.waiters == 0
    }

    /// Whether frames wait for room.
    pub fn has_backlog(&self) -> bool {
        !self.stuck.is_empty() || self.transport.has_unsent()
    }

    /// Whether a task could go on with no further frame.
    pub(crate) fn has_runnable_tasks(&self) -> bool {
        !self.ready.is_empty() || !self.call_outs.is_empty()
    }

    #[inline(always)]
    pub(crate) fn host(&mut self) -> Option<&mut Host> {
        self.transport.host()
    }

    pub(crate) fn has_duties(&self) -> bool {
        self.duties > 0
    }

    fn await_peer(&mut self, peer: ProcessId) {
        if let Some(host) = self.host() {
            host.await_peer(peer);
        }
    }

    /// Wakes `process`, which may be this one, after a change to memory that it may be waiting on.
    pub fn wake(&mut self, process: ProcessId) {
        if self.transport.is_distant(process) {
            // Its bells may be out of reach, and any frame rings them.
            self.send_control(process, Header::control(Kind::Credit, 0), &[]);
        } else if let Some(host) = self.host() {
            host.wake(process);
        }
    }

    /// Makes the ranks of another job reachable. See [`Transport::attach`].
    pub fn attach(
        &mut self,
        job: JobId,
        network: &Arc<Network>,
        segment: Option<(Machine, BorrowedFd<'_>)>,
    ) -> io::Result<()> {
        self.forget_finished_jobs();
        self.transport.attach(job, network, segment)
    }

    /// See [`Transport::wire`].
    pub fn wire(&mut self, network: &Arc<Network>, abort: Abort) -> io::Result<()> {
        self.transport.wire(network, abort)
    }

    /// Whether the shared memory of `job` is mapped.
    pub fn is_attached(&mut self, job: JobId) -> bool {
        self.host().is_some_and(|host| host.is_attached(job))
    }

    /// Frees what was kept for jobs whose ranks have all shut down.
    ///
    /// A job that is only disconnected stays, because either side may connect again before the
    /// other has let go, and both must then agree on their sequence numbers.
    pub fn forget_finished_jobs(&mut self) {
        // The backlog of a closed peer drains at once, but a job could finish after a flush.
        if !self.has_backlog() {
            // SAFETY: the links are in the peers, which go in the next line.
            let finished = unsafe { self.transport.forget_finished_jobs() };
            self.peers.forget(&finished);
        }
    }

    pub(crate) fn close(&mut self) {
        self.transport.close();
    }

    /// A snapshot of the counters.
    pub fn counters(&self) -> Counters {
        Counters { posted: self.posted.len(), unexpected: self.unexpected.len(), ..self.counters }
    }
}

#[inline(always)]
fn bytes_of(frame: &Frame) -> &[u8] {
    // SAFETY: the transport keeps the bytes as they are until `release`, and `progressing` keeps
    // handlers from receiving before that.
    unsafe { std::slice::from_raw_parts(frame.data, frame.len) }
}

fn read<T: TryFromBytes>(bytes: &[u8]) -> T {
    T::try_read_from_bytes(bytes).expect("a frame has the bytes that its kind gives")
}
