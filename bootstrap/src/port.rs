//! Ports: where the leaders of two groups that share nothing else meet.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use os::tcp::Reach;
use serde::{Deserialize, Serialize};

use crate::{Door, Key, Link, Machine, dial, door};

const SCHEME: &str = "oxmpi:";
/// The longest name that fits in every ABI's `MPI_MAX_PORT_NAME`.
const LONGEST: usize = 255;

/// Finds a port and opens it. As text, it is what `MPI_Open_port` returns: `oxmpi:KEY`, and then
/// `/MACHINE/PORT/ADDRESS,ADDRESS/CHECK` if other hosts can call. Those would wait in vain at a
/// port whose name was damaged, since it answers only when it accepts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PortName {
    key: Key,
    /// All addresses have the same port, and there is at least one.
    outside: Option<(Machine, Vec<SocketAddr>)>,
}

impl fmt::Display for PortName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((Machine(machine), addresses)) = &self.outside else {
            return write!(out, "{SCHEME}{}", self.key);
        };
        let hosts: Vec<_> = addresses.iter().map(|address| address.ip().to_string()).collect();
        let (key, port) = (self.key, addresses[0].port());
        let text = format!("{SCHEME}{key}/{machine:x}/{port}/{}", hosts.join(","));
        write!(out, "{text}/{:04x}", Key::from_text(text.as_bytes()).fingerprint() as u16)
    }
}

impl FromStr for PortName {
    type Err = io::Error;

    /// Allows space around the name, which has often been through a file.
    fn from_str(text: &str) -> io::Result<Self> {
        let parse = || {
            let fields: Vec<_> = text.trim().strip_prefix(SCHEME)?.split('/').collect();
            let outside = match fields[1..] {
                [] => None,
                [machine, port, hosts, _check] => {
                    let port = port.parse().ok()?;
                    let address = |host: &str| Some((host.parse::<IpAddr>().ok()?, port).into());
                    let addresses = hosts.split(',').map(address).collect::<Option<_>>()?;
                    Some((Machine(u64::from_str_radix(machine, 16).ok()?), addresses))
                }
                _ => return None,
            };
            Some(Self { key: fields[0].parse().ok()?, outside })
                .filter(|it| it.to_string() == text.trim())
        };
        parse().ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, "malformed port name"))
    }
}

impl PortName {
    /// Waits up to `patience` to be accepted, gives `greeting`, and returns the answer to it.
    pub fn connect(&self, greeting: &[u8], patience: Option<Duration>) -> io::Result<Meeting> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        let link = match (door::call(&self.key, deadline), &self.outside) {
            (Err(error), Some((machine, addresses)))
                if error.kind() == ErrorKind::ConnectionRefused && *machine != Machine::this() =>
            {
                let (link, _) = dial(self.key, addresses, deadline)?;
                link.fail_on_silence().map(|()| link)
            }
            (outcome, _) => outcome,
        };
        Meeting::open(link?, true, greeting)
    }
}

/// An open port. Callers queue in the kernel until it accepts.
#[derive(Debug)]
pub struct Port {
    name: PortName,
    /// There are none once it is closed.
    doors: Mutex<Vec<Door>>,
    /// Shutting the first makes the second readable, which ends a wait.
    closing: (UnixStream, UnixStream),
}

impl Port {
    /// Opens a port under a new name. Other hosts can call if it is `public` and there is a
    /// network.
    pub fn open(public: bool) -> io::Result<Self> {
        let mut name = PortName { key: Key::random()?, outside: None };
        let mut doors = vec![Door::open(name.key)?];
        if let Some(Ok((door, mut addresses))) =
            public.then(|| Door::open_tcp(name.key, Reach::Everywhere))
        {
            while !addresses.is_empty() {
                name.outside = Some((Machine::this(), addresses.clone()));
                if name.to_string().len() <= LONGEST {
                    doors.push(door);
                    break;
                }
                addresses.pop();
            }
        }
        Ok(Self { name, doors: Mutex::new(doors), closing: UnixStream::pair()? })
    }

    /// Its name.
    pub fn name(&self) -> &PortName {
        &self.name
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
        let mut doors = os::lock(&self.doors);
        while let Some(link) = door::admit(&mut doors, stop)? {
            // It fails for a caller of this host, which needs none.
            let _ = link.fail_on_silence();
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
        os::lock(&self.doors).clear();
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
    /// `None` if that process cannot reach a port of ours.
    pub fn through(socket: &UnixStream, greeting: &[u8]) -> io::Result<Option<Self>> {
        const PATIENCE: Duration = Duration::from_secs(20);
        let peer = TcpStream::from(OwnedFd::from(socket.try_clone()?)).peer_addr();
        let port = Port::open(peer.is_ok_and(|peer| !peer.ip().to_canonical().is_loopback()))?;
        let ours = format!("{:LONGEST$}", port.name.to_string());
        os::socket::send(socket, ours.as_bytes(), None)?;
        let theirs: [u8; LONGEST] = door::read(socket, None)?;
        let name: PortName = String::from_utf8_lossy(&theirs).parse().map_err(|_| {
            io::Error::new(ErrorKind::InvalidData, "the other end is not in MPI_Comm_join")
        })?;
        if ours.as_bytes() < &theirs[..] {
            let meeting = name.connect(greeting, name.outside.as_ref().map(|_| PATIENCE)).ok();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_port_names() {
        let key = Key::from_text(b"sample");
        let addresses = ["10.0.0.1:80", "[fd00::b]:80"].map(|it| it.parse().unwrap()).into();
        let names = [None, Some((Machine(7), addresses))].map(|outside| PortName { key, outside });
        mutants::fuzz(&names.map(|name| name.to_string()), |bytes| {
            let text = String::from_utf8_lossy(bytes);
            text.parse::<PortName>().map(|name| assert_eq!(name.to_string(), text.trim())).is_ok()
        });
    }
}
