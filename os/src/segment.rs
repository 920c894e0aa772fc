//! Nameless shared memory, passed between processes as a descriptor.

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicU32, Ordering};

use memmap2::{MmapOptions, MmapRaw};
use nix::errno::Errno;
use nix::fcntl::{OFlag, posix_fallocate};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::mman::{shm_open, shm_unlink};
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::stat::Mode;

/// A mapping of shared memory. It starts as zeros, and outlives the descriptor it was made from.
#[derive(Debug)]
pub struct Segment(MmapRaw);

impl Segment {
    /// Makes empty memory whose pages appear as they are touched.
    ///
    /// memfd comes first because a small `/dev/shm` would answer a touch with SIGBUS.
    pub fn sparse() -> io::Result<OwnedFd> {
        memfd().or_else(|_| posix_shm())
    }

    /// Makes `len` bytes whose pages all exist, so that a shortage is an error here and never a
    /// signal later.
    pub fn reserved(len: usize) -> io::Result<OwnedFd> {
        crate::memory::require(len)?;
        require_within_file_limit(len)?;
        let len = i64::try_from(len.max(1)).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let reserve = |memory: OwnedFd| loop {
            match posix_fallocate(&memory, 0, len) {
                Err(Errno::EINTR) => {}
                outcome => break outcome.map(|()| memory).map_err(io::Error::from),
            }
        };
        // Older kernels start again after any signal, so a profiler's timer could hold this up for ever.
        crate::thread::without_signals(|| {
            posix_shm().and_then(reserve).or_else(|_| memfd().and_then(reserve))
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
    Ok(memfd_create(c"oxmpi", MFdFlags::MFD_CLOEXEC)?)
}

fn posix_shm() -> io::Result<OwnedFd> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let flags = OFlag::O_RDWR | OFlag::O_CREAT | OFlag::O_EXCL | OFlag::O_CLOEXEC;
    loop {
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let name = format!("/oxmpi-{}-{serial}", std::process::id());
        match shm_open(name.as_str(), flags, Mode::S_IRUSR | Mode::S_IWUSR) {
            // Another pid namespace can share this `/dev/shm`.
            Err(Errno::EEXIST) => {}
            opened => {
                let memory = opened?;
                shm_unlink(name.as_str())?;
                return Ok(memory);
            }
        }
    }
}
