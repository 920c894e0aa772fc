//! Reading another process's memory, in one copy by the kernel.

use std::io;

/// Copies `len` bytes from `address` in the process `pid`. Ptrace rules or a sandbox may forbid it.
///
/// # Safety
/// `to` is valid to write `len` bytes.
pub unsafe fn read(pid: u32, address: usize, to: *mut u8, len: usize) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        // SAFETY: the caller's.
        return unsafe { read_by_kernel(pid, address, to, len) };
    }
    let _ = (pid, address, to, len);
    Err(io::ErrorKind::Unsupported.into())
}

/// # Safety
/// `to` is valid to write `len` bytes.
#[cfg(target_os = "linux")]
unsafe fn read_by_kernel(pid: u32, address: usize, to: *mut u8, len: usize) -> io::Result<()> {
    let mut done = 0;
    while done < len {
        let span =
            |start: usize| libc::iovec { iov_base: (start + done) as _, iov_len: len - done };
        let (local, remote) = (span(to.expose_provenance()), span(address));
        // SAFETY: the caller vouches for the local span, and the kernel checks the remote one.
        match unsafe { libc::process_vm_readv(pid.cast_signed(), &local, 1, &remote, 1, 0) } {
            ..0 => return Err(io::Error::last_os_error()),
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            copied => done += copied.cast_unsigned(),
        }
    }
    Ok(())
}
