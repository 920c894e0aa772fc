//! The callers' side of a switchboard.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use os::tcp::Reach;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::{JobId, Key, Link, Machine, ProcessId, dial, door};

/// How long a switchboard has to let us in.
const PATIENCE: Duration = Duration::from_secs(20);

/// One host of a job, and all that is needed to call its [`Switchboard`](super::Switchboard).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// What the user calls it.
    pub name: String,
    /// Processes on the same one share memory.
    pub machine: Machine,
    /// Opens the switchboard.
    pub key: Key,
    /// Where that listens for TCP, if it does. Some may lead nowhere, or elsewhere.
    pub addresses: Vec<SocketAddr>,
}

impl Site {
    /// This host, with the switchboard of `key`.
    pub fn here(key: Key) -> Self {
        Self { name: os::host::name(), machine: Machine::this(), key, addresses: Vec::new() }
    }

    /// Calls from the same host.
    fn visit(&self, call: &Call) -> io::Result<Link> {
        let link = door::call(&self.key, None)?;
        link.send(call).map(|()| link)
    }

    /// Calls over TCP. Later calls go to the address that answered.
    fn ring(&mut self, call: &Call) -> io::Result<Link> {
        let (link, answered) = dial(self.key, &self.addresses, Some(Instant::now() + PATIENCE))?;
        self.addresses = vec![answered];
        link.send(call).map(|()| link)
    }

    /// Calls from a process on `machine`, for an answer that may be long in coming.
    fn ask(&mut self, machine: Machine, call: &Call) -> io::Result<Link> {
        if machine == self.machine {
            return self.visit(call);
        }
        let link = self.ring(call)?;
        link.fail_on_silence().map(|()| link)
    }

    /// From the same host, has the switchboard listen for TCP, and notes where.
    pub fn open(&mut self, reach: Reach) -> io::Result<()> {
        let mut link = self.visit(&Call::Open { everywhere: reach == Reach::Everywhere })?;
        self.addresses = link.receive::<Result<_, String>>()?.map_err(io::Error::other)?;
        Ok(())
    }

    /// From the same host, gets the shared memory of `job`.
    pub fn fetch(&self, job: JobId) -> io::Result<OwnedFd> {
        let mut link = self.visit(&Call::Fetch(job))?;
        if !link.receive::<bool>()? {
            return Err(io::Error::new(ErrorKind::NotFound, "the job has ended"));
        }
        link.take_attached()
    }

    /// From the same host, has calls for `me` put through from now on.
    pub fn listen(&self, me: ProcessId, fabric_name: Vec<u8>) -> io::Result<Line> {
        self.visit(&Call::Listen(me, fabric_name)).map(Line)
    }

    /// Opens a connection to `to`, which need not have joined yet.
    pub fn connect(&mut self, from: ProcessId, to: ProcessId) -> io::Result<TcpStream> {
        let link = self.ring(&Call::Connect { from, to })?;
        // Until it has answered, the switchboard could read what is meant for the rank.
        door::read::<1>(link.socket(), Some(Instant::now() + PATIENCE))?;
        Ok(link.into_descriptor().into())
    }

    /// The name of `process` for libfabric, which is empty if it has none yet. `None` if it has
    /// left.
    pub fn locate(&mut self, from: Machine, process: ProcessId) -> io::Result<Option<Vec<u8>>> {
        self.ask(from, &Call::Locate(process))?.receive()
    }

    /// Starts to watch `job`.
    pub fn watch(&mut self, from: Machine, job: JobId) -> io::Result<Watch> {
        self.ask(from, &Call::Watch(job)).map(Watch)
    }

    /// What has been published as `name` on that host.
    pub fn look_up(&mut self, from: Machine, name: &str) -> io::Result<Option<String>> {
        self.ask(from, &Call::LookUp(name.into()))?.receive()
    }
}

/// A process's line to its switchboard. It is readable when a call has come.
#[derive(Debug)]
pub struct Line(Link);

impl Line {
    /// The next connection and the process at its other end, if one has come.
    pub fn try_answer(&mut self) -> io::Result<Option<(ProcessId, TcpStream)>> {
        let Some(from) = self.0.try_receive()? else { return Ok(None) };
        Ok(Some((from, self.0.take_attached()?.into())))
    }

    /// Tells the switchboard that the process has left.
    pub fn hang_up(&self) {
        // It fails only if the switchboard has gone.
        let _ = self.0.socket().shutdown(std::net::Shutdown::Both);
    }
}

impl AsFd for Line {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// An eye on another job.
#[derive(Debug)]
pub struct Watch(Link);

impl Watch {
    /// Waits for the job to end, or its host to be lost. Returns whether it ended well.
    pub fn wait(mut self) -> bool {
        self.0.receive::<()>().is_ok()
    }
}
