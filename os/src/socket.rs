//! Unix stream sockets that leave no file behind and carry descriptors.

use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};

use nix::errno::Errno;
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, getsockopt, recvmsg, sendmsg, sockopt,
};

pub(crate) const NO_SIGNAL: MsgFlags = MsgFlags::from_bits_retain(libc::MSG_NOSIGNAL);

/// Only Linux has sockets that are not files.
fn address(name: &str) -> io::Result<SocketAddr> {
    cfg_select! {
        target_os = "linux" => <SocketAddr as std::os::linux::net::SocketAddrExt>::from_abstract_name(name),
        _ => SocketAddr::from_pathname(std::env::temp_dir().join(name)),
    }
}

/// Listens, without blocking, on a name that is free again once the socket has closed.
pub fn listen(name: &str) -> io::Result<UnixListener> {
    let address = address(name)?;
    if let Some(file) = address.as_pathname().filter(|_| connect(name).is_err()) {
        // It is that of a process that has ended, if there is one.
        let _ = std::fs::remove_file(file);
    }
    let listener = UnixListener::bind_addr(&address)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Whether anyone listens on `name`. It leaves no caller in that one's queue.
pub fn is_taken(name: &str) -> bool {
    listen(name).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
}

/// Connects to a name given to [`listen`].
pub fn connect(name: &str) -> io::Result<UnixStream> {
    let address = address(name)?;
    loop {
        match UnixStream::connect_addr(&address) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(io::ErrorKind::ConnectionRefused.into());
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// The process at the other end of a socket.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    /// Its process id, or 0 if our pid namespace cannot see it.
    pub pid: i32,
    /// Whether it runs as the same user as this process.
    pub same_user: bool,
}

/// Asks the kernel who is at the other end.
pub fn peer(socket: &UnixStream) -> io::Result<Peer> {
    let (pid, user) = cfg_select! {
        target_os = "linux" => getsockopt(socket, sockopt::PeerCredentials).map(|it| (it.pid(), it.uid()))?,
        _ => (getsockopt(socket, sockopt::LocalPeerPid)?, nix::unistd::getpeereid(socket)?.0.as_raw()),
    };
    Ok(Peer { pid, same_user: user == nix::unistd::geteuid().as_raw() })
}

/// Sends all of `bytes`, and `attached` with the first of them. Never raises SIGPIPE.
pub fn send(
    socket: &UnixStream,
    mut bytes: &[u8],
    attached: Option<BorrowedFd<'_>>,
) -> io::Result<()> {
    let mut attached = attached.map(|fd| [fd.as_raw_fd()]);
    while !bytes.is_empty() {
        let rights = attached.as_ref().map(|fds| ControlMessage::ScmRights(fds));
        let data = [IoSlice::new(bytes)];
        match sendmsg::<()>(socket.as_raw_fd(), &data, rights.as_slice(), NO_SIGNAL, None) {
            Err(Errno::EINTR) => {}
            Err(Errno::EAGAIN) => crate::poller::wait_writable(socket.as_fd())?,
            sent => (bytes, attached) = (&bytes[sent?..], None),
        }
    }
    Ok(())
}

/// Sends a descriptor with a few bytes, which the kernel takes whole or not at all. Fails with
/// `WouldBlock` while too much, or too many descriptors, wait to be read.
pub fn try_pass(socket: &UnixStream, bytes: &[u8], fd: BorrowedFd<'_>) -> io::Result<()> {
    let (fds, flags) = ([fd.as_raw_fd()], NO_SIGNAL | MsgFlags::MSG_DONTWAIT);
    let rights = [ControlMessage::ScmRights(&fds)];
    match sendmsg::<()>(socket.as_raw_fd(), &[IoSlice::new(bytes)], &rights, flags, None) {
        Err(Errno::ETOOMANYREFS) => Err(io::ErrorKind::WouldBlock.into()),
        outcome => Ok(outcome.map(drop)?),
    }
}

/// Takes the bytes that have arrived, and the descriptor among them if there is one. Never blocks;
/// zero bytes mean that the other end has closed.
pub fn receive(socket: &UnixStream, bytes: &mut [u8]) -> io::Result<(usize, Option<OwnedFd>)> {
    let mut control = nix::cmsg_space!(RawFd);
    let mut data = [IoSliceMut::new(bytes)];
    let flags = cfg_select! {
        target_os = "linux" => MsgFlags::MSG_DONTWAIT | MsgFlags::MSG_CMSG_CLOEXEC,
        _ => MsgFlags::MSG_DONTWAIT,
    };
    let message = recvmsg::<()>(socket.as_raw_fd(), &mut data, Some(&mut control), flags)?;
    let mut attached = None;
    // The kernel cuts the control data short when it has no room for the descriptor.
    for part in message.cmsgs().map_err(|_| Errno::EMFILE)? {
        if let ControlMessageOwned::ScmRights(fds) = part {
            for fd in fds {
                // SAFETY: the kernel has just opened `fd` for us, and nothing else knows it.
                attached = Some(unsafe { OwnedFd::from_raw_fd(fd) });
            }
        }
    }
    #[cfg(not(target_os = "linux"))]
    attached.iter().try_for_each(|fd| socket2::SockRef::from(fd).set_cloexec(true))?;
    Ok((message.bytes, attached))
}

/// Takes the bytes that have arrived from a peer that is not trusted with descriptors. Never
/// blocks; zero bytes mean that the other end has closed.
pub fn receive_plain(socket: &UnixStream, bytes: &mut [u8]) -> io::Result<usize> {
    Ok(nix::sys::socket::recv(socket.as_raw_fd(), bytes, MsgFlags::MSG_DONTWAIT)?)
}

/// Refuses new callers and hangs up on those in the queue, whoever else holds `listener`.
pub fn stop_listening(listener: &UnixListener) {
    // It cannot fail on a listening Unix socket.
    let _ = nix::sys::socket::shutdown(listener.as_raw_fd(), nix::sys::socket::Shutdown::Both);
    while listener.accept().is_ok() {}
}

/// A copy of the socket `fd` that a launcher left open for this process, which no program that it
/// runs then inherits.
pub fn adopt(fd: RawFd) -> io::Result<UnixStream> {
    let socket = duplicate(fd)?;
    // SAFETY: the call touches no memory.
    Errno::result(unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) })?;
    socket.set_nonblocking(false).map(|()| socket)
}

/// A copy of the application's descriptor `fd`, which may be any number. It need not be a Unix
/// socket: [`send`] and [`receive_plain`] work on any that is connected.
pub fn duplicate(fd: RawFd) -> io::Result<UnixStream> {
    // SAFETY: the call touches no memory, and refuses a number that is not open.
    let copy = Errno::result(unsafe { libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, 0) })?;
    // SAFETY: the kernel has just opened `copy` for us.
    let socket = unsafe { UnixStream::from_raw_fd(copy) };
    getsockopt(&socket, sockopt::SockType)?;
    Ok(socket)
}
