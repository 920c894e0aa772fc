//! Parting from the processes of other jobs.
//!
//! A process must not exit while another job still needs it, and its own job's barrier does not
//! cover that. So every communicator that spans jobs ends in one barrier. A member enters it when it
//! disconnects, frees or finalizes, whichever it does first; members need not do the same. Freeing
//! does not wait for the barrier, and the other two do.

use std::sync::{LazyLock, Mutex};

use pml::{Channel, Context, Engine, RequestId};
use rustc_hash::FxHashMap;

use super::jobs;
use crate::context::Purpose;
use crate::{Comm, Instance, Object, Result, lock};

#[derive(Default)]
struct Ties {
    /// For each live communicator that spans jobs, by its context, the channel of its barrier.
    live: FxHashMap<Context, Channel>,
    /// Those that were freed with operations in flight, and so cannot enter their barrier yet.
    freed: Vec<(Context, Channel)>,
    barriers: Vec<RequestId>,
}

/// Locked before the engine.
static TIES: LazyLock<Mutex<Ties>> = LazyLock::new(Mutex::default);

/// Takes note of a new communicator.
pub fn note_created(channel: &Channel) {
    let first = channel.group().process(0).job;
    let mut members = channel.group().iter().chain(channel.peers().iter());
    if jobs::any_met() && members.any(|process| process.job != first) {
        lock(&TIES).live.insert(channel.context(), farewell(channel));
    }
}

/// Takes note that a communicator has been freed.
pub fn note_freed(comm: &Comm) {
    let (context, mut ties) = (comm.channel().context(), lock(&TIES));
    if let Some(channel) = ties.live.remove(&context) {
        ties.freed.push((context, channel));
        ties.enter_barriers(&mut comm.pml().lock(), |engine, context| !engine.is_busy_in(context));
    }
}

/// Enters all remaining barriers, and waits for all.
pub fn part_from_all(instance: &Instance) {
    let mut ties = std::mem::take(&mut *lock(&TIES));
    ties.freed.extend(ties.live.drain());
    ties.enter_barriers(&mut instance.pml().lock(), |_, _| true);
    for barrier in ties.barriers {
        instance.pml().wait(barrier);
    }
}

impl Ties {
    fn enter_barriers(&mut self, engine: &mut Engine, is_ready: impl Fn(&Engine, Context) -> bool) {
        self.barriers.retain(|&barrier| engine.take(barrier).is_none());
        let ready: Vec<_> =
            self.freed.extract_if(.., |(context, _)| is_ready(engine, *context)).collect();
        for (_, channel) in ready {
            self.barriers.push(engine.spawn(channel.context(), Box::new(coll::barrier(&channel))));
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
        lock(&TIES).live.remove(&context);
        coll::plain::barrier(self.pml(), &farewell(self.channel()))?;
        self.free()
    }
}
