//! How much memory there is to be had, and private pages.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use memmap2::{MmapOptions, MmapRaw};

use crate::backend::read_proc;

/// Requests below this are not worth reading the kernel's accounts for.
const TRIFLE: usize = 4 << 20;

/// Fails if touching `len` more bytes would call the out-of-memory killer, as far as the kernel's
/// accounts for the machine and for our control groups tell.
pub(crate) fn require(len: usize) -> io::Result<()> {
    if len < TRIFLE {
        return Ok(());
    }
    match machine_room().into_iter().chain(group_room()).min() {
        Some(room) if room < len => Err(io::Error::new(
            io::ErrorKind::OutOfMemory,
            format!("only {room} bytes are available"),
        )),
        _ => Ok(()),
    }
}

/// Whether the kernel refuses to overcommit. It then answers a touch of shared memory with SIGBUS
/// when it has none, where a private mapping would have failed.
pub(crate) fn is_strictly_counted() -> bool {
    static IS_STRICT: LazyLock<bool> = LazyLock::new(|| {
        read_proc("sys/vm/overcommit_memory").is_some_and(|mode| mode.trim() == "2")
    });
    *IS_STRICT
}

/// The number after `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<usize> {
    let mut lines = text.lines().map(str::split_whitespace);
    lines.find_map(|mut words| (words.next() == Some(name)).then(|| words.next()?.parse().ok())?)
}

fn machine_room() -> Option<usize> {
    let Some(accounts) = read_proc("meminfo") else {
        // SAFETY: the calls have no precondition.
        let [pages, size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) });
        return usize::try_from(pages * size).ok();
    };
    Some((field(&accounts, "MemAvailable:")? + field(&accounts, "SwapFree:").unwrap_or(0)) << 10)
}

/// The least room under any limit of our version 2 control group and its ancestors.
fn group_room() -> Option<usize> {
    let groups = read_proc("self/cgroup")?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    Path::new(own)
        .ancestors()
        .filter_map(|group| room_in(&Path::new("/sys/fs/cgroup").join(group)))
        .min()
}

fn room_in(group: &Path) -> Option<usize> {
    let read = |name| fs::read_to_string(group.join(name)).ok();
    let number = |name| read(name)?.trim().parse::<usize>().ok();
    let (limit, used, details) =
        (number("memory.max")?, number("memory.current")?, read("memory.stat")?);
    let reclaimable = field(&details, "active_file")? + field(&details, "inactive_file")?;
    Some(limit.saturating_sub(used.saturating_sub(reclaimable)))
}

/// Faults in the whole pages at `start` in one go, where the kernel can. It changes no byte.
pub fn populate(start: *mut u8, len: usize) {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        // SAFETY: it changes no byte, and fails on a range that is not writable pages.
        unsafe { libc::madvise(start.cast(), len, libc::MADV_POPULATE_WRITE) };
    }
    let _ = (start, len);
}

/// Zeroed memory of this process alone.
#[derive(Debug)]
pub struct Pages(MmapRaw);

impl Pages {
    /// Maps `len` bytes, unless the machine plainly does not have them.
    pub fn new(len: usize) -> io::Result<Self> {
        require(len)?;
        Ok(Self(MmapOptions::new().len(len).map_anon()?.into()))
    }

    /// The first byte, which is aligned to a page.
    pub fn base(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Segment;

    #[test]
    fn more_than_the_machine_has_is_refused_before_any_is_taken() {
        let len = 2 * machine_room().unwrap();
        assert_eq!(Segment::reserved(len).unwrap_err().kind(), io::ErrorKind::OutOfMemory);
        assert_eq!(Pages::new(len).unwrap_err().kind(), io::ErrorKind::OutOfMemory);
    }

    #[test]
    fn a_group_has_room_for_what_it_can_reclaim() {
        let group = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(group.path().join(name), text).unwrap();
        write("memory.current", "900\n");
        write("memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n");
        write("memory.max", "1000\n");
        assert_eq!(room_in(group.path()), Some(400));
        write("memory.max", "max\n");
        assert_eq!(room_in(group.path()), None);
    }
}
