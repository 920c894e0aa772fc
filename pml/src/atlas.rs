//! The maps of the jobs that this process knows, its own among them.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use bootstrap::network::Network;
use bootstrap::{JobId, Machine};

use crate::Group;

type Maps = BTreeMap<JobId, Arc<Network>>;

static MAPS: RwLock<Maps> = RwLock::new(BTreeMap::new());

/// All of them. Nothing may be recorded while the guard is held.
pub fn maps() -> RwLockReadGuard<'static, Maps> {
    MAPS.read().unwrap_or_else(PoisonError::into_inner)
}

/// Notes where the ranks of `job` are.
pub fn record(job: JobId, network: Arc<Network>) {
    MAPS.write().unwrap_or_else(PoisonError::into_inner).insert(job, network);
}

/// Forgets a job that has ended.
pub fn forget(job: JobId) {
    MAPS.write().unwrap_or_else(PoisonError::into_inner).remove(&job);
}

/// The machine of each member of `group`, unless all are on one.
pub fn machines(group: &Group) -> Option<Vec<Machine>> {
    let maps = maps();
    let mut known = maps.values().flat_map(|network| &network.sites).map(|site| site.machine);
    let first = known.next()?;
    known.find(|&machine| machine != first)?;
    let machines = group.iter().map(|it| Some(maps.get(&it.job)?.site_of(it.rank).machine));
    let machines: Vec<_> = machines.collect::<Option<_>>()?;
    machines.iter().any(|&machine| machine != machines[0]).then_some(machines)
}

/// Whether any member of `group` has been told to send no messages through shared memory.
pub fn any_shuns_memory(group: &Group) -> bool {
    let maps = maps();
    let shuns = |job| maps.get(&job).is_some_and(|network| network.shuns_memory());
    maps.keys().copied().any(shuns) && group.iter().any(|member| shuns(member.job))
}
