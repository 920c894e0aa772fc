//! Nameless shared memory, passed between processes as a descriptor.

use std::env::temp_dir;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;

use memmap2::{MmapOptions, MmapRaw};
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::statvfs::statvfs;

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
        require_within_file_limit(len)?;
        let len = i64::try_from(len.max(1)).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let reserve = |memory| reserve(memory, len);
        // Older kernels start again after any signal, so a profiler's timer could hold this up for
        // ever.
        crate::thread::without_signals(|| {
            let anywhere = || memfd().or_else(|_| nameless_file(temp_dir()));
            nameless_file(MEMORY_FOLDER).and_then(reserve).or_else(|_| anywhere().and_then(reserve))
        })
    }

    /// Maps the first `len` bytes of `memory`, growing it if it is shorter. Processes that race to
    /// do so must agree on `len`.
    pub fn map(memory: BorrowedFd<'_>, len: usize) -> io::Result<Self> {
        let file = File::from(memory.try_clone_to_owned()?);
        if file.metadata()?.len() < len as u64 {
            require_within_file_limit(len)?;
            file.set_len(len as u64)?;
        }
        MmapOptions::new().len(len).map_raw(&file).map(Self)
    }

    /// The first byte, which is aligned to a page.
    pub fn base(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}

/// To the kernel shared memory is a file, and it kills a process that grows one past its limit.
fn require_within_file_limit(len: usize) -> io::Result<()> {
    let (limit, _) = getrlimit(Resource::RLIMIT_FSIZE)?;
    if len as u64 > limit {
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
