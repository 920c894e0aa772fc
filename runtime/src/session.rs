//! Sessions and their process sets.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use pml::{Engine, RequestId};

use crate::errhandler::{Handled, HandlerSlot};
use crate::object::object;
use crate::{
    Errhandler, Group, Hints, Id, Info, Instance, Kind, Object, Result, ThreadLevel, bsend, comm,
    fail, lock, memory,
};

/// The names of the process sets.
pub(crate) const WORLD_SET: &str = "mpi://WORLD";
pub(crate) const SELF_SET: &str = "mpi://SELF";
const SETS: [&str; 2] = [WORLD_SET, SELF_SET];

/// Spares programs that have no sessions from asking whose a request is.
static EVER_OPENED: AtomicBool = AtomicBool::new(false);

/// An `MPI_Session`.
pub struct Session {
    id: Id<Session>,
    instance: &'static Instance,
    handler: HandlerSlot,
    level: ThreadLevel,
    pub(crate) memory_kinds: String,
    pub(crate) buffer: bsend::Slot,
    /// Requests that were freed while active, which must end before the session does.
    orphans: Mutex<Vec<RequestId>>,
}

object!(Session, Session, "session", reserved: 0);

impl Handled for Session {
    fn handler(&self) -> &HandlerSlot {
        &self.handler
    }
}

impl Session {
    /// `MPI_Session_init`.
    pub fn init(info: Option<&Info>, handler: &Errhandler) -> Result<Id<Self>> {
        let hints = Hints::of(info);
        let level = match hints.get("thread_level") {
            Some(name) => ThreadLevel::named(name)?,
            None => ThreadLevel::Multiple,
        };
        let handler = HandlerSlot::with(Kind::Session, handler)?;
        let instance = Instance::acquire()?;
        EVER_OPENED.store(true, Ordering::Relaxed);
        let session = Self::create(|id| Self {
            id,
            instance,
            handler,
            level,
            memory_kinds: memory::kinds(hints.get(memory::KINDS)),
            buffer: bsend::Slot::new(),
            orphans: Mutex::default(),
        });
        Ok(session.into_handle())
    }

    /// `MPI_Session_finalize`. It waits for this process's own messages, not for other processes.
    pub fn finalize(&self) -> Result<()> {
        let instance = self.instance;
        self.buffer.close(instance);
        for comm in comm::registry::of_session(Some(self.id)) {
            comm.buffer.close(instance);
        }
        let orphans = std::mem::take(&mut *lock(&self.orphans));
        for orphan in orphans {
            instance.pml().wait(orphan);
        }
        comm::registry::close_session(Some(self.id));
        Self::table().withdraw(self.hold());
        instance.release();
        Ok(())
    }

    /// `MPI_Session_get_info`.
    pub fn get_info(&self) -> Result<Id<Info>> {
        let mut hints = Hints::default();
        hints.set("thread_level", self.level.name());
        hints.set(memory::KINDS, &self.memory_kinds);
        Ok(Info::from_hints(hints))
    }

    /// `MPI_Session_get_num_psets`.
    pub fn num_psets(&self, _info: Option<&Info>) -> Result<usize> {
        Ok(SETS.len())
    }

    /// `MPI_Session_get_nth_pset`.
    pub fn nth_pset(&self, _info: Option<&Info>, n: i32) -> Result<String> {
        match usize::try_from(n).ok().and_then(|n| SETS.get(n)) {
            Some(&name) => Ok(name.to_owned()),
            None => fail!(Arg, "there is no process set number {n} among {}", SETS.len()),
        }
    }

    /// `MPI_Session_get_pset_info`.
    pub fn pset_info(&self, name: &str) -> Result<Id<Info>> {
        let mut hints = Hints::default();
        hints.set("mpi_size", self.members(name)?.size());
        Ok(Info::from_hints(hints))
    }

    /// `MPI_Group_from_session_pset`.
    pub fn group(&self, name: &str) -> Result<Id<Group>> {
        Ok(Group::in_session(self.members(name)?, Some(self.hold())))
    }

    fn members(&self, name: &str) -> Result<pml::Group> {
        if name.eq_ignore_ascii_case(WORLD_SET) {
            Ok(self.instance.job())
        } else if name.eq_ignore_ascii_case(SELF_SET) {
            Ok(pml::Group::single(self.instance.process()))
        } else {
            fail!(Arg, "there is no process set {name:?}, only {WORLD_SET} and {SELF_SET}")
        }
    }
}

/// Lets an operation finish with no request to watch it. If it belongs to a session, which has no
/// closing barrier, the session waits for it.
pub(crate) fn abandon(engine: &mut Engine, id: RequestId) {
    if EVER_OPENED.load(Ordering::Relaxed)
        && !engine.is_done(id)
        && let Some(comm) = engine.context_of(id).and_then(comm::registry::find)
        && let Some(session) = &comm.session
    {
        let mut orphans = lock(&session.orphans);
        if orphans.len() == orphans.capacity() {
            orphans.retain(|&orphan| engine.take(orphan).is_none());
            let left = orphans.len();
            orphans.reserve(left);
        }
        orphans.push(id);
    } else {
        engine.release(id);
    }
}
