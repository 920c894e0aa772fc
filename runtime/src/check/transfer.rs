//! Sends and receives on a checked communicator.

use std::hash::Hasher;
use std::mem::MaybeUninit;
use std::sync::Mutex;

use bootstrap::protocol::Gravity;
use datatype::{Cursor, Datatype};
use pml::{EAGER_LIMIT, Engine, Envelope, MessageId, ProcessId, RequestId, Route, Step, Task};
use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use super::call::{Call, Form};
use super::claims::{Claim, Claims};
use super::holds::{self, Hold};
use super::signature::Signature;
use super::{Site, instance, name_comm, name_process, report};
use crate::bsend::{self, Packed};
use crate::buffer::Kept;
use crate::dynamic::ties::Lease;
use crate::request::Operation;
use crate::status::NULL_SOURCE;
use crate::{Buffer, Comm, Dest, Request, Result, SendMode, Source, Status, Tag, lock, p2p};

/// More than a docket takes.
const DOCKET_ROOM: usize = 128;

/// The call of each pending receive, and the tag that it asks for.
type Claimant = (Call<'static>, Option<Tag>);
static CLAIMS: Claims<Claimant> = Claims::new();

/// What travels with a message.
#[derive(Serialize, Deserialize)]
pub struct Docket<'a> {
    sender: ProcessId,
    #[serde(borrow)]
    call: Call<'a>,
    signature: Signature,
    /// The tag of the receipt, if the send is held.
    receipt: Option<i32>,
}

impl<'a> Docket<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        postcard::from_bytes(bytes).expect("a peer sent a docket of ours")
    }

    pub fn describe(&self, Envelope { context, tag, .. }: Envelope) -> String {
        let Self { call, signature, .. } = self;
        let (sender, comm) = (name_process(self.sender), name_comm(context));
        format!("{call} in {sender} sent {signature} with tag {tag} on {comm}")
    }
}

/// The arguments of a call that sends, receives or does both.
pub struct Transfer {
    family: &'static str,
    send: Option<Send>,
    receive: Option<Receive>,
    /// Whether the two have the same buffer.
    replaces: bool,
}

struct Send {
    data: Kept,
    dest: u32,
    tag: Tag,
    mode: SendMode,
}

struct Receive {
    room: Kept,
    /// It stands in for the source and the tag.
    claimed: Option<MessageId>,
    source: Source,
    tag: Option<Tag>,
}

// The constructors are in line, or a `Buffer` would have to be in memory on the unchecked path too.
impl Transfer {
    #[inline(always)]
    pub fn send(data: Buffer, dest: Dest, tag: Tag, mode: SendMode) -> Self {
        let family = match mode {
            SendMode::Standard => "Send",
            SendMode::Buffered => "Bsend",
            SendMode::Synchronous => "Ssend",
            SendMode::Ready => "Rsend",
        };
        let send = match dest {
            Dest::Rank(dest) => Some(Send { data: data.keep(), dest, tag, mode }),
            Dest::Null => None,
        };
        Self { family, send, receive: None, replaces: false }
    }

    #[inline(always)]
    pub fn receive(room: Buffer, source: Source, tag: Option<Tag>) -> Self {
        let receive = Some(Receive { room: room.keep(), claimed: None, source, tag });
        Self { family: "Recv", send: None, receive, replaces: false }
    }

    pub fn claimed(room: Buffer, message: MessageId) -> Self {
        let (room, claimed) = (room.keep(), Some(message));
        let receive = Some(Receive { room, claimed, source: Source::Any, tag: None });
        Self { family: "Mrecv", send: None, receive, replaces: false }
    }

    #[inline(always)]
    pub fn exchange(
        (data, dest, send_tag): (Buffer, Dest, Tag),
        (room, source, tag): (Buffer, Source, Option<Tag>),
    ) -> Self {
        let send = Self::send(data, dest, send_tag, SendMode::Standard).send;
        Self { family: "Sendrecv", send, ..Self::receive(room, source, tag) }
    }

    pub fn replacing(buffer: Buffer, to: (Dest, Tag), from: (Source, Option<Tag>)) -> Self {
        let exchange = Self::exchange((buffer, to.0, to.1), (buffer, from.0, from.1));
        Self { family: "Sendrecv_replace", replaces: true, ..exchange }
    }

