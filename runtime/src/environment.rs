//! Timers, names, versions and memory. None of it needs MPI to be initialised.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::{Class, Error, Hints, Info, Result, errhandler, fail, lock};

/// A cache line, which also suits every vector instruction.
const DEFAULT_ALIGNMENT: usize = 64;

/// The addresses that `alloc_mem` gave out.
static ALLOCATED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// `MPI_Wtime`.
#[inline]
pub fn wtime() -> f64 {
    os::clock::now()
}

/// `MPI_Wtick`.
pub fn wtick() -> f64 {
    os::clock::tick()
}

/// `MPI_Get_processor_name`: the kernel's name for the host.
pub fn processor_name() -> Result<String> {
    let name = nix::unistd::gethostname().map_err(|cause| Error::new(Class::Other, cause))?;
    Ok(name.to_string_lossy().into_owned())
}

/// `MPI_Get_library_version`.
pub fn library_version() -> Result<String> {
    Ok(concat!("oxmpi ", env!("CARGO_PKG_VERSION"), " (MPI 5.0)").to_owned())
}

/// `MPI_Alloc_mem`. It honours the hint `mpi_minimum_memory_alignment`.
pub fn alloc_mem(size: i64, info: Option<&Info>) -> Result<*mut u8> {
    let Ok(size) = usize::try_from(size) else {
        return fail!(Arg, "the size {size} is negative");
    };
    let alignment = minimum_alignment(&Hints::of(info))?.max(DEFAULT_ALIGNMENT);
    let mut base = std::ptr::null_mut();
    // SAFETY: `base` is writable, and the alignment is a power of two above a pointer's.
    if unsafe { libc::posix_memalign(&mut base, alignment, size.max(1)) } != 0 {
        return fail!(NoMem, "cannot allocate {size} bytes aligned to {alignment}");
    }
    lock(&ALLOCATED).insert(base.addr());
    Ok(base.cast())
}

/// `MPI_Free_mem`.
///
/// # Safety
/// Nothing uses the memory any more.
pub unsafe fn free_mem(base: *mut u8) -> Result<()> {
    if !base.is_null() && !lock(&ALLOCATED).remove(&base.addr()) {
        return fail!(Base, "{base:p} did not come from MPI_Alloc_mem, or was already freed");
    }
    // SAFETY: it is null, or `alloc_mem` allocated it and it has not been freed.
    unsafe { libc::free(base.cast()) };
    Ok(())
}

/// The alignment that the hints ask of allocated memory.
pub(crate) fn minimum_alignment(hints: &Hints) -> Result<usize> {
    let Some(text) = hints.get("mpi_minimum_memory_alignment") else { return Ok(1) };
    match text.trim().parse::<usize>() {
        Ok(alignment) if alignment.is_power_of_two() => Ok(alignment),
        _ => fail!(InfoValue, "mpi_minimum_memory_alignment is {text:?}, not a power of two"),
    }
}

/// The value of `mpi_memory_alloc_kinds`: host memory, and what of it was asked for by name.
pub(crate) fn memory_kinds(requested: Option<&str>) -> String {
    let mut kinds = vec!["mpi", "system"];
    for kind in requested.unwrap_or_default().split(',').map(str::trim) {
        if is_host_memory(kind) && !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds.join(",")
}

/// Whether the library can use every memory allocation kind in a list.
pub(crate) fn are_host_memory(kinds: &str) -> bool {
    kinds.split(',').map(str::trim).all(is_host_memory)
}

fn is_host_memory(kind: &str) -> bool {
    let by_mpi = ["mpi", "mpi:alloc_mem", "mpi:win_allocate", "mpi:win_allocate_shared"];
    kind == "system" || by_mpi.contains(&kind)
}

/// How the process was started, as `MPI_INFO_ENV` tells it. With no `arguments`, the real ones.
pub(crate) fn describe(arguments: &[String]) -> Hints {
    let real: Vec<_> = std::env::args_os().map(crate::text::from_os).collect();
    let arguments = if arguments.is_empty() { &real } else { arguments };
    let mut hints = Hints::default();
    if let [command, rest @ ..] = arguments {
        hints.set("command", command);
        if !rest.is_empty() {
            hints.set("argv", rest.join(" "));
        }
    }
    // The answer may not change with initialisation, so it comes from what the launcher set.
    hints.set("maxprocs", std::env::var("PMI_SIZE").as_deref().unwrap_or("1"));
    if let Ok(host) = processor_name() {
        hints.set("host", host);
    }
    hints.set("arch", std::env::consts::ARCH);
    if let Ok(folder) = std::env::current_dir() {
        hints.set("wdir", crate::text::from_os(folder));
    }
    hints.set(errhandler::INITIAL_KEY, errhandler::initial_choice());
    hints.set("mpi_memory_alloc_kinds", memory_kinds(None));
    hints
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Object;

    #[test]
    fn memory_is_aligned_as_asked_and_freed_once() {
        let info = Info::lookup(Info::new().unwrap().get()).unwrap();
        info.set("mpi_minimum_memory_alignment", "8192").unwrap();
        let base = alloc_mem(10, Some(info)).unwrap();
        assert_eq!(base.addr() % 8192, 0);
        // SAFETY: nothing uses it.
        let outcomes = unsafe { [free_mem(base), free_mem(base)] };
        assert_eq!(outcomes.map(|o| o.err().map(|e| e.class())), [None, Some(Class::Base)]);
        assert_eq!(alloc_mem(i64::MAX, None).unwrap_err().class(), Class::NoMem);
    }

    #[test]
    fn device_memory_is_never_claimed() {
        assert_eq!(
            memory_kinds(Some("cuda:device,system,mpi:alloc_mem")),
            "mpi,system,mpi:alloc_mem"
        );
    }
}
