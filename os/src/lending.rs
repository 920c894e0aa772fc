//! Writing to a socket without a copy.
//!
//! A pipe takes references to the caller's pages, and passes them on to the socket. So the bytes
//! must stay as they are until the other end has read them, which only that end can tell.

use std::io::{self, IoSlice};
use std::net::TcpStream;
use std::os::fd::OwnedFd;

/// The way from this process's memory to one socket at a time.
pub struct Conduit {
    reader: OwnedFd,
    writer: OwnedFd,
    /// The bytes in the pipe, for which the socket has had no room.
    held: usize,
}

impl Conduit {
    /// There is none if the system lacks the calls, or the user's pipes have used up their pages.
    pub fn open() -> Option<Self> {
        let (reader, writer) = crate::backend::is_linux().then(system::pipe)??;
        Some(Self { reader, writer, held: 0 })
    }

    /// Lends `socket` what there is room for of `bytes`. Never raises SIGPIPE. Until all of them
    /// have gone, the next call must be for the rest.
    pub fn write(&mut self, socket: &TcpStream, bytes: &[u8]) -> io::Result<usize> {
        if self.held == 0 {
            match system::fill(&self.writer, bytes) {
                Ok(count) => self.held = count,
                // A container may forbid the call, and a device's memory has no pages to lend.
                Err(_) => return crate::tcp::write(socket, &[IoSlice::new(bytes)]),
            }
        }
        let written = system::drain(&self.reader, socket, self.held)?;
        self.held -= written;
        Ok(written)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use nix::fcntl::{FcntlArg, OFlag, SpliceFFlags, fcntl, splice, vmsplice};
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};

    use super::*;

    /// Over loopback, a quarter of this was 1.4 times as slow and four times this no faster. A
    /// user's pipes have 64 MiB between them.
    const CAPACITY: i32 = 256 << 10;

    pub fn pipe() -> Option<(OwnedFd, OwnedFd)> {
        let (reader, writer) = nix::unistd::pipe2(OFlag::O_CLOEXEC).ok()?;
        fcntl(&writer, FcntlArg::F_SETPIPE_SZ(CAPACITY)).ok()?;
        Some((reader, writer))
    }

    pub fn fill(pipe: &OwnedFd, bytes: &[u8]) -> io::Result<usize> {
        Ok(vmsplice(pipe, &[IoSlice::new(bytes)], SpliceFFlags::SPLICE_F_NONBLOCK)?)
    }

    /// `splice` has no flag against SIGPIPE, so the signal is held back and taken.
    pub fn drain(pipe: &OwnedFd, socket: &TcpStream, len: usize) -> io::Result<usize> {
        let signal = SigSet::from(Signal::SIGPIPE);
        let mask = signal.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let is_the_programs = mask.contains(Signal::SIGPIPE) && is_pending();
        let outcome = loop {
            // Unlike `send`, it heeds a signal even though it would not block.
            match splice(pipe, None, socket, None, len, SpliceFFlags::SPLICE_F_NONBLOCK) {
                Err(nix::Error::EINTR) => {}
                outcome => break outcome,
            }
        };
        // It may also be raised after some of the bytes have gone.
        if outcome != Ok(len) && outcome != Err(nix::Error::EAGAIN) && !is_the_programs {
            let at_once = libc::timespec { tv_sec: 0, tv_nsec: 0 };
            // SAFETY: both pointers are to live values, and no details are asked for.
            unsafe { libc::sigtimedwait(signal.as_ref(), std::ptr::null_mut(), &at_once) };
        }
        mask.thread_set_mask()?;
        Ok(outcome?)
    }

    pub(super) fn is_pending() -> bool {
        let mut pending = *SigSet::empty().as_ref();
        // SAFETY: the set is initialised, and ours to write.
        unsafe {
            libc::sigpending(&raw mut pending);
            libc::sigismember(&pending, libc::SIGPIPE) == 1
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::*;

    pub fn pipe() -> Option<(OwnedFd, OwnedFd)> {
        None
    }

    pub fn fill(_: &OwnedFd, _: &[u8]) -> io::Result<usize> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn drain(_: &OwnedFd, _: &TcpStream, _: usize) -> io::Result<usize> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{ErrorKind, Read};
    use std::net::{Shutdown, TcpListener};
    use std::os::unix::thread::JoinHandleExt;

    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};

    use super::*;

    fn connection() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        near.set_nonblocking(true).unwrap();
        near.set_nodelay(true).unwrap();
        (near, listener.accept().unwrap().0)
    }

    #[test]
    fn bytes_arrive_in_order_through_a_socket_that_fills() {
        let Some(mut conduit) = Conduit::open() else { return };
        let (near, mut far) = connection();
        let bytes = Vec::from_iter((0..20_000_003).map(|at| (at % 251) as u8));
        let (mut sent, mut received, mut refusals) = (1, vec![0], 0);
        while received.len() < bytes.len() {
            match (sent < bytes.len()).then(|| conduit.write(&near, &bytes[sent..])) {
                Some(Ok(count)) => sent += count,
                outcome => {
                    if let Some(Err(error)) = outcome {
                        assert_eq!(error.kind(), ErrorKind::WouldBlock);
                        refusals += 1;
                    }
                    let unread = (sent - received.len()) as u64;
                    (&mut far).take(unread).read_to_end(&mut received).unwrap();
                }
            }
        }
        assert!(received == bytes && refusals > 0);
    }

    #[test]
    fn the_programs_signals_interrupt_no_write() {
        extern "C" fn ignore(_: libc::c_int) {}
        let Some(mut conduit) = Conduit::open() else { return };
        let (near, mut far) = connection();
        let action = SigAction::new(SigHandler::Handler(ignore), SaFlags::empty(), SigSet::empty());
        // SAFETY: the handler does nothing.
        unsafe { sigaction(Signal::SIGUSR2, &action) }.unwrap();
        let writer = std::thread::spawn(move || {
            for _ in 0..20_000 {
                assert_eq!(conduit.write(&near, &[7]).unwrap(), 1);
                far.read_exact(&mut [0]).unwrap();
            }
        });
        while !writer.is_finished() {
            // SAFETY: the thread has not been joined.
            unsafe { libc::pthread_kill(writer.as_pthread_t() as _, libc::SIGUSR2) };
            std::thread::sleep(std::time::Duration::from_micros(10));
        }
        writer.join().unwrap();
    }

    #[test]
    fn a_closed_socket_raises_no_signal_and_takes_none_of_the_programs() {
        let Some(mut conduit) = Conduit::open() else { return };
        let (near, _far) = connection();
        near.shutdown(Shutdown::Write).unwrap();
        // Rust ignores the signal, but one that is blocked stays pending even so.
        SigSet::from(Signal::SIGPIPE).thread_block().unwrap();
        for is_raised in [false, true] {
            if is_raised {
                raise(Signal::SIGPIPE).unwrap();
            }
            assert_eq!(conduit.write(&near, &[7]).unwrap_err().kind(), ErrorKind::BrokenPipe);
            assert_eq!(system::is_pending(), is_raised);
        }
    }
}
