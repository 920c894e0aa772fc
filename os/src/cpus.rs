//! The CPUs that this process may use, and how they are arranged.

use std::fs;
use std::num::NonZero;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// How many processes can run at once, given the affinity mask and any cgroup quota.
pub fn usable() -> u32 {
    match allowed().len() {
        // The quota is found through `/proc`.
        count @ 1.. if !crate::backend::is_linux() => count as u32,
        _ => std::thread::available_parallelism().map_or(1, NonZero::get) as u32,
    }
}

/// The CPUs in the affinity mask, in order. Empty if the kernel does not say.
pub fn allowed() -> Vec<usize> {
    cfg_select! {
        target_os = "linux" => {
            let mask = nix::sched::sched_getaffinity(nix::unistd::Pid::from_raw(0)).unwrap_or_default();
            (0..nix::sched::CpuSet::count()).filter(|&cpu| mask.is_set(cpu) == Ok(true)).collect()
        }
        _ => Vec::new(),
    }
}

/// The CPU that this thread is on, if the kernel says.
#[inline]
pub fn current() -> Option<usize> {
    cfg_select! {
        target_os = "linux" => crate::backend::is_linux().then(nix::sched::sched_getcpu)?.ok(),
        _ => None,
    }
}

/// How many threads on the whole host have a CPU or are waiting for one, if the kernel says.
pub fn runnable_threads() -> Option<usize> {
    let loads = crate::backend::read_proc("loadavg")?;
    loads.split_once('/')?.0.rsplit(' ').next()?.parse().ok()
}

/// Moves this thread to `cpu`, if its mask has that, and says whether it got there. The mask is the
/// same afterwards.
pub fn move_to(cpu: usize) -> bool {
    #[cfg(target_os = "linux")]
    {
        use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
        let this_thread = nix::unistd::Pid::from_raw(0);
        let has_mask = |mask| sched_getaffinity(this_thread) == Ok(mask);
        let (mut only, mut every) = (CpuSet::new(), CpuSet::new());
        if let Ok(mask) = sched_getaffinity(this_thread)
            && mask.is_set(cpu) == Ok(true)
            && only.set(cpu).and_then(|()| sched_setaffinity(this_thread, &only)).is_ok()
        {
            let has_arrived = current() == Some(cpu);
            // A mask that somebody else has set while we queued for the CPU stands.
            if has_mask(only) {
                // Linux 6.2 and later hold a thread to the last mask it asked for, even when its
                // cpuset grows. So ask for every CPU, and for fewer only if the thread had fewer.
                (0..CpuSet::count()).for_each(|cpu| _ = every.set(cpu));
                _ = sched_setaffinity(this_thread, &every);
                if !has_mask(mask) {
                    // It fails only if the CPUs were taken away, and that has set a new mask.
                    _ = sched_setaffinity(this_thread, &mask);
                }
            }
            return has_arrived;
        }
    }
    let _ = cpu;
    false
}

/// A level of the machine's hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    /// One hardware thread.
    Thread,
    /// The threads of one core.
    Core,
    /// The CPUs that share a cache of this level.
    Cache(u8),
    /// The CPUs nearest to one bank of memory.
    Numa,
    /// One socket.
    Package,
}

/// The CPUs that share `cpu`'s unit of `level`, if the kernel describes that level.
pub fn sharing(cpu: usize, level: Level) -> Option<Vec<usize>> {
    let folder = Path::new("/sys/devices/system/cpu").join(format!("cpu{cpu}"));
    let read = |path: &Path| fs::read_to_string(path).ok();
    let list = match level {
        Level::Thread => return Some(vec![cpu]),
        Level::Core => folder.join("topology/thread_siblings_list"),
        Level::Package => folder.join("topology/core_siblings_list"),
        Level::Numa => (fs::read_dir(&folder).ok()?.flatten())
            .find(|entry| entry.file_name().as_encoded_bytes().starts_with(b"node"))?
            .path()
            .join("cpulist"),
        Level::Cache(wanted) => (0..)
            .map(|index| folder.join(format!("cache/index{index}")))
            .map_while(|cache| Some((read(&cache.join("level"))?, cache)))
            .find(|(found, _)| found.trim().parse() == Ok(wanted))?
            .1
            .join("shared_cpu_list"),
    };
    parse_list(&read(&list)?)
}

/// The first CPU of the unit of `level` that this thread is confined to, if it is.
pub fn home(level: Level) -> Option<usize> {
    let allowed = allowed();
    let unit = sharing(*allowed.first()?, level)?;
    allowed.iter().all(|cpu| unit.contains(cpu)).then(|| unit[0])
}

/// Reads a list such as `0-3,8`.
pub fn parse_list(text: &str) -> Option<Vec<usize>> {
    let mut cpus = Vec::new();
    for range in text.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (first.parse::<u16>().ok()?, last.parse::<u16>().ok()?);
        if first > last {
            return None;
        }
        cpus.extend(usize::from(first)..=usize::from(last));
    }
    Some(cpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_hold_numbers_and_ranges() {
        assert_eq!(parse_list("0-2,8\n"), Some(vec![0, 1, 2, 8]));
        for bad in ["", "3-1", "1,", "a", "-1"] {
            assert_eq!(parse_list(bad), None, "{bad}");
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_move_stays_within_the_mask_and_leaves_it_as_it_was() {
        if !crate::backend::is_linux() {
            return;
        }
        let all = allowed();
        assert!(all.iter().all(|&cpu| move_to(cpu)));
        assert!(!move_to(usize::MAX));
        assert_eq!(allowed(), all);

        let mut first = nix::sched::CpuSet::new();
        first.set(all[0]).unwrap();
        nix::sched::sched_setaffinity(nix::unistd::Pid::from_raw(0), &first).unwrap();
        assert!(all.iter().all(|&cpu| move_to(cpu) == (cpu == all[0])));
        assert_eq!(allowed(), all[..1]);
    }

    #[test]
    fn the_thread_that_asks_is_runnable() {
        assert_eq!(runnable_threads() >= Some(1), crate::backend::is_linux());
    }

    #[test]
    fn a_cpu_is_part_of_its_own_units() {
        for cpu in allowed() {
            for level in [Level::Thread, Level::Core, Level::Package] {
                assert!(sharing(cpu, level).unwrap().contains(&cpu));
            }
        }
    }
}
