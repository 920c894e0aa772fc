//! The system calls on one file.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use nix::errno::Errno;

use crate::{Direction, Error, Mode, Result, lock};

/// Programs written for ROMIO name its driver before the path.
const DRIVER_PREFIXES: [&str; 4] = ["ufs:", "nfs:", "lustre:", "gpfs:"];

/// macOS refuses to move 2 GiB in one call.
const LONGEST_CALL: usize = 1 << 30;

/// An open file.
pub(crate) struct Storage {
    file: fs::File,
    /// Absolute, so that it outlasts a change of directory.
    path: PathBuf,
    /// The kernel's locks do not exclude the threads that share a descriptor.
    turn: Mutex<()>,
}

/// Holds a range of the file against other threads and processes.
pub(crate) struct RangeLock<'a> {
    storage: &'a Storage,
    range: Range<u64>,
    _turn: MutexGuard<'a, ()>,
}

/// `MPI_File_delete`.
pub fn delete(name: &Path) -> Result<()> {
    fs::remove_file(path_of(name)).map_err(|cause| Error::system("delete", name, cause))
}

fn path_of(name: &Path) -> &Path {
    let bytes = name.as_os_str().as_bytes();
    let rest = DRIVER_PREFIXES.iter().find_map(|prefix| bytes.strip_prefix(prefix.as_bytes()));
    rest.map_or(name, |rest| Path::new(OsStr::from_bytes(rest)))
}

fn uninterrupted<T>(mut call: impl FnMut() -> nix::Result<T>) -> nix::Result<T> {
    loop {
        match call() {
            Err(Errno::EINTR) => {}
            outcome => return outcome,
        }
    }
}

