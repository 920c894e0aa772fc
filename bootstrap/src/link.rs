//! Typed messages over a stream socket.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use os::poller::wait_readable;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The seconds after which a host that sends nothing, not even to a probe, counts as lost.
pub(crate) const SILENCE: u32 = 15;

/// A connection to a trusted process. Each message is a 32-bit length and that much postcard.
#[derive(Debug)]
pub struct Link {
    socket: UnixStream,
    unread: Vec<u8>,
    attached: Option<OwnedFd>,
}

impl Link {
    /// The socket underneath.
    pub fn socket(&self) -> &UnixStream {
        &self.socket
    }

    /// Has a link to another host fail within seconds if that host dies or is cut off.
    pub fn fail_on_silence(&self) -> io::Result<()> {
        os::tcp::fail_on_silence(self, SILENCE)
    }

    /// Gives up the socket, at a point where no message is on its way.
    pub fn into_descriptor(self) -> OwnedFd {
        self.socket.into()
    }

    /// Sends a message.
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        os::socket::send(&self.socket, &frame(message)?, None)
    }

    /// Sends a message and a descriptor, for [`Link::take_attached`].
    pub fn send_with(&self, message: &impl Serialize, fd: BorrowedFd<'_>) -> io::Result<()> {
        os::socket::send(&self.socket, &frame(message)?, Some(fd))
    }

    /// Like [`Link::send_with`] for a short message, but fails with `WouldBlock` if that would
    /// wait.
    pub(crate) fn try_send_with(
        &self,
        message: &impl Serialize,
        fd: BorrowedFd<'_>,
    ) -> io::Result<()> {
        os::socket::try_pass(&self.socket, &frame(message)?, fd)
    }

    /// Waits for the next message.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            if let Some(message) = self.try_receive()? {
                return Ok(message);
            }
            wait_readable([self.as_fd()], None)?;
        }
    }

    /// The next message, if all of it has arrived. A closed link is an error.
    pub fn try_receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let mut chunk = [0; 4096];
        loop {
            if let Some((length, rest)) = self.unread.split_first_chunk()
                && let Some(body) = rest.get(..u32::from_le_bytes(*length) as usize)
            {
                let message = postcard::from_bytes(body).map_err(io::Error::other);
                self.unread.drain(..length.len() + body.len());
                return message.map(Some);
            }
            match os::socket::receive(&self.socket, &mut chunk) {
                Ok((0, _)) => return Err(hung_up()),
                Ok((count, attached)) => {
                    self.unread.extend_from_slice(&chunk[..count]);
                    self.attached = attached.or(self.attached.take());
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }

    /// The messages that have arrived, and after them an error if the link has closed.
    pub fn arrivals<T: DeserializeOwned>(&mut self) -> impl Iterator<Item = io::Result<T>> {
        let mut has_failed = false;
        std::iter::from_fn(move || {
            let next = (!has_failed).then(|| self.try_receive().transpose())??;
            has_failed = next.is_err();
            Some(next)
        })
    }

    /// The descriptor that came with the last message.
    pub fn take_attached(&mut self) -> io::Result<OwnedFd> {
        self.attached.take().ok_or_else(|| io::Error::other("a descriptor was lost in transit"))
    }
}

pub(crate) fn hung_up() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the other side hung up")
}

fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    Ok([&length.to_le_bytes()[..], &body].concat())
}

impl<S: Into<OwnedFd>> From<S> for Link {
    fn from(socket: S) -> Self {
        Self { socket: socket.into().into(), unread: Vec::new(), attached: None }
    }
}

impl AsFd for Link {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
