//! The other jobs that this process has met, and how a third party can reach them.

use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bootstrap::network::Network;
use bootstrap::{JobId, Machine};
use os::tcp::Reach;
use pml::atlas;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{failure, ties};
use crate::instance::abort;
use crate::{Class, Instance, Result, fail, lock};

/// How long this process has to finish parting from a job that has failed just after doing so.
const PARTING_GRACE: Duration = Duration::from_millis(500);

/// All that a process needs to reach a job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    job: JobId,
    network: Arc<Network>,
}

/// The jobs that are forgotten once their shared memory is unmapped. Locked before the engine.
static MAPPED: Mutex<Vec<JobId>> = Mutex::new(Vec::new());

/// The addresses of the jobs that have members in `group`, which must be within reach.
pub fn addresses(instance: &Instance, group: &pml::Group) -> Result<Vec<Address>> {
    instance
        .membership()
        .receive_visitors()
        .map_err(failure(Class::Other, "cannot share memory"))?;
    let maps = atlas::maps();
    let address = |job| match maps.get(&job) {
        Some(network) => Ok(Address { job, network: network.clone() }),
        None => fail!(Group, "some processes of the group have ended"),
    };
    let jobs: FxHashSet<_> = group.iter().map(|process| process.job).collect();
    jobs.into_iter().map(address).collect()
}

/// Whether both lists name the same jobs, so that neither side has anything to attach.
pub fn are_same(ours: &[Address], theirs: &[Address]) -> bool {
    let jobs = |list: &[Address]| list.iter().map(|address| address.job).collect::<FxHashSet<_>>();
    jobs(ours) == jobs(theirs)
}

/// How far apart the jobs of two sides are, if shared memory does not join them all.
pub fn distance(ours: &[Address], theirs: &[Address]) -> Option<Reach> {
    let networks = || ours.iter().chain(theirs).map(|address| &address.network);
    let machines: FxHashSet<_> = networks().flat_map(|it| &it.sites).map(|it| it.machine).collect();
    match machines.len() {
        _ if are_same(ours, theirs) => None,
        1 => networks().any(|network| network.shuns_memory()).then_some(Reach::Loopback),
        _ => Some(Reach::Everywhere),
    }
}

/// Has the switchboards of these jobs on this host take calls over TCP. Those on other hosts do
/// already, or this process could not have met their jobs.
pub fn open(instance: &Instance, addresses: &mut [Address], reach: Reach) -> Result<()> {
    let here = instance.membership().site().machine;
    let sites = addresses.iter_mut().flat_map(|it| &mut Arc::make_mut(&mut it.network).sites);
    (sites.filter(|site| site.machine == here))
        .try_for_each(|site| site.open(reach))
        .map_err(failure(Class::Other, "cannot listen for TCP"))
}

/// Brings the jobs of the other side within reach. `ours` may have new addresses to pass on.
pub fn attach(instance: &'static Instance, ours: &[Address], theirs: &[Address]) -> Result<()> {
    let (pml, mut mapped) = (instance.pml(), lock(&MAPPED));
    let (own, here) = (instance.membership().network(), instance.membership().site().machine);
    let is_wired = distance(ours, theirs).is_some();
    if is_wired {
        instance.wire()?;
    }
    for Address { job, network } in ours.iter().chain(theirs) {
        let is_new = !atlas::maps().contains_key(job);
        if is_new {
            let is_near = |_: &_| !own.shuns_memory() && !network.shuns_memory();
            let site = network.sites.iter().find(|site| site.machine == here).filter(is_near);
            let segment = site.map(|site| site.fetch(*job)).transpose();
            (segment.and_then(|segment| {
                pml.lock().attach(*job, network, segment.as_ref().map(|it| (here, it.as_fd())))
            }))
            .map_err(failure(Class::Other, "cannot map the remote group's shared memory"))?;
            mapped.extend(site.map(|_| *job));
            if !instance.membership().is_kin(network.family) {
                watch(*job, network, here)?;
            }
        }
        if is_new || is_wired {
            atlas::record(*job, network.clone());
        }
    }
    // Attaching is when the engine drops the jobs that have finished.
    let finished = Vec::from_iter({
        let mut engine = pml.lock();
        mapped.extract_if(.., move |&mut job| !engine.is_attached(job))
    });
    finished.into_iter().for_each(atlas::forget);
    Ok(())
}

/// Ends this job if `job`, whose launcher is not ours, fails while this process could wait for it.
fn watch(job: JobId, network: &Network, here: Machine) -> Result<()> {
    let mut site = network.part_on(here).map_or(&network.sites[0], |(site, _)| site).clone();
    let watching = site.watch(here, job).and_then(|watch| {
        os::thread::spawn_without_signals("oxmpi-watch", move || {
            if !watch.wait() {
                std::thread::sleep(PARTING_GRACE);
                if ties::is_tied_to(job) {
                    abort(1, &format!("a connected job on {} has failed or is cut off", site.name));
                }
            }
        })
    });
    watching.map(drop).map_err(failure(Class::Other, "cannot reach the remote group's host"))
}

/// The other jobs that this process knows of.
pub fn met() -> Vec<JobId> {
    let own = Instance::started().map(|instance| instance.process().job);
    atlas::maps().keys().copied().filter(|&job| Some(job) != own).collect()
}

/// Whether this process knows of any job but its own.
pub fn any_met() -> bool {
    atlas::maps().len() > 1
}
