//! A send and a receive in one call.

use datatype::Cursor;
use pml::{Engine, Mode, RequestId, Step, Task};

use super::start_recv;
use crate::bsend::Packed;
use crate::check::Transfer;
use crate::status::NULL_SOURCE;
use crate::{Buffer, Comm, Dest, Request, Result, Source, Status, Tag};

/// A send and a receive in flight. It ends with the receive's status.
struct Exchange {
    send: RequestId,
    receive: RequestId,
    /// What is being sent, when the receive overwrites the original.
    _copy: Option<Packed>,
}

impl Exchange {
    #[inline]
    fn start(
        comm: &Comm,
        (data, dest, send_tag): (Cursor, Dest, Tag),
        (room, source, tag): (Cursor, Source, Option<Tag>),
    ) -> Self {
        let mut engine = comm.pml().lock();
        let send = match dest {
            Dest::Rank(dest) => {
                engine.isend(comm.channel().route(dest, send_tag.get()), data, Mode::Standard)
            }
            Dest::Null => RequestId::DONE,
        };
        Self { send, receive: start_recv(&mut engine, room, source, tag, comm), _copy: None }
    }

    fn replacing(
        comm: &Comm,
        buffer: Buffer,
        (dest, send_tag): (Dest, Tag),
        (source, tag): (Source, Option<Tag>),
    ) -> Result<Self> {
        let both = dest != Dest::Null && source != Source::Null;
        let copy = both.then(|| Packed::of(buffer.cursor())).transpose()?;
        // SAFETY: the exchange keeps the copy until its send has completed.
        let data = copy.as_ref().map_or_else(|| buffer.cursor(), |copy| unsafe { copy.cursor() });
        Ok(Self {
            _copy: copy,
            ..Self::start(comm, (data, dest, send_tag), (buffer.cursor(), source, tag))
        })
    }

    #[inline]
    fn wait(mut self, comm: &Comm) -> Result<Status> {
        Status::of(comm.pml().wait_until(|engine| match self.advance(engine) {
            Step::Done(status) => Some(status),
            _ => None,
        }))
    }
}

impl Task for Exchange {
    #[inline]
    fn advance(&mut self, engine: &mut Engine) -> Step {
        if !engine.is_done(self.send) {
            return Step::Await(self.send);
        }
        let Some(mut status) = engine.take(self.receive) else { return Step::Await(self.receive) };
        status.cancelled |= engine.take(self.send).is_some_and(|sent| sent.cancelled);
        Step::Done(status)
    }

    /// Once a message has matched the receive, the send goes ahead too, so that nothing is lost.
    fn cancel(&mut self, engine: &mut Engine) {
        engine.cancel(self.receive);
        if engine.status(self.receive).is_some_and(|it| it.cancelled || it.source == NULL_SOURCE) {
            engine.cancel(self.send);
        }
    }
}

/// `MPI_Sendrecv`.
#[inline]
pub fn sendrecv(
    data: Buffer,
    dest: Dest,
    send_tag: Tag,
    room: Buffer,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> Result<Status> {
    if comm.is_checked() {
        return Transfer::exchange((data, dest, send_tag), (room, source, tag)).run(comm);
    }
    Exchange::start(comm, (data.cursor(), dest, send_tag), (room.cursor(), source, tag)).wait(comm)
}

/// `MPI_Isendrecv`.
pub fn isendrecv(
    data: Buffer,
    dest: Dest,
    send_tag: Tag,
    room: Buffer,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> Result<Request> {
    if comm.is_checked() {
        return Transfer::exchange((data, dest, send_tag), (room, source, tag)).start(comm);
    }
    let exchange =
        Exchange::start(comm, (data.cursor(), dest, send_tag), (room.cursor(), source, tag));
    Ok(comm.spawn(Box::new(exchange)))
}

/// `MPI_Sendrecv_replace`.
pub fn sendrecv_replace(
    buffer: Buffer,
    dest: Dest,
    send_tag: Tag,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> Result<Status> {
    if comm.is_checked() {
        return Transfer::replacing(buffer, (dest, send_tag), (source, tag)).run(comm);
    }
    Exchange::replacing(comm, buffer, (dest, send_tag), (source, tag))?.wait(comm)
}

/// `MPI_Isendrecv_replace`.
pub fn isendrecv_replace(
    buffer: Buffer,
    dest: Dest,
    send_tag: Tag,
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> Result<Request> {
    if comm.is_checked() {
        return Transfer::replacing(buffer, (dest, send_tag), (source, tag)).start(comm);
    }
    Ok(comm.spawn(Box::new(Exchange::replacing(comm, buffer, (dest, send_tag), (source, tag))?)))
}
