//! Point-to-point communication.

mod exchange;
mod probe;

use datatype::Cursor;
use pml::{Context, Engine, Mode, Pattern, RequestId};

pub use exchange::{isendrecv, isendrecv_replace, sendrecv, sendrecv_replace};
pub use probe::{Message, improbe, imrecv, iprobe, mprobe, mrecv, probe};

use crate::check::Transfer;
use crate::{Buffer, Comm, Dest, Request, Result, SendMode, Source, Status, Tag, bsend, status};

/// `MPI_Send`, `MPI_Bsend`, `MPI_Ssend` and `MPI_Rsend`.
#[inline(always)]
pub fn send(data: Buffer, dest: Dest, tag: Tag, comm: &Comm, mode: SendMode) -> Result<()> {
    if comm.is_checked() {
        return Transfer::send(data, dest, tag, mode).run(comm).map(drop);
    }
    let Dest::Rank(dest) = dest else { return Ok(()) };
    let route = comm.channel().route(dest, tag.get());
    match unbuffered(mode) {
        Some(mode) => comm.pml().send(route, data.cursor(), mode),
        None => bsend::send(comm, route, data.cursor(), None)?,
    }
    Ok(())
}

/// `MPI_Isend` and its kin.
#[inline(always)]
pub fn isend(data: Buffer, dest: Dest, tag: Tag, comm: &Comm, mode: SendMode) -> Result<Request> {
    if comm.is_checked() {
        return Transfer::send(data, dest, tag, mode).start(comm);
    }
    start_send(data.cursor(), dest, tag, comm, mode).map(Request::from)
}

/// `MPI_Send_init` and its kin.
pub fn send_init(
    data: Buffer,
    dest: Dest,
    tag: Tag,
    comm: &Comm,
    mode: SendMode,
) -> Result<Request> {
    if comm.is_checked() {
        return Ok(Transfer::send(data, dest, tag, mode).persistent(comm));
    }
    let data = data.keep();
    Ok(Request::persistent(comm, move |comm| start_send(data.cursor(), dest, tag, comm, mode)))
}

/// `MPI_Recv`.
#[inline(always)]
pub fn recv(room: Buffer, source: Source, tag: Option<Tag>, comm: &Comm) -> Result<Status> {
    if comm.is_checked() {
        return Transfer::receive(room, source, tag).run(comm);
    }
    match pattern(source, tag, comm) {
        Some(pattern) => Status::of(comm.pml().recv(pattern, room.cursor())),
        None => Ok(Status::PROC_NULL),
    }
}

/// `MPI_Irecv`.
#[inline(always)]
pub fn irecv(room: Buffer, source: Source, tag: Option<Tag>, comm: &Comm) -> Result<Request> {
    if comm.is_checked() {
        return Transfer::receive(room, source, tag).start(comm);
    }
    Ok(start_recv(&mut comm.pml().lock(), room.cursor(), source, tag, comm).into())
}

/// `MPI_Recv_init`.
pub fn recv_init(room: Buffer, source: Source, tag: Option<Tag>, comm: &Comm) -> Result<Request> {
    if comm.is_checked() {
        return Ok(Transfer::receive(room, source, tag).persistent(comm));
    }
    let room = room.keep();
    Ok(Request::persistent(comm, move |comm| {
        Ok(start_recv(&mut comm.pml().lock(), room.cursor(), source, tag, comm))
    }))
}

#[inline]
pub(crate) fn unbuffered(mode: SendMode) -> Option<Mode> {
    match mode {
        SendMode::Standard | SendMode::Ready => Some(Mode::Standard),
        SendMode::Synchronous => Some(Mode::Synchronous),
        SendMode::Buffered => None,
    }
}

/// What a receive matches; `None` for `MPI_PROC_NULL`.
#[inline]
fn pattern(source: Source, tag: Option<Tag>, comm: &Comm) -> Option<Pattern> {
    let source = match source {
        Source::Rank(rank) => Some(rank),
        Source::Any => None,
        Source::Null => return None,
    };
    Some(Pattern::new(comm.channel().context(), source, tag.map(Tag::get)))
}

#[inline(always)]
fn start_send(
    data: Cursor,
    dest: Dest,
    tag: Tag,
    comm: &Comm,
    mode: SendMode,
) -> Result<RequestId> {
    let Dest::Rank(dest) = dest else { return Ok(RequestId::DONE) };
    let route = comm.channel().route(dest, tag.get());
    match unbuffered(mode) {
        Some(mode) => Ok(comm.pml().lock().isend(route, data, mode)),
        None => bsend::send(comm, route, data, None).map(|()| RequestId::DONE),
    }
}

#[inline(always)]
pub(crate) fn start_recv(
    engine: &mut Engine,
    room: Cursor,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> RequestId {
    match pattern(source, tag, comm) {
        Some(pattern) => engine.irecv(pattern, room),
        None => from_nobody(engine, comm.channel().context()),
    }
}

/// A completed receive from `MPI_PROC_NULL`.
pub(crate) fn from_nobody(engine: &mut Engine, context: Context) -> RequestId {
    let id = engine.start_manual(context);
    let status =
        pml::Status { source: status::NULL_SOURCE, tag: pml::NO_TAG, ..Default::default() };
    engine.complete(id, status);
    id
}
