//! Buffered sends, and the buffers of the process, of sessions and of communicators.
//!
//! A buffer's books may be locked under the engine lock, never the other way round.

mod pool;

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use datatype::Cursor;
use pml::{Engine, Mode, RequestId, Route, Step, Task};

pub(crate) use pool::Packed;
use pool::{Place, Pool};

use crate::{Comm, Instance, Request, Result, Session, fail, lock, session};

static PROCESS: Slot = Slot::new();

/// Memory that the program lends for buffered sends.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    address: usize,
    size: usize,
}

impl Region {
    /// Where it starts.
    pub fn base(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address)
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }
}

/// What is attached.
#[derive(Clone, Copy, Debug)]
pub enum Space {
    /// `MPI_BUFFER_AUTOMATIC`.
    Automatic,
    /// The program's memory.
    User(Region),
}

impl Space {
    /// Checks a buffer and its size.
    ///
    /// # Safety
    /// The memory is valid, and the library's alone, while it is attached.
    pub unsafe fn user(base: *mut u8, size: i64) -> Result<Self> {
        match usize::try_from(size) {
            Err(_) => fail!(Arg, "the size {size} is negative"),
            Ok(1..) if base.is_null() => {
                fail!(Buffer, "the buffer of {size} bytes is a null pointer")
            }
            Ok(size) => Ok(Self::User(Region { address: base.expose_provenance(), size })),
        }
    }
}

/// An attached buffer.
struct Attached {
    space: Space,
    books: Mutex<Books>,
}

struct Books {
    pool: Pool,
    next_serial: u64,
    /// The serial numbers of the messages in the buffer.
    in_flight: BTreeSet<u64>,
    /// Each flush waits for the messages below a serial number.
    flushes: VecDeque<(u64, RequestId)>,
}

impl Books {
    fn complete_flushes(&mut self, engine: &mut Engine) {
        let oldest = self.in_flight.first().copied().unwrap_or(u64::MAX);
        while let Some((_, flush)) = self.flushes.pop_front_if(|flush| flush.0 <= oldest) {
            engine.complete(flush, pml::Status::default());
        }
    }
}

impl Attached {
    fn start_flush(&self, instance: &Instance) -> RequestId {
        let mut engine = instance.pml().lock();
        let flush = engine.start_manual(instance.unowned_context());
        let mut books = lock(&self.books);
        let below = books.next_serial;
        books.flushes.push_back((below, flush));
        books.complete_flushes(&mut engine);
        flush
    }

    fn admit(self: &Arc<Self>, len: usize) -> Option<Parcel> {
        let mut books = lock(&self.books);
        let (place, serial) = (books.pool.reserve(len)?, books.next_serial);
        books.next_serial += 1;
        books.in_flight.insert(serial);
        Some(Parcel { buffer: self.clone(), place, len, serial, copy: None, send: RequestId::DONE })
    }
}

/// A message in a buffer. As a task, it gives its room back when it has been sent.
struct Parcel {
    buffer: Arc<Attached>,
    place: Place,
    len: usize,
    serial: u64,
    copy: Option<Packed>,
    send: RequestId,
}

impl Parcel {
    /// Copies the data in, and gives a cursor on the copy.
    fn fill(&mut self, mut data: Cursor) -> Result<Cursor> {
        match (self.place, self.buffer.space) {
            // SAFETY: the pool reserved this span of the region, which is lent until it is flushed.
            (Place::At(offset), Space::User(region)) => unsafe {
                data.pack(region.base().add(offset), self.len);
                Ok(Cursor::bytes(region.base().add(offset), self.len))
            },
            // SAFETY: the parcel keeps the copy until the send has completed.
            _ => Ok(unsafe { self.copy.insert(Packed::of(data)?).cursor() }),
        }
    }
}

impl Task for Parcel {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        let Some(status) = engine.take(self.send) else { return Step::Await(self.send) };
        let mut books = lock(&self.buffer.books);
        books.pool.give_back(self.place, self.len);
        books.in_flight.remove(&self.serial);
        books.complete_flushes(engine);
        Step::Done(status)
    }
}

