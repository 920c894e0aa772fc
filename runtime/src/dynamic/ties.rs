//! Parting from the processes of other jobs.
//!
//! A process must not exit while another job still needs it, and its own job's barrier does not
//! cover that. So every communicator that spans jobs ends in one barrier. A member enters it when
//! it disconnects, frees or finalizes, whichever it does first; members need not do the same.
//! Freeing does not wait for the barrier, and the other two do. A window that is never freed has
//! one too.

use std::ops::Deref;
use std::sync::{Arc, LazyLock, Mutex};

use pml::{Channel, Context, Engine, JobId, RequestId};
use rustc_hash::FxHashMap;

use super::jobs;
use crate::context::Purpose;
use crate::{Comm, Held, Instance, Object, Result, lock};

/// The context of a freed communicator, and the channel of its barrier.
type Freed = (Context, Arc<Channel>);

#[derive(Default)]
struct Ties {
    /// For each live communicator or window that spans jobs, by its context, the channel of its
    /// barrier. Every [`Lease`] shares it.
    live: FxHashMap<Context, Arc<Channel>>,
    /// Those that were freed while still in use, and so cannot enter their barrier yet.
    freed: Vec<Freed>,
    /// Those that have been entered.
    barriers: Vec<(RequestId, Arc<Channel>)>,
    /// Whether the launcher has been told that no other job needs this process.
    is_independent: bool,
}

/// Locked before the engine.
static TIES: LazyLock<Mutex<Ties>> = LazyLock::new(Mutex::default);

/// The hold of a request that may be started on a communicator after that is freed.
pub struct Lease {
    comm: Held<Comm>,
    _tie: Option<Arc<Channel>>,
}

impl Lease {
    pub fn of(comm: &Comm) -> Self {
        Self { comm: comm.hold(), _tie: lock(&TIES).live.get(&comm.channel().context()).cloned() }
    }
}

impl Deref for Lease {
    type Target = Comm;

    fn deref(&self) -> &Comm {
        &self.comm
    }
}

/// Takes note of a new communicator or window.
pub fn note_created(channel: &Channel) {
    let first = channel.group().process(0).job;
    let mut members = channel.group().iter().chain(channel.peers().iter());
    if jobs::any_met() && members.any(|process| process.job != first) {
        let mut ties = lock(&TIES);
        ties.live.insert(channel.context(), Arc::new(farewell(channel)));
        if let (true, Some(instance)) =
            (std::mem::take(&mut ties.is_independent), Instance::started())
        {
            instance.membership().set_independent(false);
        }
    }
}

/// Takes note that all members of a communicator or window have passed their last barrier on it.
pub fn note_parted(instance: &Instance, context: Context) {
    let mut ties = lock(&TIES);
    if ties.live.remove(&context).is_none() {
        return;
    }
    let mut engine = instance.pml().lock();
    ties.enter_barriers(&mut engine, is_unused);
    let is_tied = !(ties.live.is_empty() && ties.freed.is_empty() && ties.barriers.is_empty());
    // The backlog may hold our part in that barrier.
    ties.is_independent = !is_tied && !engine.has_backlog();
    drop(engine);
    if ties.is_independent {
        instance.membership().set_independent(true);
    }
}

fn is_unused(engine: &Engine, (context, channel): &Freed) -> bool {
    Arc::strong_count(channel) == 1 && !engine.is_busy_in(*context)
}

/// Takes note that a communicator has been freed.
pub fn note_freed(comm: &Comm) {
    let (context, mut ties) = (comm.channel().context(), lock(&TIES));
    if let Some(channel) = ties.live.remove(&context) {
        ties.freed.push((context, channel));
        ties.enter_barriers(&mut comm.pml().lock(), is_unused);
    }
}

/// Enters all remaining barriers, and waits for all.
pub fn part_from_all(instance: &Instance) {
    let mut ties = lock(&TIES);
    let live = std::mem::take(&mut ties.live);
    ties.freed.extend(live);
    ties.enter_barriers(&mut instance.pml().lock(), |_, _| true);
    let barriers: Vec<_> = ties.barriers.iter().map(|(barrier, _)| *barrier).collect();
    drop(ties);
    instance.pml().wait_until(|engine| barriers.iter().all(|&it| engine.is_done(it)).then_some(()));
    let mut ties = lock(&TIES);
    ties.enter_barriers(&mut instance.pml().lock(), |_, _| true);
    ties.is_independent = false;
}

/// Whether this process has yet to pass a barrier that has members of `job`.
pub fn is_tied_to(job: JobId) -> bool {
    let (ties, Some(instance)) = (lock(&TIES), Instance::started()) else { return false };
    let engine = instance.pml().lock();
    let entered = ties.barriers.iter().filter(|(barrier, _)| !engine.is_done(*barrier));
    let ahead = ties.live.values().chain(ties.freed.iter().map(|(_, channel)| channel));
    let mut channels = ahead.chain(entered.map(|(_, channel)| channel));
    channels.any(|it| it.group().iter().chain(it.peers().iter()).any(|member| member.job == job))
}

impl Ties {
    fn enter_barriers(&mut self, engine: &mut Engine, is_ready: impl Fn(&Engine, &Freed) -> bool) {
        self.barriers.retain(|&(barrier, _)| engine.take(barrier).is_none());
        let ready: Vec<_> = self.freed.extract_if(.., |tie| is_ready(engine, tie)).collect();
        for (_, channel) in ready {
            let barrier = engine.spawn(channel.context(), Box::new(coll::barrier(&channel)));
            self.barriers.push((barrier, channel));
        }
    }
}

/// The same members as `channel`, in a context that does not depend on what it has been used for.
fn farewell(channel: &Channel) -> Channel {
    let (context, group) = (Purpose::Farewell.of(channel.context()), channel.group().clone());
    if channel.is_inter() {
        Channel::inter(context, group, channel.rank(), channel.peers().clone())
    } else {
        Channel::intra(context, group, channel.rank())
    }
}

impl Comm {
    /// `MPI_Comm_disconnect`.
    pub fn disconnect(&self) -> Result<()> {
        self.check_freeable()?;
        self.delete_attributes()?;
        let context = self.channel().context();
        self.pml().wait_until(|engine| (!engine.is_busy_in(context)).then_some(()));
        coll::plain::barrier(self.pml(), &farewell(self.channel()))?;
        note_parted(Instance::get()?, context);
        self.free()
    }
}