    /// The blocking form.
    #[inline(never)]
    pub fn run(self, comm: &Comm) -> Result<Status> {
        if !CLAIMS.is_empty() {
            self.claim(Form::Blocking);
        }
        Status::of(comm.pml().run(&mut self.launch(comm, Form::Blocking)?))
    }

    /// The nonblocking form.
    #[inline(never)]
    pub fn start(self, comm: &Comm) -> Result<Request> {
        let watched = Watched::new(self, comm, Form::Nonblocking);
        let active = watched.begin()?;
        Ok(Request::rich(Some(comm), watched, Some(active)))
    }

    /// The persistent form.
    pub fn persistent(self, comm: &Comm) -> Request {
        Request::rich(Some(comm), Watched::new(self, comm, Form::Persistent), None)
    }

    fn claim(&self, form: Form) -> Option<Claim<Claimant>> {
        let receive = self.receive.as_ref().filter(|receive| receive.source != Source::Null)?;
        let name = |(call, tag): Claimant| match tag {
            Some(tag) => format!("{call} for tag {}", tag.get()),
            None => call.to_string(),
        };
        let own = (Call(self.family, form), receive.tag);
        let complain = |other| {
            let (own, other) = (name(own), name(other));
            let text =
                format!("receive buffers overlap: {own} would write where a pending {other} does");
            report(Gravity::Mistake, Site::Here, "overlap", text);
        };
        CLAIMS.claim(receive.room.cursor(), own).map_err(complain).ok()
    }

    fn launch(&self, comm: &Comm, form: Form) -> Result<Flight> {
        let call = Call(self.family, form);
        let mut flight = Flight {
            call,
            context: comm.channel().context(),
            send: RequestId::DONE,
            hold: None,
            receive: None,
            received: pml::Status::default(),
            copy: None,
        };
        if let Some(send) = &self.send {
            flight.copy = self.replaces.then(|| Packed::of(send.data.cursor())).transpose()?;
            // SAFETY: the flight keeps the copy until its send has completed.
            let copy = flight.copy.as_ref().map(|copy| unsafe { copy.cursor() });
            (flight.send, flight.hold) =
                send.start(comm, call, copy.unwrap_or_else(|| send.data.cursor()))?;
        }
        if let Some(Receive { room, claimed, source, tag }) = &self.receive {
            let engine = &mut comm.pml().lock();
            let request = match *claimed {
                Some(message) => engine.irecv_claimed(message, room.cursor()),
                None => p2p::start_recv(engine, room.cursor(), *source, *tag, comm),
            };
            flight.receive = Some((request, room.datatype().clone()));
        }
        Ok(flight)
    }
}

impl Send {
    fn route(&self, comm: &Comm) -> Route {
        comm.channel().route(self.dest, self.tag.get())
    }

    fn start(&self, comm: &Comm, call: Call, data: Cursor) -> Result<(RequestId, Option<Hold>)> {
        let (route, len) = (self.route(comm), data.remaining());
        let signature = Signature::of(self.data.datatype(), len);
        let mut room = [0; DOCKET_ROOM];
        let docket = |room, receipt| {
            let docket = Docket { sender: instance().process(), call, signature, receipt };
            &*postcard::to_slice(&docket, room).expect("a docket is short")
        };
        let Some(mode) = p2p::unbuffered(self.mode) else {
            bsend::send(comm, route, data, Some(docket(&mut room, None)))?;
            return Ok((RequestId::DONE, None));
        };
        let mut engine = comm.pml().lock();
        let may_be_buffered = self.mode == SendMode::Standard && len <= EAGER_LIMIT;
        let hold = may_be_buffered.then(|| Hold::begin(&mut engine, route)).flatten();
        engine.send_docket(route, docket(&mut room, hold.as_ref().map(|hold| hold.tag)));
        Ok((engine.isend(route, data, mode), hold))
    }
}

/// One run of a transfer. It ends with the receive's status.
struct Flight {
    call: Call<'static>,
    context: pml::Context,
    send: RequestId,
    hold: Option<Hold>,
    /// Until it has ended.
    receive: Option<(RequestId, Datatype)>,
    received: pml::Status,
    copy: Option<Packed>,
}

