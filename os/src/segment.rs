//! Nameless shared memory, passed between processes as a descriptor.

use std::env::temp_dir;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::Path;

use memmap2::{MmapOptions, MmapRaw};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use nix::sys::statvfs::{fstatvfs, statvfs};

/// Where files are memory. Containers often have little of it, or none.
const MEMORY_FOLDER: &str = "/dev/shm";
/// The bytes that it must have free before sparse memory is put there.
const ROOMY: u128 = 1 << 30;

/// A mapping of shared memory. It starts as zeros, and outlives the descriptor it was made from.
#[derive(Debug)]
pub struct Segment(MmapRaw);

impl Segment {
    /// Makes empty memory whose pages appear as they are touched.
    ///
    /// memfd comes first because a small `/dev/shm` would answer a touch with SIGBUS.
    pub fn sparse() -> io::Result<OwnedFd> {
        memfd()
            .or_else(|error| {
                if is_roomy(MEMORY_FOLDER) { nameless_file(MEMORY_FOLDER) } else { Err(error) }
            })
            .or_else(|_| nameless_file(temp_dir()))
            .or_else(|_| nameless_file(MEMORY_FOLDER))
    }

    /// Makes `len` bytes whose pages all exist, so that a shortage is an error here and never a
    /// signal later.
    pub fn reserved(len: usize) -> io::Result<OwnedFd> {
        crate::memory::require(len)?;
        require_within_file_limit(len as u64)?;
        let len = i64::try_from(len.max(1)).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let reserve = |memory| reserve(memory, len);
        // Older kernels start again after any signal, so a profiler's timer could hold this up for
        // ever.
        crate::thread::without_signals(|| {
            let anywhere = || memfd().or_else(|_| nameless_file(temp_dir()));
            nameless_file(MEMORY_FOLDER).and_then(reserve).or_else(|_| anywhere().and_then(reserve))
        })
    }

    /// Maps the first `len` bytes of `memory`, growing it if it is shorter. The byte after them
    /// must not be in use.
    pub fn map(memory: BorrowedFd<'_>, len: usize) -> io::Result<Self> {
        grow(memory, len as u64)?;
        MmapOptions::new().len(len).map_raw(&memory).map(Self)
    }

    /// Maps `len` bytes at `offset` of sparse `memory`, which grows to `end` as in [`Self::map`].
    /// It fails unless they are as sure to be there as private ones.
    pub fn extension(
        memory: BorrowedFd<'_>,
        offset: u64,
        len: usize,
        end: u64,
    ) -> io::Result<Self> {
        // A memfd is in a file system of no set size, which cannot fill up.
        if fstatvfs(memory)?.blocks() != 0 || crate::memory::is_strictly_counted() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        require_free_addresses()?;
        crate::memory::require(len)?;
        grow(memory, end)?;
        MmapOptions::new().offset(offset).len(len).map_raw(&memory).map(Self)
    }

    /// Maps `len` bytes at `offset` that are another process's, and so stay out of core dumps.
    pub fn view(memory: BorrowedFd<'_>, offset: u64, len: usize) -> io::Result<Self> {
        require_free_addresses()?;
        let mapping = MmapOptions::new().offset(offset).len(len).map_raw(&memory)?;
        #[cfg(target_os = "linux")]
        mapping.advise(memmap2::Advice::DontDump)?;
        Ok(Self(mapping))
    }

    /// Unmaps an [extension](Self::extension), and gives its pages back.
    ///
    /// # Safety
    /// No process uses them any more.
    pub unsafe fn discard(self) {
        // SAFETY: the caller's. If it fails, the pages serve the next extension there.
        #[cfg(target_os = "linux")]
        let _ = unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::Remove) };
    }

    /// How many bytes are mapped.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The first byte, which is aligned to a page.
    pub fn base(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}

/// Makes `memory` at least `len` bytes long. Setting its length could undo a peer's growing it.
fn grow(memory: BorrowedFd<'_>, len: u64) -> io::Result<()> {
    let file = File::from(memory.try_clone_to_owned()?);
    if file.metadata()?.len() < len {
        require_within_file_limit(len + 1)?;
        file.write_all_at(&[0], len)?;
    }
    Ok(())
}

/// Mappings that can be done without must not use up a limit on addresses (`ulimit -v`).
fn require_free_addresses() -> io::Result<()> {
    let is_free = crate::backend::is_linux() && getrlimit(Resource::RLIMIT_AS)?.0 == RLIM_INFINITY;
    if is_free { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

/// To the kernel shared memory is a file, and it kills a process that grows one past its limit.
fn require_within_file_limit(len: u64) -> io::Result<()> {
    let (limit, _) = getrlimit(Resource::RLIMIT_FSIZE)?;
    if len > limit {
        let text = format!("{len} bytes are more than the file size limit (ulimit -f) of {limit}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, text));
    }
    Ok(())
}

fn memfd() -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        use nix::sys::memfd::{MFdFlags, memfd_create};
        return Ok(memfd_create(c"oxmpi", MFdFlags::MFD_CLOEXEC)?);
    }
    Err(io::ErrorKind::Unsupported.into())
}

fn nameless_file(folder: impl AsRef<Path>) -> io::Result<OwnedFd> {
    tempfile::tempfile_in(folder).map(OwnedFd::from)
}

fn is_roomy(folder: &str) -> bool {
    statvfs(folder)
        .is_ok_and(|it| u128::from(it.blocks_available()) * u128::from(it.fragment_size()) >= ROOMY)
}

/// Gives `memory` all the pages of its first `len` bytes.
fn reserve(memory: OwnedFd, len: i64) -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        loop {
            match nix::fcntl::posix_fallocate(&memory, 0, len) {
                Err(nix::Error::EINTR) => {}
                outcome => return Ok(outcome.map(|()| memory)?),
            }
        }
    }
    let mut file = File::from(memory);
    io::copy(&mut io::repeat(0).take(len.cast_unsigned()), &mut file).map(|_| file.into())
}
