//! Handing a descriptor to any process of this host that holds a ticket for it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use serde::{Deserialize, Serialize};

use crate::service::Service;
use crate::{Key, door};

/// Entitles its holder to a shared descriptor. Plain data, to be sent in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket(Key);

impl Ticket {
    /// The size of a ticket as bytes.
    pub const BYTES: usize = size_of::<Key>();

    /// The ticket as bytes.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        self.0.0
    }

    /// The inverse of [`Ticket::to_bytes`].
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(Key(bytes))
    }
}

/// A descriptor on offer. A thread serves it, so the owner may block or compute meanwhile.
/// Dropping the offer withdraws it.
#[derive(Debug)]
pub struct Offer {
    ticket: Ticket,
    _service: Service,
}

impl Offer {
    /// What others need for [`fetch`].
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }
}

/// Offers a copy of `fd`.
pub fn share(fd: impl AsFd) -> io::Result<Offer> {
    let (fd, key) = (fd.as_fd().try_clone_to_owned()?, Key::random()?);
    let service = Service::start(key, move |link| link.send_with(&(), fd.as_fd()))?;
    Ok(Offer { ticket: Ticket(key), _service: service })
}

/// Gets the descriptor that `ticket` stands for. Fails at once if the offer has been withdrawn.
pub fn fetch(ticket: &Ticket) -> io::Result<OwnedFd> {
    let mut link = door::call(&ticket.0, None)?;
    link.receive::<()>()?;
    link.take_attached()
}
