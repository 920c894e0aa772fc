//! Which CPUs each rank may run on.

use std::collections::HashSet;

use os::cpus::{self, Level};
use serde::{Deserialize, Serialize};

use super::options::{Rejection, number};

type Cpus = Vec<usize>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Target {
    /// Pin only a job that fills its CPUs, because smaller jobs side by side would all pick the
    /// same ones.
    #[default]
    Automatic,
    Nothing,
    Units(Level),
    Listed(Vec<Cpus>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Binding {
    target: Target,
    /// Ranks are dealt out over the units of this level, so many at a time.
    spread: Option<Level>,
    per_unit: Option<u32>,
    /// How many units a rank gets, if `OMP_NUM_THREADS` is not to say.
    pub width: Option<u32>,
    only: Option<Cpus>,
    pub report: bool,
    /// Whether neighbouring ranks go to different hosts.
    pub by_host: bool,
}

impl Binding {
    pub fn none() -> Self {
        Self { target: Target::Nothing, ..Self::default() }
    }

    pub fn bind_to(&mut self, text: &str) -> Result<(), Rejection> {
        let text = text.to_lowercase();
        let (unit, detail) = text.split_once(':').unwrap_or((&text, ""));
        self.target = match unit {
            "none" => Target::Nothing,
            "user" => {
                let sets = detail.split(',').map(|set| allowed_list(&set.replace('+', ",")));
                Target::Listed(sets.collect::<Result<_, _>>()?)
            }
            _ => Target::Units(level(unit)?),
        };
        if detail.starts_with(char::is_numeric) && unit != "user" {
            self.width = Some(number(detail, 1)?);
        }
        Ok(())
    }

    pub fn map_by(&mut self, text: &str) -> Result<(), Rejection> {
        let text = text.to_lowercase();
        let mut fields = text.split([':', ',']);
        while let Some(field) = fields.next() {
            match field.split_once('=').unwrap_or((field, "")) {
                ("ppr", _) => self.per_unit = Some(number(fields.next().unwrap_or_default(), 1)?),
                ("pe", width) => self.width = Some(number(width, 1)?),
                ("node", _) => self.by_host = self.per_unit.is_none(),
                ("" | "slot" | "oversubscribe" | "span" | "hwtcpus" | "corecpus", _) => {}
                (unit, _) => self.spread = Some(level(unit)?),
            }
        }
        Ok(())
    }

    pub fn confine(&mut self, list: &str) -> Result<(), Rejection> {
        self.only = Some(allowed_list(list)?);
        Ok(())
    }

    /// The ranks a host that `ppr:N:UNIT` asks for.
    pub fn ranks_wanted(&self) -> Option<u32> {
        let per_unit = self.per_unit?;
        let count = |level| units(&self.cpus(), level, &cpus::sharing).len() as u32;
        Some(per_unit.saturating_mul(self.spread.map_or(1, count)))
    }

    /// How many CPUs the flags confine the job to, if they do.
    pub fn cpu_count(&self) -> Option<u32> {
        let listed = match &self.target {
            Target::Listed(sets) => Some(sets.iter().flatten().collect::<HashSet<_>>().len()),
            _ => self.only.as_ref().map(Vec::len),
        };
        listed.map(|count| count as u32)
    }

    fn cpus(&self) -> Cpus {
        self.only.clone().unwrap_or_else(cpus::allowed)
    }

    /// The CPUs of each rank, given how many threads each runs. None means all of ours.
    pub fn plan(&self, threads: &[u32]) -> Vec<Cpus> {
        self.plan_on(&self.cpus(), threads, &cpus::sharing)
    }

    fn plan_on(&self, cpus: &[usize], threads: &[u32], machine: &Machine) -> Vec<Cpus> {
        let unpinned = || vec![self.only.clone().unwrap_or_default(); threads.len()];
        let level = match &self.target {
            Target::Listed(sets) => {
                return sets.iter().cycle().take(threads.len()).cloned().collect();
            }
            Target::Nothing => return unpinned(),
            _ if cpus.is_empty() => return unpinned(),
            Target::Units(level) => *level,
            Target::Automatic if self.width.is_some() => Level::Core,
            Target::Automatic => match threads.iter().map(|&count| count as usize).sum::<usize>() {
                wanted if wanted == cpus.len() => Level::Thread,
                wanted
                    if wanted < cpus.len() && wanted == units(cpus, Level::Core, machine).len() =>
                {
                    Level::Core
                }
                _ => return unpinned(),
            },
        };
        // Neighbouring ranks and a rank's own threads share a socket, then a core.
        let sockets = units(cpus, Level::Package, machine);
        let cores = sockets.iter().flat_map(|socket| units(socket, Level::Core, machine));
        let ordered: Cpus = cores.flatten().collect();
        let areas = self.spread.map_or(vec![ordered.clone()], |by| units(&ordered, by, machine));
        let targets = units(&ordered, level, machine);
        let within = |area| targets.iter().filter(move |unit| overlap(unit, area)).cycle();
        let mut areas: Vec<_> = areas.iter().map(Vec::as_slice).map(within).collect();
        let widens = matches!(level, Level::Thread | Level::Core);
        let deal = |(rank, &threads): (usize, &u32)| {
            let area = rank / self.per_unit.unwrap_or(1) as usize % areas.len();
            let width = self.width.unwrap_or(if widens { threads } else { 1 }) as usize;
            let mut share: Cpus =
                areas[area].by_ref().take(width.min(cpus.len())).flatten().copied().collect();
            share.sort_unstable();
            share.dedup();
            share
        };
        threads.iter().enumerate().map(deal).collect()
    }
}

/// Says which CPUs share a unit with a given one.
type Machine = dyn Fn(usize, Level) -> Option<Cpus>;

/// Splits `cpus` into the units of `level`. A level that the machine lacks is one unit.
fn units(cpus: &[usize], level: Level, machine: &Machine) -> Vec<Cpus> {
    let mut left: HashSet<_> = cpus.iter().copied().collect();
    let mut units = Vec::new();
    for &cpu in cpus {
        if left.contains(&cpu) {
            let whole = || if level == Level::Core { vec![cpu] } else { cpus.into() };
            let mut unit =
                machine(cpu, level).filter(|unit| unit.contains(&cpu)).unwrap_or_else(whole);
            unit.retain(|member| left.remove(member));
            units.push(unit);
        }
    }
    units
}

fn overlap(one: &[usize], other: &[usize]) -> bool {
    one.iter().any(|cpu| other.contains(cpu))
}

fn level(name: &str) -> Result<Level, Rejection> {
    Ok(match name {
        "hwthread" | "thread" => Level::Thread,
        "core" => Level::Core,
        "l1cache" => Level::Cache(1),
        "l2cache" => Level::Cache(2),
        "l3cache" => Level::Cache(3),
        "numa" => Level::Numa,
        "socket" | "package" => Level::Package,
        _ => {
            return Err(format!(
                "{name:?} is not hwthread, core, l1cache..l3cache, numa or socket"
            ));
        }
    })
}

fn allowed_list(text: &str) -> Result<Cpus, Rejection> {
    let mut list = cpus::parse_list(text).ok_or(format!("{text:?} is not a list of CPUs"))?;
    list.sort_unstable();
    list.dedup();
    let allowed = cpus::allowed();
    match list.iter().find(|cpu| !allowed.contains(cpu)) {
        Some(cpu) => Err(format!("CPU {cpu} is not one that this process may use")),
        None => Ok(list),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two sockets of two cores, where CPU `n + 4` is the second thread of CPU `n`'s core.
    fn machine(cpu: usize, level: Level) -> Option<Cpus> {
        let unit = |cpu: usize| match level {
            Level::Thread => cpu,
            Level::Core => cpu % 4,
            _ => cpu % 4 / 2,
        };
        Some((0..8).filter(|&other| unit(other) == unit(cpu)).collect())
    }

    fn plan(bind_to: Option<&str>, map_by: &str, threads: &[u32]) -> Vec<Cpus> {
        let mut binding = Binding::default();
        bind_to.inspect(|unit| binding.bind_to(unit).unwrap());
        binding.map_by(map_by).unwrap();
        binding.plan_on(&[0, 1, 2, 3, 4, 5, 6, 7], threads, &machine)
    }

    #[test]
    fn only_a_job_that_fills_its_cpus_is_pinned() {
        for ranks in [1, 2, 3, 5, 9] {
            assert!(plan(None, "", &vec![1; ranks]).iter().all(Vec::is_empty), "{ranks}");
        }
        assert_eq!(plan(None, "", &[1; 4]), [[0, 4], [1, 5], [2, 6], [3, 7]]);
        assert_eq!(plan(None, "", &[1; 8]), [[0], [4], [1], [5], [2], [6], [3], [7]]);
        assert!(plan(Some("none"), "", &[1; 8]).iter().all(Vec::is_empty));
    }

    #[test]
    fn threads_widen_a_share() {
        assert_eq!(plan(None, "", &[2; 2]), [[0, 1, 4, 5], [2, 3, 6, 7]]);
        assert_eq!(plan(None, "", &[2; 4]), [[0, 4], [1, 5], [2, 6], [3, 7]]);
        assert_eq!(plan(Some("core"), "", &[3]), [[0, 1, 2, 4, 5, 6]]);
        assert_eq!(plan(None, "slot:PE=2", &[1]), [[0, 1, 4, 5]]);
    }

    #[test]
    fn ranks_are_dealt_out_and_wrap_around() {
        assert_eq!(plan(Some("core"), "socket", &[1; 3]), [[0, 4], [2, 6], [1, 5]]);
        assert_eq!(plan(Some("core"), "ppr:2:socket", &[1; 3]), [[0, 4], [1, 5], [2, 6]]);
        assert_eq!(plan(Some("socket"), "", &[4; 3]), [[0, 1, 4, 5], [2, 3, 6, 7], [0, 1, 4, 5]]);
    }
}
