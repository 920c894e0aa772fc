//! Collective communication: which arguments matter on which rank, and whether they are sound.
//!
//! Each function gives a [`Collective`], which becomes the blocking, nonblocking or persistent form
//! of the call. A call that fails its checks has not begun, so the rank can make it again with
//! better arguments.

mod arguments;
mod movement;
mod reduction;

use std::sync::{Arc, Mutex};

use bootstrap::settings::{COLL_ALGORITHMS, Describe};
use coll::{Call, Schedule};
use datatype::{Builtin, Operation};
use pml::{Engine, Step, Task};

pub use arguments::{Address, Blocks, Data, Integers, Types};
pub(crate) use arguments::{Names, RECV, SEND};
pub use movement::{
    allgather, allgatherv, alltoall, alltoallv, barrier, bcast, gather, gatherv, scatter, scatterv,
};
pub use reduction::{allreduce, exscan, reduce, reduce_scatter, reduce_scatter_block, scan};

use crate::check::{Audited, Counted, Form, Terms};
use crate::{Class, Comm, Error, Info, Request, Result, lock};

/// Hands `coll` the algorithms that the environment forces.
pub(crate) fn apply_settings() -> Result<()> {
    let list = COLL_ALGORITHMS.get().map_err(|cause| Error::new(Class::Other, cause))?;
    coll::force(&list.unwrap_or_default())
        .map_err(|cause| Error::new(Class::Other, cause).within(COLL_ALGORITHMS.name()))
}

/// A collective operation that is ready to begin.
#[must_use = "the other members wait for this rank"]
pub struct Collective<'a> {
    comm: &'a Comm,
    work: Work<'a>,
    /// There are some if the communicator is checked.
    terms: Option<Box<Terms>>,
}

enum Work<'a> {
    Written(Schedule),
    /// Its blocking form may need no schedule. Its maker has vouched for its buffers.
    Moving(Call<'a>),
    /// The same, with an operation that its maker has vouched for too.
    Reducing(Call<'a>, Operation),
}

const NO_OPERATION: &Operation = &Operation::Builtin(Builtin::NoOp);

impl Work<'_> {
    #[inline]
    fn into_schedule(self, comm: &Comm) -> Schedule {
        match self {
            Self::Written(schedule) => schedule,
            // SAFETY: see the variant's.
            Self::Moving(call) => unsafe { call.schedule(comm.channel(), NO_OPERATION) },
            // SAFETY: see the variant's.
            Self::Reducing(call, operation) => unsafe { call.schedule(comm.channel(), &operation) },
        }
    }
}

impl<'a> Collective<'a> {
    #[inline]
    pub(crate) fn new(comm: &'a Comm, schedule: Schedule, terms: impl FnOnce() -> Terms) -> Self {
        let terms = Self::if_checked(comm, terms);
        Self { comm, work: Work::Written(schedule), terms }
    }

    /// # Safety
    /// The call keeps to the rules of `coll` until the collective has ended.
    #[inline(always)]
    unsafe fn of(comm: &'a Comm, call: Call<'a>, terms: impl FnOnce() -> Terms) -> Self {
        let terms = Self::if_checked(comm, terms);
        Self { comm, work: Work::Moving(call), terms }
    }

    /// # Safety
    /// As for [`Self::of`].
    #[inline(always)]
    unsafe fn reducing(
        comm: &'a Comm,
        call: Call<'a>,
        operation: Operation,
        terms: impl FnOnce() -> Terms,
    ) -> Self {
        let terms = Self::if_checked(comm, terms);
        Self { comm, work: Work::Reducing(call, operation), terms }
    }

    #[inline(always)]
    fn if_checked(comm: &Comm, terms: impl FnOnce() -> Terms) -> Option<Box<Terms>> {
        #[cold]
        #[inline(never)]
        fn boxed(terms: impl FnOnce() -> Terms) -> Box<Terms> {
            Box::new(terms())
        }
        if !comm.is_checked() {
            return None;
        }
        // Unless it is copied here, the closure is built in memory before the branch.
        Some(boxed(std::hint::black_box(terms)))
    }

    #[cold]
    fn audit(comm: &Comm, terms: Terms, form: Form) -> Result<()> {
        comm.run(&mut Audited::new(comm.channel(), terms, form, None))
    }

    /// The blocking form.
    #[inline(always)]
    pub fn run(self) -> Result<()> {
        // Taken apart before anything can fail, or dropping it whole would keep it in memory.
        let Self { comm, work, terms } = self;
        match work {
            Work::Written(mut schedule) => {
                if let Some(terms) = terms {
                    Self::audit(comm, *terms, Form::Blocking)?;
                }
                if schedule.is_empty() { Ok(()) } else { comm.run(&mut schedule) }
            }
            // SAFETY: see the variant's.
            Work::Moving(call) => unsafe { Self::run_call(comm, call, NO_OPERATION, terms) },
            // SAFETY: see the variant's.
            Work::Reducing(call, operation) => unsafe {
                Self::run_call(comm, call, &operation, terms)
            },
        }
    }

    /// # Safety
    /// As for [`Self::of`].
    #[inline(always)]
    unsafe fn run_call(
        comm: &Comm,
        call: Call,
        operation: &Operation,
        terms: Option<Box<Terms>>,
    ) -> Result<()> {
        if let Some(terms) = terms {
            // A written schedule has taken one, and the audits of different calls must meet.
            comm.channel().skip_context();
            Self::audit(comm, *terms, Form::Blocking)?;
        }
        // SAFETY: the caller's.
        Ok(unsafe { call.run(comm.pml(), comm.channel(), &comm.venue, operation) }?)
    }

    /// The nonblocking form.
    #[inline]
    pub fn start(self) -> Result<Request> {
        let (comm, channel) = (self.comm, self.comm.channel());
        let mut schedule = self.work.into_schedule(comm);
        let Some(terms) = self.terms else {
            schedule.move_to(channel.trade_for_nonblocking_context());
            return Ok(comm.spawn(Box::new(schedule)));
        };
        // It stays in the sequence of the blocking ones, so that it meets one that is called in its
        // place.
        let audited = Box::new(Audited::new(channel, *terms, Form::Nonblocking, Some(schedule)));
        let active = comm.pml().lock().spawn(channel.context(), audited);
        Ok(Request::rich(Some(comm), Counted, Some(active)))
    }

    /// The persistent form. No hint changes it.
    pub fn persistent(self, _info: Option<&Info>) -> Result<Request> {
        let schedule = Arc::new(Mutex::new(self.work.into_schedule(self.comm)));
        if let Some(terms) = self.terms {
            Self::audit(self.comm, *terms, Form::Persistent)?;
        }
        Ok(Request::persistent(self.comm, move |comm| {
            Ok(comm.pml().lock().spawn(comm.channel().context(), Box::new(Round(schedule.clone()))))
        }))
    }
}

/// One run of a persistent schedule. Only one is active at a time, so the lock is never contended.
struct Round(Arc<Mutex<Schedule>>);

impl Task for Round {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        lock(&self.0).advance(engine)
    }

    fn call_out(&mut self) {
        lock(&self.0).call_out();
    }
}
