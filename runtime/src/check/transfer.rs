//! Sends and receives on a checked communicator.

use std::hash::Hasher;
use std::mem::MaybeUninit;
use std::sync::Mutex;

use bootstrap::protocol::Gravity;
use datatype::{Cursor, Datatype};
use pml::{Envelope, MessageId, RequestId, Route};
use rustc_hash::FxHasher;

use super::call::{Call, Form};
use super::claims::{Claim, Claims};
use super::flight::Flight;
use super::{Site, name_comm, name_process, report};
use crate::buffer::Kept;
use crate::dynamic::ties::Lease;
use crate::request::Operation;
use crate::{Buffer, Comm, Dest, Request, Result, SendMode, Source, Status, Tag, lock, p2p};

/// The call of each pending receive, and the tag that it asks for.
type Claimant = (Call<'static>, Option<Tag>);
static CLAIMS: Claims<Claimant> = Claims::new();

/// A buffer: borrowed for a blocking call, since counting references would slow it, and kept for a
/// request.
pub trait Memory {
    fn cursor(&self) -> Cursor;
    fn datatype(&self) -> &Datatype;
}

impl Memory for Buffer<'_> {
    fn cursor(&self) -> Cursor {
        self.cursor()
    }

    fn datatype(&self) -> &Datatype {
        self.datatype()
    }
}

impl Memory for Kept {
    fn cursor(&self) -> Cursor {
        self.cursor()
    }

    fn datatype(&self) -> &Datatype {
        self.datatype()
    }
}

/// The arguments of a call that sends, receives or does both.
pub struct Transfer<M> {
    family: &'static str,
    send: Option<Send<M>>,
    receive: Option<Receive<M>>,
    /// Whether the two have the same buffer.
    replaces: bool,
}

struct Send<M> {
    data: M,
    dest: u32,
    tag: Tag,
    mode: SendMode,
}

struct Receive<M> {
    room: M,
    /// It stands in for the source and the tag.
    claimed: Option<MessageId>,
    source: Source,
    tag: Option<Tag>,
}

// The constructors are in line, or a `Buffer` would have to be in memory on the unchecked path too.
impl<'a> Transfer<Buffer<'a>> {
    #[inline(always)]
    pub fn send(data: Buffer<'a>, dest: Dest, tag: Tag, mode: SendMode) -> Self {
        let family = match mode {
            SendMode::Standard => "Send",
            SendMode::Buffered => "Bsend",
            SendMode::Synchronous => "Ssend",
            SendMode::Ready => "Rsend",
        };
        let send = match dest {
            Dest::Rank(dest) => Some(Send { data, dest, tag, mode }),
            Dest::Null => None,
        };
        Self { family, send, receive: None, replaces: false }
    }

    #[inline(always)]
    pub fn receive(room: Buffer<'a>, source: Source, tag: Option<Tag>) -> Self {
        let receive = Some(Receive { room, claimed: None, source, tag });
        Self { family: "Recv", send: None, receive, replaces: false }
    }

    pub fn claimed(room: Buffer<'a>, message: MessageId) -> Self {
        let claimed = Some(message);
        let receive = Some(Receive { room, claimed, source: Source::Any, tag: None });
        Self { family: "Mrecv", send: None, receive, replaces: false }
    }

    #[inline(always)]
    pub fn exchange(
        (data, dest, send_tag): (Buffer<'a>, Dest, Tag),
        (room, source, tag): (Buffer<'a>, Source, Option<Tag>),
    ) -> Self {
        let send = Self::send(data, dest, send_tag, SendMode::Standard).send;
        Self { family: "Sendrecv", send, ..Self::receive(room, source, tag) }
    }

    pub fn replacing(buffer: Buffer<'a>, to: (Dest, Tag), from: (Source, Option<Tag>)) -> Self {
        let exchange = Self::exchange((buffer, to.0, to.1), (buffer, from.0, from.1));
        Self { family: "Sendrecv_replace", replaces: true, ..exchange }
    }

    /// The blocking form.
    #[inline(never)]
    pub fn run(self, comm: &Comm) -> Result<Status> {
        if self.receive.is_some() && !CLAIMS.is_empty() {
            self.claim(Form::Blocking);
        }
        let mut flight = Flight::new(Call(self.family, Form::Blocking), comm.channel().context());
        self.launch(&mut flight, comm)?;
        Status::of(comm.pml().run(&mut flight))
    }

    /// The nonblocking form.
    #[inline(never)]
    pub fn start(self, comm: &Comm) -> Result<Request> {
        let watched = Watched::new(self.keep(), comm, Form::Nonblocking);
        let active = watched.begin()?;
        Ok(Request::rich(Some(comm), watched, Some(active)))
    }

    /// The persistent form.
    pub fn persistent(self, comm: &Comm) -> Request {
        Request::rich(Some(comm), Watched::new(self.keep(), comm, Form::Persistent), None)
    }

    fn keep(self) -> Transfer<Kept> {
        let Self { family, send, receive, replaces } = self;
        let send =
            send.map(|Send { data, dest, tag, mode }| Send { data: data.keep(), dest, tag, mode });
        let receive = receive.map(|Receive { room, claimed, source, tag }| Receive {
            room: room.keep(),
            claimed,
            source,
            tag,
        });
        Transfer { family, send, receive, replaces }
    }
}

impl<M: Memory> Transfer<M> {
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

    #[inline]
    fn launch(&self, flight: &mut Flight, comm: &Comm) -> Result<()> {
        if let Some(Send { data, dest, tag, mode }) = &self.send {
            let cursor = if self.replaces { flight.copy(data.cursor())? } else { data.cursor() };
            flight.send(
                comm,
                comm.channel().route(*dest, tag.get()),
                (cursor, data.datatype()),
                *mode,
            )?;
        }
        if let Some(Receive { room, claimed, source, tag }) = &self.receive {
            let engine = &mut comm.pml().lock();
            let request = match *claimed {
                Some(message) => engine.irecv_claimed(message, room.cursor()),
                None => p2p::start_recv(engine, room.cursor(), *source, *tag, comm),
            };
            flight.receive(request, room.datatype().clone());
        }
        Ok(())
    }
}

/// A request, whose buffers are the library's until the program learns that it has completed.
struct Watched {
    transfer: Transfer<Kept>,
    comm: Lease,
    form: Form,
    loan: Mutex<Option<Loan>>,
}

struct Loan {
    checksum: Option<u64>,
    _claim: Option<Claim<Claimant>>,
}

impl Watched {
    fn new(transfer: Transfer<Kept>, comm: &Comm, form: Form) -> Self {
        Self { transfer, comm: Lease::of(comm), form, loan: Mutex::new(None) }
    }

    fn lent_send(&self) -> Option<&Send<Kept>> {
        self.transfer.send.as_ref().filter(|_| !self.transfer.replaces)
    }

    fn begin(&self) -> Result<RequestId> {
        let checksum = self.lent_send().map(|send| checksum(send.data.cursor()));
        let loan = Loan { checksum, _claim: self.transfer.claim(self.form) };
        let context = self.comm.channel().context();
        let mut flight = Box::new(Flight::new(Call(self.transfer.family, self.form), context));
        self.transfer.launch(&mut flight, &self.comm)?;
        *lock(&self.loan) = Some(loan);
        Ok(self.comm.pml().lock().spawn(context, flight))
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
            let Route { to, envelope: Envelope { context, tag, .. } } =
                self.comm.channel().route(send.dest, send.tag.get());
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
