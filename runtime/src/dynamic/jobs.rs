//! The other jobs that this process has met, and how a third party can reach them.

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::sync::Mutex;

use bootstrap::{JobId, Ticket};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::failure;
use crate::{Class, Instance, Result, fail, lock};

/// All that a process needs to map a job's shared memory.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Address {
    job: JobId,
    size: u32,
    ticket: Ticket,
}

/// Locked before the engine.
static KNOWN: Mutex<BTreeMap<JobId, Address>> = Mutex::new(BTreeMap::new());

/// The addresses of the jobs that have members in `group`, which must be within reach.
pub fn addresses(instance: &Instance, group: &pml::Group) -> Result<Vec<Address>> {
    let (membership, known) = (instance.membership(), lock(&KNOWN));
    let address = |job| match known.get(&job) {
        Some(address) => Ok(*address),
        None if job == instance.process().job => {
            let ticket =
                membership.ticket().map_err(failure(Class::Other, "cannot share memory"))?;
            Ok(Address { job, size: membership.size(), ticket })
        }
        None => fail!(Group, "some processes of the group have ended"),
    };
    let jobs: FxHashSet<_> = group.iter().map(|process| process.job).collect();
    jobs.into_iter().map(address).collect()
}

/// Whether both lists name the same jobs, so that neither side has anything to map.
pub fn are_same(ours: &[Address], theirs: &[Address]) -> bool {
    let jobs = |list: &[Address]| list.iter().map(|address| address.job).collect::<FxHashSet<_>>();
    jobs(ours) == jobs(theirs)
}

/// Brings these jobs within reach.
pub fn attach(instance: &Instance, addresses: &[Address]) -> Result<()> {
    let (pml, mut known) = (instance.pml(), lock(&KNOWN));
    for &Address { job, size, ticket } in addresses {
        if job != instance.process().job && !known.contains_key(&job) {
            bootstrap::fetch(&ticket)
                .and_then(|segment| pml.lock().attach(job, size, segment.as_fd()))
                .map_err(failure(Class::Other, "cannot map the remote group's shared memory"))?;
            known.insert(job, Address { job, size, ticket });
        }
    }
    // Attaching is when the engine drops the jobs that have finished.
    let mut engine = pml.lock();
    known.retain(|&job, _| engine.is_attached(job));
    Ok(())
}

/// The other jobs that this process knows of.
pub fn met() -> Vec<JobId> {
    lock(&KNOWN).keys().copied().collect()
}

/// Whether this process knows of any job but its own.
pub fn any_met() -> bool {
    !lock(&KNOWN).is_empty()
}
