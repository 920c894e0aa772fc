//! The receiving side.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use datatype::Cursor;
use pml::{Context, Engine, Pattern, RequestId, Step, Task};

use super::{DATA_TAG, Direction, HEADER_TAG, Header, Partitions, next_context, with};
use crate::dynamic::ties::Lease;
use crate::request::Operation;
use crate::{Comm, Info, Request, Result, Source, Tag, fail, p2p};

struct Receiver {
    comm: Lease,
    /// The sender and the context; `None` for `MPI_PROC_NULL`.
    peer: Option<(u32, Context)>,
    tag: Tag,
    target: Arc<Target>,
}

struct Target {
    partitions: Partitions,
    /// The bytes that each partition has received. Changed and read under the engine lock.
    arrived: Vec<AtomicUsize>,
}

impl Target {
    fn record(&self, start: usize, len: usize) {
        let each = self.partitions.bytes;
        let (mut at, end) = (start, (start + len).min(each * self.arrived.len()));
        while at < end {
            let step = (each - at % each).min(end - at);
            self.arrived[at / each].fetch_add(step, Ordering::Relaxed);
            at += step;
        }
    }
}

/// One start's receives: a header, its data, and so on until the last.
struct Round {
    target: Arc<Target>,
    context: Context,
    /// Boxed, as a receive writes to it.
    header: Box<Header>,
    awaited: Awaited,
    status: pml::Status,
}

#[derive(Clone, Copy)]
enum Awaited {
    Nothing,
    Header(RequestId),
    Data(RequestId),
}

impl Round {
    fn receive(&self, engine: &mut Engine, tag: i32, room: Cursor) -> RequestId {
        engine.irecv(Pattern::new(self.context, Some(self.status.source), Some(tag)), room)
    }

    fn offset(&self) -> usize {
        (*self.header >> 1) as usize
    }
}

impl Task for Round {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        loop {
            self.awaited = match self.awaited {
                Awaited::Nothing => {
                    // SAFETY: the round owns the header, and does not end before the receive.
                    let room = unsafe {
                        Cursor::bytes((&raw mut *self.header).cast(), size_of::<Header>())
                    };
                    Awaited::Header(self.receive(engine, HEADER_TAG, room))
                }
                Awaited::Header(id) => {
                    let Some(_) = engine.take(id) else { return Step::Await(id) };
                    let mut room = self.target.partitions.whole.cursor();
                    room.skip(self.offset().min(room.remaining()));
                    Awaited::Data(self.receive(engine, DATA_TAG, room))
                }
                Awaited::Data(id) => {
                    let Some(data) = engine.take(id) else { return Step::Await(id) };
                    self.target.record(self.offset(), data.bytes);
                    self.status.bytes += data.bytes;
                    self.status.error = self.status.error.take().or(data.error);
                    if *self.header & 1 == 1 {
                        return Step::Done(self.status.clone());
                    }
                    Awaited::Nothing
                }
            };
        }
    }
}

impl Operation for Receiver {
    fn is_persistent(&self) -> bool {
        true
    }

    fn start(&self) -> Result<RequestId> {
        let owner = self.comm.channel().context();
        let mut engine = self.comm.pml().lock();
        let Some((source, context)) = self.peer else {
            return Ok(p2p::from_nobody(&mut engine, owner));
        };
        self.target.arrived.iter().for_each(|bytes| bytes.store(0, Ordering::Relaxed));
        let round = Round {
            target: self.target.clone(),
            context,
            header: Box::new(0),
            awaited: Awaited::Nothing,
            status: pml::Status { source, tag: self.tag.get(), ..Default::default() },
        };
        Ok(engine.spawn(owner, Box::new(round)))
    }

    fn cancel(&self, _: &dyn Fn() -> Option<RequestId>) -> Result<()> {
        fail!(Request, "a partitioned receive cannot be cancelled")
    }
}

/// `MPI_Precv_init`.
pub fn precv_init(
    partitions: Partitions,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
    _info: Option<&Info>,
) -> Result<Request> {
    let Some(tag) = tag else { return fail!(Tag, "a partitioned receive cannot take MPI_ANY_TAG") };
    let peer = match source {
        Source::Rank(source) => Some((source, next_context(comm, Direction::From(source), tag))),
        Source::Null => None,
        Source::Any => return fail!(Rank, "a partitioned receive cannot take MPI_ANY_SOURCE"),
    };
    let arrived = (0..partitions.count).map(|_| AtomicUsize::new(0)).collect();
    let target = Arc::new(Target { partitions, arrived });
    Ok(Request::rich(Some(comm), Receiver { comm: Lease::of(comm), peer, tag, target }, None))
}

/// `MPI_Parrived`. It is true of a null or inactive request.
pub fn parrived(request: Option<Request>, partition: i32) -> Result<bool> {
    let Some(request) = request else { return Ok(true) };
    with(request, "receive", |rich, receiver: &Receiver| {
        let Target { partitions, arrived } = &*receiver.target;
        let arrived = &arrived[partitions.checked(partition)?];
        let has_arrived = |engine: &mut Engine| {
            // Empty partitions arrive together, when the last is ready.
            let full = partitions.bytes > 0 && arrived.load(Ordering::Relaxed) == partitions.bytes;
            (full || rich.active().is_none_or(|round| engine.is_done(round))).then_some(())
        };
        Ok(receiver.comm.pml().test(has_arrived).is_some())
    })
}
