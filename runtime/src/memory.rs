//! Allocating memory for the program, and the kinds of memory that it may use.

use std::collections::BTreeSet;
use std::sync::Mutex;

use bootstrap::settings::{ALLOC_MEM, Sharing};

use crate::{Class, Error, Hints, Info, Instance, Result, Session, fail, lock};

/// The hint that lists the kinds of memory that are supported.
pub(crate) const KINDS: &str = "mpi_memory_alloc_kinds";
/// The hint by which a program promises to use only certain kinds.
pub(crate) const ASSERTED_KINDS: &str = "mpi_assert_memory_alloc_kinds";

/// A cache line, which also suits every vector instruction.
const DEFAULT_ALIGNMENT: usize = 64;

/// What every block of the heap is aligned to.
const SMALLEST_PAGE: usize = 4096;

/// The addresses that `alloc_mem` gave out, but for those in the heap.
static ALLOCATED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// `MPI_Alloc_mem`. It honours the hint `mpi_minimum_memory_alignment`.
pub fn alloc_mem(size: i64, info: Option<&Info>) -> Result<*mut u8> {
    let Ok(size) = usize::try_from(size) else {
        return fail!(Arg, "the size {size} is negative");
    };
    let alignment = minimum_alignment(&Hints::of(info))?.max(DEFAULT_ALIGNMENT);
    if alignment <= SMALLEST_PAGE
        && let Some(base) = allocate_in_heap(size)?
    {
        return Ok(base);
    }
    let mut base = std::ptr::null_mut();
    // SAFETY: `base` is writable, and the alignment is a power of two above a pointer's.
    if unsafe { libc::posix_memalign(&mut base, alignment, size.max(1)) } != 0 {
        return fail!(NoMem, "cannot allocate {size} bytes aligned to {alignment}");
    }
    lock(&ALLOCATED).insert(base.addr());
    Ok(base.cast())
}

/// Memory that the job's other ranks on this host can copy from and to, if there are any.
fn allocate_in_heap(size: usize) -> Result<Option<*mut u8>> {
    let Some(instance) = Instance::in_use().filter(|it| it.pml().has_neighbours()) else {
        return Ok(None);
    };
    let sharing = ALLOC_MEM.get().map_err(|cause| Error::new(Class::Other, cause))?;
    let is_shared = sharing.unwrap_or(Sharing::Shared) == Sharing::Shared;
    Ok(is_shared.then(|| instance.pml().heap().allocate(size)).flatten())
}

/// `MPI_Free_mem`.
///
/// # Safety
/// Nothing uses the memory any more.
pub unsafe fn free_mem(base: *mut u8) -> Result<()> {
    // SAFETY: the caller's.
    if Instance::started().is_some_and(|instance| unsafe { instance.pml().heap().free(base) }) {
        return Ok(());
    }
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
pub(crate) fn kinds(requested: Option<&str>) -> String {
    let mut kinds = vec!["mpi", "system"];
    for kind in requested.unwrap_or_default().split(',').map(str::trim) {
        if is_host_memory(kind) && !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds.join(",")
}

/// Gives `hints` the kinds that an object of `session`, or of the world model, supports.
pub(crate) fn report_kinds(hints: &mut Hints, session: Option<&Session>) {
    hints.set(KINDS, kinds(session.map(|session| session.memory_kinds.as_str())));
}

/// Whether the library can use every memory allocation kind in a list.
pub(crate) fn are_host_memory(kinds: &str) -> bool {
    kinds.split(',').map(str::trim).all(is_host_memory)
}

fn is_host_memory(kind: &str) -> bool {
    let by_mpi = ["mpi", "mpi:alloc_mem", "mpi:win_allocate", "mpi:win_allocate_shared"];
    kind == "system" || by_mpi.contains(&kind)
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
        assert_eq!(kinds(Some("cuda:device,system,mpi:alloc_mem")), "mpi,system,mpi:alloc_mem");
    }
}
