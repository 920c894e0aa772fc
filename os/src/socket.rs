//! Unix stream sockets that leave no file behind and carry descriptors.

use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};

use nix::errno::Errno;
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, getsockopt, recvmsg, sendmsg, sockopt,
};

pub(crate) const NO_SIGNAL: MsgFlags = MsgFlags::from_bits_retain(libc::MSG_NOSIGNAL);

/// Listens, without blocking, on a name that disappears with the socket.
pub fn listen(name: &str) -> io::Result<UnixListener> {
    let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(name)?)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Whether anyone listens on `name`. It leaves no caller in that one's queue.
pub fn is_taken(name: &str) -> bool {
    listen(name).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
}

/// Connects to a name given to [`listen`].
pub fn connect(name: &str) -> io::Result<UnixStream> {
    let address = SocketAddr::from_abstract_name(name)?;
    loop {
        match UnixStream::connect_addr(&address) {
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
    let credentials = getsockopt(socket, sockopt::PeerCredentials)?;
    let same_user = credentials.uid() == nix::unistd::geteuid().as_raw();
    Ok(Peer { pid: credentials.pid(), same_user })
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

/// Takes the bytes that have arrived, and the descriptor among them if there is one. Never blocks;
/// zero bytes mean that the other end has closed.
pub fn receive(socket: &UnixStream, bytes: &mut [u8]) -> io::Result<(usize, Option<OwnedFd>)> {
    let mut control = nix::cmsg_space!(RawFd);
    let mut data = [IoSliceMut::new(bytes)];
    let flags = MsgFlags::MSG_DONTWAIT | MsgFlags::MSG_CMSG_CLOEXEC;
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
