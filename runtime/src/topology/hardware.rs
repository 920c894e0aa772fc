//! Which parts of the machine a process is confined to, and splitting communicators by them.
//!
//! A process uses a core, cache or package only if its affinity mask lies wholly inside that one.

use os::cpus::{self, Level};
use pml::{Channel, ProcessId};

use crate::session::{SELF_SET, WORLD_SET};
use crate::{Comm, Hints, Id, Info, Result, SplitType, fail};

/// The info key that names a type of resource.
const RESOURCE_KEY: &str = "mpi_hw_resource_type";
/// The info key that names a process set.
const PSET_KEY: &str = "mpi_pset_name";
const SHARED_MEMORY: &str = "mpi_shared_memory";
/// The standard wants names to be URIs. We use hwloc's, which programs already know.
const SCHEME: &str = "hwloc://";

/// From the largest to the smallest: the level, its name, and another name that is accepted.
const RESOURCES: [(Level, &str, &str); 7] = [
    (Level::Package, "Package", "socket"),
    (Level::Numa, "NUMANode", "numa"),
    (Level::Cache(3), "L3Cache", "l3"),
    (Level::Cache(2), "L2Cache", "l2"),
    (Level::Cache(1), "L1Cache", "l1"),
    (Level::Core, "Core", "cpu"),
    (Level::Thread, "PU", "hwthread"),
];

/// The unit of a process that is confined to none.
const NO_UNIT: u64 = u64::MAX;

/// The unit of `level` that holds all the `allowed` CPUs, named by its first CPU. `None` if the
/// machine has no such level.
fn unit(level: Level, allowed: &[usize]) -> Option<u64> {
    let sharing = cpus::sharing(*allowed.first()?, level)?;
    Some(if allowed.iter().all(|cpu| sharing.contains(cpu)) { sharing[0] as u64 } else { NO_UNIT })
}

/// `MPI_Get_hw_resource_info`.
pub fn resource_info() -> Result<Id<Info>> {
    let (allowed, mut hints) = (cpus::allowed(), Hints::default());
    hints.set(&format!("{SCHEME}Machine"), true);
    for (level, name, _) in RESOURCES {
        if let Some(unit) = unit(level, &allowed) {
            hints.set(&format!("{SCHEME}{name}"), unit != NO_UNIT);
        }
    }
    Ok(Info::from_hints(hints))
}

/// The ranks of `all` that `MPI_Comm_split_type` puts with this one.
pub(crate) fn narrow(
    comm: &Comm,
    all: Channel,
    by: SplitType,
    info: Option<&Info>,
) -> Result<Option<Channel>> {
    let hints = Hints::of(info);
    match (by, on_this_host(&all), hints.get(PSET_KEY)) {
        (SplitType::Shared, host, _) => Ok(host),
        _ if all.is_inter() => fail!(Comm, "only an intracommunicator can be split by a resource"),
        (SplitType::ResourceGuided, _, Some(set)) => Ok(in_same_set(&all, set)),
        (_, None, _) => Ok(None),
        (SplitType::HwUnguided, Some(host), _) if host.size() < all.size() => {
            info.map(|info| info.set(RESOURCE_KEY, &format!("{SCHEME}Machine"))).transpose()?;
            Ok(Some(host))
        }
        (SplitType::HwUnguided, Some(host), _) => unguided(comm, host, info),
        (_, Some(host), _) => guided(comm, host, info),
    }
}

/// The members that can share memory with this process, unless a remote group has none.
fn on_this_host(all: &Channel) -> Option<Channel> {
    let (maps, me) = (pml::atlas::maps(), all.group().process(all.rank()));
    let machine = |it: ProcessId| maps.get(&it.job).map(|network| network.site_of(it.rank).machine);
    let here = machine(me)?;
    let near = |group: &pml::Group| group.iter().filter(|&it| machine(it) == Some(here)).collect();
    let (context, own): (_, pml::Group) = (all.next_context().derive(here.0), near(all.group()));
    let rank = own.rank_of(me)?;
    if !all.is_inter() {
        return Some(Channel::intra(context, own, rank));
    }
    let remote = near(all.peers());
    (remote.size() > 0).then(|| Channel::inter(context, own, rank, remote))
}

/// The ranks of `host` that share the resource that `info` names.
fn guided(comm: &Comm, host: Channel, info: Option<&Info>) -> Result<Option<Channel>> {
    let hints = Hints::of(info);
    let Some(wanted) = hints.get(RESOURCE_KEY) else { return Ok(None) };
    let is = |name: &str| wanted.trim_start_matches(SCHEME).eq_ignore_ascii_case(name);
    if is(SHARED_MEMORY) || is("Machine") {
        return Ok(Some(host));
    }
    let Some(&(level, ..)) = RESOURCES.iter().find(|(_, name, other)| is(name) || is(other)) else {
        return Ok(None);
    };
    Ok(same_unit(&host, &units_of_all(comm, &host, level)?))
}

/// The ranks of `all` that are in this process's process set of this name.
fn in_same_set(all: &Channel, set: &str) -> Option<Channel> {
    let units: Vec<u64> = if set.eq_ignore_ascii_case(WORLD_SET) {
        // The shift keeps a job's id clear of the number that means no unit.
        all.group().iter().map(|member| member.job.0 >> 1).collect()
    } else if set.eq_ignore_ascii_case(SELF_SET) {
        (0..all.size().into()).collect()
    } else {
        return None;
    };
    same_unit(all, &units)
}

/// Splits `host` by the largest resource that divides it, and names that resource in `info`.
fn unguided(comm: &Comm, host: Channel, info: Option<&Info>) -> Result<Option<Channel>> {
    for (level, name, _) in RESOURCES {
        let units = units_of_all(comm, &host, level)?;
        if units.iter().any(|&unit| unit != units[0]) {
            let part = same_unit(&host, &units);
            if let (Some(info), Some(_)) = (info, &part) {
                info.set(RESOURCE_KEY, &format!("{SCHEME}{name}"))?;
            }
            return Ok(part);
        }
    }
    Ok(None)
}

fn units_of_all(comm: &Comm, host: &Channel, level: Level) -> Result<Vec<u64>> {
    let own = unit(level, &cpus::allowed()).unwrap_or(NO_UNIT);
    let all = coll::plain::allgather(comm.pml(), host, &own.to_ne_bytes())?;
    Ok(all.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
}

/// The ranks of `host` whose entry of `units` is the same as this rank's.
fn same_unit(host: &Channel, units: &[u64]) -> Option<Channel> {
    let (before, own) = (&units[..host.rank() as usize], units[host.rank() as usize]);
    let members =
        host.group().iter().zip(units).filter(|&(_, &unit)| unit == own).map(|(member, _)| member);
    let rank = before.iter().filter(|&&unit| unit == own).count() as u32;
    (own != NO_UNIT)
        .then(|| Channel::intra(host.next_context().derive(own), members.collect(), rank))
}
