//! Ports: where the leaders of two groups that share nothing else meet.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Door, Key, Link, door};

const SCHEME: &str = "oxmpi:";

/// Finds a port and opens it. As text, it is what `MPI_Open_port` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PortName(Key);

impl fmt::Display for PortName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{SCHEME}{}", self.0)
    }
}

impl FromStr for PortName {
    type Err = io::Error;

    /// Allows space around the name, which has often been through a file.
    fn from_str(text: &str) -> io::Result<Self> {
        text.trim().strip_prefix(SCHEME).unwrap_or_default().parse().map(Self)
    }
}

impl PortName {
    /// Waits up to `patience` to be accepted, gives `greeting`, and returns the answer to it.
    pub fn connect(&self, greeting: &[u8], patience: Option<Duration>) -> io::Result<Meeting> {
        let link = door::call(&self.0, patience.map(|patience| Instant::now() + patience))?;
        Meeting::open(link, true, greeting)
    }
}

/// An open port. Callers queue in the kernel until it accepts.
#[derive(Debug)]
pub struct Port {
    name: PortName,
    /// `None` once closed.
    door: Mutex<Option<Door>>,
    /// Shutting the first makes the second readable, which ends a wait.
    closing: (UnixStream, UnixStream),
}

impl Port {
    /// Opens a port under a new name.
    pub fn open() -> io::Result<Self> {
        let door = Door::open(Key::random()?)?;
        let name = PortName(door.key());
        Ok(Self { name, door: Mutex::new(Some(door)), closing: UnixStream::pair()? })
    }

    /// Its name.
    pub fn name(&self) -> PortName {
        self.name
    }

    /// Waits for a caller and trades greetings with it. `None` if the port is closed meanwhile.
    pub fn accept(&self, greeting: &[u8]) -> io::Result<Option<Meeting>> {
        self.accept_until(self.closing.1.as_fd(), greeting)
    }

    pub(crate) fn accept_until(
        &self,
        stop: BorrowedFd<'_>,
        greeting: &[u8],
    ) -> io::Result<Option<Meeting>> {
        let mut door = self.door.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(door) = door.as_mut() else { return Ok(None) };
        while let Some(link) = door.admit(stop, None)? {
            // A caller that gave up just as it was let in is not this side's failure.
            if let Ok(meeting) = Meeting::open(link, false, greeting) {
                return Ok(Some(meeting));
            }
        }
        Ok(None)
    }

    /// Refuses all callers, and ends another thread's wait for one.
    pub fn close(&self) -> io::Result<()> {
        self.closing.0.shutdown(Shutdown::Both)?;
        *self.door.lock().unwrap_or_else(PoisonError::into_inner) = None;
        Ok(())
    }
}

/// Two leaders who have met, and take turns to speak.
#[derive(Debug)]
pub struct Meeting {
    link: Link,
    speaks_first: bool,
    /// What the other said last.
    pub heard: Vec<u8>,
}

impl Meeting {
    fn open(link: Link, speaks_first: bool, greeting: &[u8]) -> io::Result<Self> {
        Self { link, speaks_first, heard: Vec::new() }.trade(greeting)
    }

    /// Says `own` and hears the other.
    pub fn trade(mut self, own: &[u8]) -> io::Result<Self> {
        if self.speaks_first {
            self.link.send(&own)?;
        }
        self.heard = self.link.receive()?;
        if !self.speaks_first {
            self.link.send(&own)?;
        }
        Ok(self)
    }

    /// Meets the process at the other end of the application's `socket`, and leaves no byte on it.
    /// `None` if that process cannot reach a port of ours, as on another host.
    pub fn through(socket: &UnixStream, greeting: &[u8]) -> io::Result<Option<Self>> {
        const NAME_BYTES: usize = SCHEME.len() + 2 * size_of::<Key>();
        let port = Port::open()?;
        let ours = port.name.to_string();
        os::socket::send(socket, ours.as_bytes(), None)?;
        let theirs: [u8; NAME_BYTES] = door::read(socket, None)?;
        let name: PortName = String::from_utf8_lossy(&theirs).parse().map_err(|_| {
            io::Error::new(ErrorKind::InvalidData, "the other end is not in MPI_Comm_join")
        })?;
        if ours.as_bytes() < &theirs[..] {
            let meeting = name.connect(greeting, None).ok();
            os::socket::send(socket, &[0], None)?;
            Ok(meeting)
        } else {
            // The caller sends a byte once it has got through or failed to.
            let meeting = port.accept_until(socket.as_fd(), greeting)?;
            door::read::<1>(socket, None)?;
            Ok(meeting)
        }
    }
}
