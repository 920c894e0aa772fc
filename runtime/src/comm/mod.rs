//! Communicators.

mod cache;
mod construct;
pub(crate) mod inter;
pub(crate) mod registry;
mod whisper;

use std::sync::{Arc, Mutex, OnceLock};

use pml::{Channel, Context, Pml, Task};

pub use cache::Attribute;

use crate::errhandler::{Handled, HandlerSlot};
use crate::object::object;
use crate::topology::Topology;
use crate::{
    Attributes, Class, Comparison, Error, Group, Held, Hints, Id, Instance, Kind, Name, Object,
    Request, Result, Root, Session, bsend, fail, group, partitioned, world,
};

/// An `MPI_Comm`.
pub struct Comm {
    id: Id<Comm>,
    channel: Channel,
    instance: &'static Instance,
    /// The instance's, one load nearer.
    pml: &'static Pml,
    is_checked: bool,
    handler: HandlerSlot,
    pub(crate) name: Name,
    attributes: Attributes,
    hints: Mutex<Hints>,
    /// `None` in the world model.
    pub(crate) session: Option<Held<Session>>,
    pub(crate) topology: OnceLock<Arc<Topology>>,
    pub(crate) buffer: bsend::Slot,
    pub(crate) pairings: partitioned::Pairings,
    pub(crate) venue: coll::Venue,
}

object!(Comm, Comm, "communicator", reserved: 2,
    fn missing(id: u32) -> Error {
        let text = "the communicator was freed or never created";
        match world::require_running() {
            Err(reason) if id <= Self::SELF.get() || Instance::get().is_err() => reason,
            _ => Error::new(Class::Comm, text),
        }
    }
);

impl Handled for Comm {
    fn handler(&self) -> &HandlerSlot {
        &self.handler
    }
}

/// What a new communicator takes from where it was made.
struct Heritage {
    instance: &'static Instance,
    handler: HandlerSlot,
    session: Option<Held<Session>>,
}

impl Heritage {
    fn build(self, id: Id<Comm>, channel: Channel) -> Comm {
        let is_checked =
            channel.group().iter().chain(channel.peers().iter()).all(|it| it.job.is_checked());
        Comm {
            id,
            is_checked,
            channel,
            instance: self.instance,
            pml: self.instance.pml(),
            handler: self.handler,
            name: Name::default(),
            attributes: Attributes::new(Kind::Comm),
            hints: Mutex::default(),
            session: self.session,
            topology: OnceLock::new(),
            buffer: bsend::Slot::new(),
            pairings: partitioned::Pairings::default(),
            venue: coll::Venue::default(),
        }
    }

    fn create(self, channel: Channel) -> Held<Comm> {
        registry::enter(<Comm as Object>::create(|id| self.build(id, channel)))
    }
}

impl Comm {
    /// `MPI_COMM_WORLD`.
    pub const WORLD: Id<Self> = Id::new(0);
    /// `MPI_COMM_SELF`.
    pub const SELF: Id<Self> = Id::new(1);

    pub(crate) fn create_predefined(instance: &'static Instance) {
        let me = instance.process();
        let world = Channel::intra(Context::root(me.job), instance.job(), me.rank);
        let alone = Channel::intra(instance.mint_context(), pml::Group::single(me), 0);
        for (id, channel, name) in
            [(Self::WORLD, world, "MPI_COMM_WORLD"), (Self::SELF, alone, "MPI_COMM_SELF")]
        {
            let heritage =
                Heritage { instance, handler: HandlerSlot::new(Kind::Comm), session: None };
            let comm = heritage.build(id, channel);
            comm.name.set(name);
            registry::enter(Self::table().install(comm));
        }
    }

    /// A new communicator with this one's error handler and session.
    pub fn child(&self, channel: Channel) -> Held<Comm> {
        let (handler, session) = (self.handler.inherit(), self.session.clone());
        Heritage { instance: self.instance, handler, session }.create(channel)
    }

    /// Its groups and context.
    #[inline]
    pub fn channel(&self) -> &Channel {
        &self.channel
    }