impl Flight {
    fn inspect(&self, engine: &mut Engine, docket: Docket, datatype: &Datatype) {
        if let Some(tag) = docket.receipt {
            holds::send_receipt(engine, docket.sender, tag);
        }
        let pml::Status { source, tag, bytes, .. } = self.received;
        let taken = Signature::of(datatype, bytes);
        // The call itself reports a message that is too long.
        if self.received.error.is_none() && !taken.agrees_with(&docket.signature) {
            let (sent, call) =
                (docket.describe(Envelope { context: self.context, source, tag }), self.call);
            let site = if call.1 == Form::Blocking { Site::Here } else { Site::Unknown };
            let text = format!("type signatures differ: {sent}, but {call} takes {taken}");
            report(
                Gravity::Mistake,
                site,
                [docket.signature, taken].map(|it| it.first_type()),
                text,
            );
        }
    }
}

impl Task for Flight {
    /// The receive comes first, because the peer's send may wait for our receipt.
    fn advance(&mut self, engine: &mut Engine) -> Step {
        if let Some((request, datatype)) = &self.receive {
            let Some(status) = engine.take(*request) else { return Step::Await(*request) };
            self.received = status;
            if let Some(docket) = engine.take_docket(*request) {
                self.inspect(engine, Docket::parse(&docket), datatype);
            }
            self.receive = None;
        }
        let Some(sent) = engine.take(self.send) else { return Step::Await(self.send) };
        self.send = RequestId::DONE;
        self.received.cancelled |= sent.cancelled;
        match &self.hold {
            Some(hold) if !hold.end(engine) => Step::Await(hold.receipt),
            _ => Step::Done(std::mem::take(&mut self.received)),
        }
    }

    /// Once a message has matched the receive, the send goes ahead too, so that nothing is lost.
    fn cancel(&mut self, engine: &mut Engine) {
        let status = self.receive.as_ref().map_or(Some(self.received.clone()), |&(request, _)| {
            engine.cancel(request);
            engine.status(request).cloned()
        });
        if status
            .is_some_and(|it| it.cancelled || [NULL_SOURCE, pml::NO_SOURCE].contains(&it.source))
        {
            engine.cancel(self.send);
        }
        self.hold.iter().for_each(|hold| engine.cancel(hold.receipt));
    }
}

/// A request, whose buffers are the library's until the program learns that it has completed.
struct Watched {
    transfer: Transfer,
    comm: Lease,
    form: Form,
    loan: Mutex<Option<Loan>>,
}

struct Loan {
    checksum: Option<u64>,
    _claim: Option<Claim<Claimant>>,
}

impl Watched {
    fn new(transfer: Transfer, comm: &Comm, form: Form) -> Self {
        Self { transfer, comm: Lease::of(comm), form, loan: Mutex::new(None) }
    }

    fn lent_send(&self) -> Option<&Send> {
        self.transfer.send.as_ref().filter(|_| !self.transfer.replaces)
    }

    fn begin(&self) -> Result<RequestId> {
        let checksum = self.lent_send().map(|send| checksum(send.data.cursor()));
        let loan = Loan { checksum, _claim: self.transfer.claim(self.form) };
        let flight = Box::new(self.transfer.launch(&self.comm, self.form)?);
        *lock(&self.loan) = Some(loan);
        Ok(self.comm.pml().lock().spawn(self.comm.channel().context(), flight))
    }
}

impl Operation for Watched {
    fn is_persistent(&self) -> bool {
        self.form == Form::Persistent
    }

    fn start(&self) -> Result<RequestId> {
        if self.is_persistent() { self.begin() } else { super::Counted.start() }
    }

    fn report(&self, outcome: Result<Status>) -> Result<Status> {
        if let (Some(loan), Some(send)) = (lock(&self.loan).take(), self.lent_send())
            && loan.checksum != Some(checksum(send.data.cursor()))
        {
            let Route { to, envelope: Envelope { context, tag, .. } } = send.route(&self.comm);
            let (call, to, comm) =
                (Call(self.transfer.family, self.form), name_process(to), name_comm(context));
            let text = format!(
                "a send buffer changed in flight: that of {call} to {to} with tag {tag} on {comm}"
            );
            report(Gravity::Mistake, Site::Here, "changed", text);
        }
        outcome
    }
}

fn checksum(mut data: Cursor) -> u64 {
    let (mut hasher, mut chunk) = (FxHasher::default(), [MaybeUninit::<u8>::uninit(); 4096]);
    while let len @ 1.. = data.remaining().min(chunk.len()) {
        // SAFETY: both have `len` bytes left, which `pack` writes before they are read.
        hasher.write(unsafe {
            data.pack(chunk.as_mut_ptr().cast(), len);
            chunk[..len].assume_init_ref()
        });
    }
    hasher.finish()
}