/// Sends through the buffer of the communicator, or else of its session, or else of the process.
pub(crate) fn send(comm: &Comm, route: Route, data: Cursor, docket: Option<&[u8]>) -> Result<()> {
    let (pml, len) = (comm.pml(), data.remaining());
    let of_session = || comm.session.as_ref()?.buffer.get();
    let Some(buffer) = comm.buffer.get().or_else(of_session).or_else(|| PROCESS.get()) else {
        return fail!(Buffer, "no buffer is attached for a buffered send of {len} bytes");
    };
    let Some(mut parcel) = buffer.admit(len).or_else(|| pml.test(|_| buffer.admit(len))) else {
        let room = lock(&buffer.books).pool.room();
        return fail!(
            Buffer,
            "the message has {len} bytes, and the attached buffer has {room} free"
        );
    };
    let copy = parcel.fill(data);
    let mut engine = pml.lock();
    let outcome = copy.map(|copy| {
        docket.inspect(|docket| engine.send_docket(route, docket));
        parcel.send = engine.isend(route, copy, Mode::Standard);
    });
    if let Step::Await(_) = parcel.advance(&mut engine) {
        let task = engine.spawn(comm.channel().context(), Box::new(parcel));
        session::abandon(&mut engine, task);
    }
    outcome
}

/// Where a buffer can be attached.
pub struct Slot(Mutex<Option<Arc<Attached>>>);

impl Slot {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(None))
    }

    fn get(&self) -> Option<Arc<Attached>> {
        lock(&self.0).clone()
    }

    /// Detaches the buffer, if there is one, and waits for its messages to leave.
    pub(crate) fn close(&self, instance: &Instance) -> Option<Space> {
        let buffer = lock(&self.0).take()?;
        instance.pml().wait(buffer.start_flush(instance));
        Some(buffer.space)
    }
}

/// What can have a buffer attached.
pub trait Buffered {
    /// Where it keeps it.
    fn slot(&self) -> &Slot;
}

impl Buffered for Slot {
    fn slot(&self) -> &Slot {
        self
    }
}

impl Buffered for Comm {
    fn slot(&self) -> &Slot {
        &self.buffer
    }
}

impl Buffered for Session {
    fn slot(&self) -> &Slot {
        &self.buffer
    }
}

/// `MPI_Comm_attach_buffer` and `MPI_Session_attach_buffer`.
pub fn attach_to(owner: &impl Buffered, space: Space) -> Result<()> {
    let mut slot = lock(&owner.slot().0);
    if slot.is_some() {
        return fail!(Buffer, "a buffer is already attached");
    }
    let pool = Pool::new(match space {
        Space::Automatic => None,
        Space::User(region) => Some(region.size),
    });
    let books =
        Books { pool, next_serial: 0, in_flight: BTreeSet::new(), flushes: VecDeque::new() };
    *slot = Some(Arc::new(Attached { space, books: Mutex::new(books) }));
    Ok(())
}

/// `MPI_Comm_detach_buffer` and `MPI_Session_detach_buffer`. With none attached it gives a null
/// buffer of no bytes, which libraries rely on to save and restore their caller's.
pub fn detach_from(owner: &impl Buffered) -> Result<Space> {
    Ok(owner.slot().close(Instance::get()?).unwrap_or(Space::User(Region { address: 0, size: 0 })))
}

/// `MPI_Comm_flush_buffer` and `MPI_Session_flush_buffer`.
pub fn flush_of(owner: &impl Buffered) -> Result<()> {
    let instance = Instance::get()?;
    if let Some(buffer) = owner.slot().get() {
        instance.pml().wait(buffer.start_flush(instance));
    }
    Ok(())
}

/// `MPI_Comm_iflush_buffer` and `MPI_Session_iflush_buffer`.
pub fn iflush_of(owner: &impl Buffered) -> Result<Request> {
    let instance = Instance::get()?;
    Ok(owner.slot().get().map_or(Request::done(), |buffer| buffer.start_flush(instance).into()))
}

/// `MPI_Buffer_attach`. A null buffer is the same as none.
pub fn attach(space: Space) -> Result<()> {
    match space {
        Space::User(Region { address: 0, .. }) => Ok(()),
        _ => attach_to(&PROCESS, space),
    }
}

/// `MPI_Buffer_detach`.
pub fn detach() -> Result<Space> {
    detach_from(&PROCESS)
}

/// `MPI_Buffer_flush`.
pub fn flush() -> Result<()> {
    flush_of(&PROCESS)
}

/// `MPI_Buffer_iflush`.
pub fn iflush() -> Result<Request> {
    iflush_of(&PROCESS)
}

pub(crate) fn close_process_buffer(instance: &Instance) {
    PROCESS.close(instance);
}