    /// Whether all members run under `--check`.
    #[inline(always)]
    pub(crate) fn is_checked(&self) -> bool {
        if self.is_checked {
            std::hint::cold_path();
        }
        self.is_checked
    }

    /// The message layer.
    #[inline]
    pub fn pml(&self) -> &'static Pml {
        self.pml
    }

    /// Checks the rank of a peer, which on an intercommunicator is in the remote group.
    #[inline]
    pub fn peer(&self, raw: i32) -> Result<u32> {
        self.member(raw, Class::Rank)
    }

    /// Checks the rank of a root.
    #[inline]
    pub fn root(&self, raw: i32) -> Result<Root> {
        self.member(raw, Class::Root).map(Root::Rank)
    }

    #[inline]
    fn member(&self, raw: i32, class: Class) -> Result<u32> {
        let size = self.channel.peer_count();
        if raw.cast_unsigned() < size {
            Ok(raw.cast_unsigned())
        } else {
            Err(self.no_rank(raw, class))
        }
    }

    #[cold]
    fn no_rank(&self, raw: i32, class: Class) -> Error {
        let whole = if self.channel.is_inter() { "remote group" } else { "communicator" };
        let size = self.channel.peer_count();
        Error::new(class, format_args!("there is no rank {raw} in a {whole} of size {size}"))
    }

    /// Fails on an intercommunicator.
    pub fn require_intra(&self) -> Result<()> {
        if self.channel.is_inter() {
            return fail!(Comm, "an intercommunicator is not allowed here");
        }
        Ok(())
    }

    /// Fails on an intracommunicator.
    pub fn require_inter(&self) -> Result<()> {
        if !self.channel.is_inter() {
            return fail!(Comm, "the communicator is not an intercommunicator");
        }
        Ok(())
    }

    /// Runs a task to its end.
    pub fn run(&self, task: &mut impl Task) -> Result<()> {
        Ok(self.pml().complete(task)?)
    }

    /// Starts a task whose errors go to this communicator's handler.
    pub fn spawn(&self, task: Box<dyn Task>) -> Request {
        self.pml().lock().spawn(self.channel.context(), task).into()
    }

    /// `MPI_Comm_size`.
    #[inline]
    pub fn size(&self) -> Result<u32> {
        Ok(self.channel.size())
    }

    /// `MPI_Comm_rank`.
    #[inline]
    pub fn rank(&self) -> Result<u32> {
        Ok(self.channel.rank())
    }

    /// `MPI_Comm_remote_size`.
    pub fn remote_size(&self) -> Result<u32> {
        self.require_inter()?;
        Ok(self.channel.peer_count())
    }

    /// `MPI_Comm_test_inter`.
    pub fn test_inter(&self) -> Result<bool> {
        Ok(self.channel.is_inter())
    }

    /// `MPI_Comm_group`.
    pub fn group(&self) -> Result<Id<Group>> {
        Ok(Group::in_session(self.channel.group().clone(), self.session.clone()))
    }

    /// `MPI_Comm_remote_group`.
    pub fn remote_group(&self) -> Result<Id<Group>> {
        self.require_inter()?;
        Ok(Group::in_session(self.channel.peers().clone(), self.session.clone()))
    }

    /// `MPI_Comm_compare`.
    pub fn compare(&self, other: &Comm) -> Result<Comparison> {
        if self.id == other.id {
            return Ok(Comparison::Ident);
        }
        let (one, other) = (&self.channel, &other.channel);
        let local = group::compare(one.group(), other.group());
        let remote = group::compare(one.peers(), other.peers());
        Ok(local.max(remote).max(Comparison::Congruent))
    }

    /// `MPI_Comm_free`. What is in flight on it carries on.
    pub fn free(&self) -> Result<()> {
        self.check_freeable()?;
        self.delete_attributes()?;
        self.buffer.close(self.instance);
        let (pml, context) = (self.pml(), self.channel.context());
        crate::dynamic::note_freed(self);
        self.release_handle()?;
        self.venue.leave();
        registry::retire(pml, context);
        Ok(())
    }
}
