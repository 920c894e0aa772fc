//! Probes and matched probes.

use std::sync::Mutex;

use pml::MessageId;

use super::{from_nobody, pattern};
use crate::check::Transfer;
use crate::object::object;
use crate::{
    Buffer, Comm, Held, Id, Instance, Object, Request, Result, Source, Status, Tag, fail, lock,
};

/// An `MPI_Message`: one that a matched probe has taken out of the queue.
pub struct Message {
    id: Id<Message>,
    /// Empty for `MPI_MESSAGE_NO_PROC`, and once received.
    claim: Mutex<Option<(MessageId, Held<Comm>)>>,
}

object!(Message, Request, "message", reserved: 1,
    fn predefined(id: u32) -> Option<Self> {
        Some(Self { id: Id::new(id), claim: Mutex::new(None) })
    }
);

impl Message {
    /// `MPI_MESSAGE_NO_PROC`.
    pub const NO_PROC: Id<Self> = Id::new(0);

    fn found(comm: Held<Comm>, (message, status): (MessageId, pml::Status)) -> (Id<Self>, Status) {
        let claim = Mutex::new(Some((message, comm)));
        (Self::create(|id| Self { id, claim }).into_handle(), Status::from(&status))
    }

    /// Uses up the handle; `None` for `MPI_MESSAGE_NO_PROC`.
    fn consume(&self) -> Result<Option<(MessageId, Held<Comm>)>> {
        if self.is_predefined() {
            return Ok(None);
        }
        let Some(claim) = lock(&self.claim).take() else {
            return fail!(Request, "the message has already been received");
        };
        self.release_handle()?;
        Ok(Some(claim))
    }
}

/// `MPI_Probe`.
pub fn probe(source: Source, tag: Option<Tag>, comm: &Comm) -> Result<Status> {
    let Some(pattern) = pattern(source, tag, comm) else { return Ok(Status::PROC_NULL) };
    Ok(Status::from(&comm.pml().wait_until(|engine| engine.probe(pattern))))
}

/// `MPI_Iprobe`.
pub fn iprobe(source: Source, tag: Option<Tag>, comm: &Comm) -> Result<Option<Status>> {
    let Some(pattern) = pattern(source, tag, comm) else { return Ok(Some(Status::PROC_NULL)) };
    Ok(comm.pml().test(|engine| engine.probe(pattern)).as_ref().map(Status::from))
}

/// `MPI_Mprobe`.
pub fn mprobe(source: Source, tag: Option<Tag>, comm: &Comm) -> Result<(Id<Message>, Status)> {
    let Some(pattern) = pattern(source, tag, comm) else {
        return Ok((Message::NO_PROC, Status::PROC_NULL));
    };
    let comm = comm.hold();
    let claimed = comm.pml().wait_until(|engine| engine.claim(pattern));
    Ok(Message::found(comm, claimed))
}

/// `MPI_Improbe`.
pub fn improbe(
    source: Source,
    tag: Option<Tag>,
    comm: &Comm,
) -> Result<Option<(Id<Message>, Status)>> {
    let Some(pattern) = pattern(source, tag, comm) else {
        return Ok(Some((Message::NO_PROC, Status::PROC_NULL)));
    };
    let claimed = comm.pml().test(|engine| engine.claim(pattern));
    Ok(claimed.map(|claimed| Message::found(comm.hold(), claimed)))
}

/// `MPI_Mrecv`.
pub fn mrecv(room: Buffer, message: &Message) -> Result<Status> {
    let Some((message, comm)) = message.consume()? else { return Ok(Status::PROC_NULL) };
    if comm.is_checked() {
        return Transfer::claimed(room, message).run(&comm).map_err(|error| error.on(&*comm));
    }
    let id = comm.pml().lock().irecv_claimed(message, room.cursor());
    Status::of(comm.pml().wait(id)).map_err(|error| error.on(&*comm))
}

/// `MPI_Imrecv`.
pub fn imrecv(room: Buffer, message: &Message) -> Result<Request> {
    let instance = Instance::get()?;
    let claim = message.consume()?;
    if let Some((message, comm)) = claim.as_ref().filter(|(_, comm)| comm.is_checked()) {
        return Transfer::claimed(room, *message).start(comm);
    }
    let mut engine = instance.pml().lock();
    Ok(Request::from(match claim {
        Some((message, _)) => engine.irecv_claimed(message, room.cursor()),
        None => from_nobody(&mut engine, instance.unowned_context()),
    }))
}
