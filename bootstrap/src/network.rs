//! Where the ranks of a job are, and how one calls another over TCP.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use os::poller::wait_readable;
use serde::{Deserialize, Serialize};

use crate::switchboard::Call;
use crate::{Key, Link, ProcessId, door};

/// How long an address has to let us in.
const PATIENCE: Duration = Duration::from_secs(20);

/// The map of a job that uses TCP.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// The job's secret, from which each switchboard's key follows.
    pub key: Key,
    /// The hosts that have ranks.
    pub hosts: Vec<Site>,
    /// For each rank, its place in `hosts`.
    pub host_of: Vec<u32>,
    /// Whether ranks of one host use TCP too.
    pub tcp_only: bool,
}

/// One host of a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// What the user calls it.
    pub name: String,
    /// Where its [`Switchboard`](crate::Switchboard) listens. Some may lead nowhere, or elsewhere.
    pub addresses: Vec<SocketAddr>,
}

impl Network {
    /// Whether messages between two ranks go over TCP.
    #[inline]
    pub fn separates(&self, one: u32, other: u32) -> bool {
        self.host_of[one as usize] != self.host_of[other as usize]
            || (self.tcp_only && one != other)
    }

    /// The name of the host of `rank`.
    pub fn host_name(&self, rank: u32) -> &str {
        &self.hosts[self.host_of[rank as usize] as usize].name
    }

    /// Has our host's switchboard put calls for `me` through from now on.
    pub fn listen(&self, me: ProcessId) -> io::Result<Line> {
        let link = door::call(&self.key.for_host(self.host_of[me.rank as usize]), None)?;
        link.send(&Call::Listen(me))?;
        Ok(Line(link))
    }

    /// Opens a connection for `me` to write to rank `to`, which need not have joined yet. Later
    /// calls to that host go to the address that answered.
    pub fn connect(&mut self, me: ProcessId, to: u32) -> io::Result<TcpStream> {
        let host = self.host_of[to as usize];
        let addresses = &mut self.hosts[host as usize].addresses;
        let (mut link, answered) = dial(self.key.for_host(host), addresses)?;
        *addresses = vec![answered];
        link.send(&Call::Connect { from: me.rank, to: ProcessId { rank: to, ..me } })?;
        // Until it has answered, the switchboard could read what is meant for the rank.
        wait_readable([link.as_fd()], Some(Instant::now() + PATIENCE))?
            .ok_or(ErrorKind::TimedOut)?;
        link.receive::<()>()?;
        Ok(link.into_descriptor().into())
    }
}

/// A rank's line to its switchboard. It is readable when a call has come.
#[derive(Debug)]
pub struct Line(Link);

impl Line {
    /// The next connection and the rank that writes to it, if one has come.
    pub fn try_answer(&mut self) -> io::Result<Option<(u32, TcpStream)>> {
        let Some(from) = self.0.try_receive()? else { return Ok(None) };
        Ok(Some((from, self.0.take_attached()?.into())))
    }
}

impl AsFd for Line {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Calls all `addresses` side by side, and keeps the first that proves to be the door of `key`.
/// If none does, the error says what happened at each.
pub fn dial(key: Key, addresses: &[SocketAddr]) -> io::Result<(Link, SocketAddr)> {
    let deadline = Instant::now() + PATIENCE;
    let (report, reports) = channel();
    for &address in addresses {
        let report = report.clone();
        // Nobody listens once another address has won.
        let attempt = move || drop(report.send((address, door::call_at(&key, address, deadline))));
        if addresses.len() == 1 {
            attempt();
        } else {
            os::thread::spawn_without_signals("oxmpi-dial", attempt)?;
        }
    }
    drop(report);
    let mut failures = Vec::new();
    for (address, outcome) in reports {
        match outcome {
            Ok(link) => return Ok((link, address)),
            Err(error) => failures.push(format!("{address}: {error}")),
        }
    }
    Err(io::Error::other(if failures.is_empty() {
        "it has no address".into()
    } else {
        failures.join("; ")
    }))
}
