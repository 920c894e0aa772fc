//! Dynamic processes: starting jobs, connecting to them, and parting from them.
//!
//! However two groups meet, their leaders get a [`Meeting`], a socket to each other, and
//! [`bridge`] makes an intercommunicator over it. From then on the groups talk like the ranks of
//! one job: through each other's shared memory, or over TCP.

pub(crate) mod jobs;
pub mod names;
pub mod ports;
pub mod spawn;
pub(crate) mod ties;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bootstrap::Meeting;
use pml::Channel;

use crate::comm::inter::bridge;
use crate::{Class, Comm, Error, Instance, Result};

/// Joins the group of `comm` to another. On the root, `meet` finds the other leader and greets it.
fn connect_groups(
    comm: &Comm,
    root: u32,
    meet: impl FnOnce(Vec<u8>) -> Result<Meeting>,
) -> Result<Channel> {
    let instance = Instance::get()?;
    let (mut meet, mut meeting) = (Some(meet), None::<Meeting>);
    bridge(instance, comm.channel(), root, |own| {
        let own = own.to_vec();
        let latest = match (meet.take(), meeting.take()) {
            (Some(meet), _) => meet(own)?,
            (None, earlier) => {
                let earlier = earlier.expect("a failed exchange is the last");
                aside(instance, move || earlier.trade(&own))
                    .map_err(failure(Class::Other, "lost the remote group's leader"))?
            }
        };
        Ok(std::mem::take(&mut meeting.insert(latest).heard))
    })
}

/// Checks the arguments that every collective call of this module has.
fn checked_root(comm: &Comm, root: i32) -> Result<u32> {
    comm.require_intra()?;
    comm.peer(root).map_err(|error| error.reclassed(Class::Root).within("root"))
}

/// Runs `work`, which blocks on sockets, on a thread of its own, while this one waits in the usual
/// place and so keeps serving its peers.
fn aside<T: Send + 'static>(
    instance: &'static Instance,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let done = Arc::new(AtomicBool::new(false));
    let signal = done.clone();
    let thread = os::thread::spawn_without_signals("oxmpi-connect", move || {
        let outcome = work();
        // Joining the thread orders all else.
        signal.store(true, Ordering::Relaxed);
        instance.pml().rouse();
        outcome
    })?;
    instance.pml().wait_until(|_| done.load(Ordering::Relaxed).then_some(()));
    thread.join().expect("a panic ends the job")
}

fn failure(class: Class, what: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::new(class, cause).within(what)
}

/// Takes note that a communicator has been freed.
pub(crate) fn note_freed(comm: &Comm) {
    spawn::note_freed(comm);
    ties::note_freed(comm);
}

/// Parts from all other jobs, when the process has stopped using MPI.
pub(crate) fn finalize(instance: &Instance) {
    names::withdraw_all();
    ports::close_all();
    ties::part_from_all(instance);
}
