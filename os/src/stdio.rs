//! The program's standard streams.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, AsRawFd};

use nix::sys::stat::fstat;

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
    #[cfg(target_os = "linux")]
    fn __fbufsize(stream: *mut libc::FILE) -> usize;
}

/// The size of the buffer of `stdout`, or 0 if it has none yet or the C library does not tell.
fn buffer_size() -> usize {
    cfg_select! {
        // SAFETY: the C library keeps `stdout` valid, even once it is closed.
        target_os = "linux" => unsafe { __fbufsize(stdout) },
        _ => 0,
    }
}

/// Puts `/dev/null` in the place of each standard stream that is closed. Otherwise our shared
/// memory or a socket would get its number, and what the program prints would land there.
pub fn fill_closed_streams() {
    while let Ok(null) = File::open("/dev/null")
        && null.as_raw_fd() <= libc::STDERR_FILENO
    {
        std::mem::forget(null);
    }
}

/// Has C write each line of standard output at once, if that is a pipe. Otherwise a rank's lines
/// would show late, and be lost when it crashes or is killed. A program that has turned buffering
/// off, or given a buffer of another size, keeps its choice.
pub fn write_lines_at_once() {
    let Ok(file) = fstat(std::io::stdout().as_fd()) else { return };
    let usual = file.st_blksize as usize;
    // With large pages, glibc keeps to its own size.
    let is_default = [0, usual, usual.min(libc::BUFSIZ as usize)].contains(&buffer_size());
    if is_default && file.st_mode & libc::S_IFMT == libc::S_IFIFO {
        // Without a new buffer, a stream that is in use would go on filling its old one.
        let buffer = vec![0; usual].leak();
        // SAFETY: the buffer is the stream's alone, for ever. `setvbuf` flushes the old one.
        unsafe { libc::setvbuf(stdout, buffer.as_mut_ptr(), libc::_IOLBF, usual) };
    }
}

/// Prints a line of ours to standard error in one write, so that no other process's cuts into it.
pub fn complain(text: impl Display) {
    // With standard error gone, the exit status is all that we can give.
    let _ = std::io::stderr().write_all(format!("oxmpi: {text}\n").as_bytes());
}