impl Storage {
    /// Opens the file close-on-exec. Only the `creator` heeds the flags that create it.
    pub fn open(name: &Path, mode: Mode, creator: bool, permissions: Option<u32>) -> Result<Self> {
        let failed = |cause| Error::system("open", name, cause);
        let create = creator && mode.has(Mode::CREATE);
        let file = OpenOptions::new()
            .read(mode.allows(Direction::Read))
            .write(mode.allows(Direction::Write))
            .create(create)
            .create_new(create && mode.has(Mode::EXCL))
            .mode(permissions.unwrap_or(0o666))
            .open(path_of(name))
            .map_err(failed)?;
        if file.metadata().map_err(failed)?.is_dir() {
            return Err(failed(Errno::EISDIR.into()));
        }
        let path = std::path::absolute(path_of(name)).map_err(failed)?;
        Ok(Self { file, path, turn: Mutex::new(()) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn checked<T>(
        &self,
        action: &str,
        outcome: std::result::Result<T, impl Into<std::io::Error>>,
    ) -> Result<T> {
        outcome.map_err(|cause| Error::system(action, &self.path, cause))
    }

    /// Reads until `len` bytes have come or the file ends, and returns how many came.
    ///
    /// # Safety
    /// `to` must be valid to write for `len` bytes, which need not be initialised.
    pub unsafe fn read_raw(&self, offset: u64, to: *mut u8, len: usize) -> Result<usize> {
        let mut done = 0;
        while done < len {
            let at = (offset + done as u64).cast_signed();
            // SAFETY: these are the rest of the bytes that the caller vouches for.
            let read = || unsafe {
                libc::pread(
                    self.file.as_raw_fd(),
                    to.add(done).cast(),
                    LONGEST_CALL.min(len - done),
                    at,
                )
            };
            match self.checked("read", uninterrupted(|| Errno::result(read())))? {
                0 => break,
                more => done += more.cast_unsigned(),
            }
        }
        Ok(done)
    }

    /// Writes all `len` bytes.
    ///
    /// # Safety
    /// `from` must be valid to read for `len` bytes, which need not be initialised.
    pub unsafe fn write_raw(&self, offset: u64, from: *const u8, len: usize) -> Result<()> {
        let mut done = 0;
        while done < len {
            let at = (offset + done as u64).cast_signed();
            // SAFETY: these are the rest of the bytes that the caller vouches for.
            let write = || unsafe {
                libc::pwrite(
                    self.file.as_raw_fd(),
                    from.add(done).cast(),
                    LONGEST_CALL.min(len - done),
                    at,
                )
            };
            let written = uninterrupted(|| match Errno::result(write()) {
                Ok(0) => Err(Errno::ENOSPC),
                outcome => outcome,
            });
            done += self.checked("write", written)?.cast_unsigned();
        }
        Ok(())
    }

    /// Fills `to` as far as the file goes, and returns how far that is.
    pub fn read(&self, offset: u64, to: &mut [u8]) -> Result<usize> {
        // SAFETY: the slice is borrowed for the call.
        unsafe { self.read_raw(offset, to.as_mut_ptr(), to.len()) }
    }

    pub fn write(&self, offset: u64, from: &[u8]) -> Result<()> {
        // SAFETY: the slice is borrowed for the call.
        unsafe { self.write_raw(offset, from.as_ptr(), from.len()) }
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.checked("find the size of", self.file.metadata())?.len())
    }

    pub fn resize(&self, size: u64) -> Result<()> {
        self.checked("resize", self.file.set_len(size))
    }

    /// macOS has no call for it. There zeros are appended, and the holes that the file has remain.
    pub fn preallocate(&self, size: u64) -> Result<()> {
        #[cfg(target_os = "linux")]
        if size > 0 && os::backend::is_linux() {
            let allocate = || nix::fcntl::posix_fallocate(&self.file, 0, size.cast_signed());
            return self.checked("allocate space for", uninterrupted(allocate));
        }
        let zeros = vec![0; 1 << 20];
        (self.size()?..size).step_by(zeros.len()).try_for_each(|at| {
            self.write(at, &zeros[..(size - at).min(zeros.len() as u64) as usize])
        })
    }

    pub fn sync(&self) -> Result<()> {
        match self.file.sync_all() {
            // A device such as /dev/null has nothing to flush.
            Err(cause) if cause.raw_os_error() == Some(libc::EINVAL) => Ok(()),
            outcome => self.checked("flush", outcome),
        }
    }

    /// Closes a copy of the descriptor. A network file system then sends what it has held back,
    /// and reports the failures that dropping the file would hide.
    pub fn flush(&self) -> Result<()> {
        match self.file.try_clone().map(nix::unistd::close) {
            Ok(Err(cause)) if cause != Errno::EINTR => self.checked("close", Err(cause)),
            Ok(_) => Ok(()),
            Err(_) => self.sync(),
        }
    }

    /// Waits for a lock on a range that is not empty. Readers in different processes share it.
    pub fn lock(&self, range: Range<u64>, direction: Direction) -> Result<RangeLock<'_>> {
        let turn = lock(&self.turn);
        let kind = if direction == Direction::Read { libc::F_RDLCK } else { libc::F_WRLCK };
        self.checked("lock", self.set_lock(&range, kind as libc::c_short))?;
        Ok(RangeLock { storage: self, range, _turn: turn })
    }

    /// The lock belongs to the open file description, so the program's own `close` cannot drop it.
    fn set_lock(&self, range: &Range<u64>, kind: libc::c_short) -> nix::Result<i32> {
        let request = libc::flock {
            l_type: kind,
            l_whence: libc::SEEK_SET as libc::c_short,
            l_start: range.start.cast_signed(),
            l_len: (range.end - range.start).cast_signed(),
            l_pid: 0,
        };
        // SAFETY: the command takes a pointer to a `flock`, which it only reads.
        let set = || unsafe {
            libc::fcntl(self.file.as_raw_fd(), libc::F_OFD_SETLKW, &raw const request)
        };
        uninterrupted(|| Errno::result(set()))
    }
}

impl Drop for RangeLock<'_> {
    fn drop(&mut self) {
        // Releasing a whole lock needs no resources, and closing the file releases it anyway.
        let _ = self.storage.set_lock(&self.range, libc::F_UNLCK as libc::c_short);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_driver_is_taken_off_a_name() {
        for (name, path) in [("ufs:/a/b", "/a/b"), ("lustre:x", "x"), ("12:30.dat", "12:30.dat")] {
            assert_eq!(path_of(Path::new(name)), Path::new(path));
        }
    }
}
