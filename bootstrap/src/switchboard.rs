//! A host's one TCP listener for a job.
//!
//! It lets in the holders of its key, hears which rank each wants, and hands the socket itself to
//! that rank. So ranks listen on no port and exchange no addresses, and no message passes here.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use os::poller::Poller;
use os::tcp::Reach;
use serde::{Deserialize, Serialize};

use crate::{Door, Key, Link, ProcessId};

const STOP: u64 = 0;
const LOCAL_DOOR: u64 = 1;
const TCP_DOOR: u64 = 2;

/// What a caller says once it is in.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Call {
    /// The link is this process's line.
    Listen(ProcessId),
    /// The link is for `to` to read, after an empty answer.
    Connect { from: u32, to: ProcessId },
}

/// Puts calls through, on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct Switchboard {
    addresses: Vec<SocketAddr>,
    stop: UnixStream,
}

impl Switchboard {
    /// Opens the switchboard of the `host`-th host of the job whose secret is `key`.
    pub fn open(key: Key, host: u32, reach: Reach) -> io::Result<Self> {
        let key = key.for_host(host);
        let (local_door, (tcp_door, addresses)) = (Door::open(key)?, Door::open_tcp(key, reach)?);
        let ((stop, stopped), poller) = (UnixStream::pair()?, Poller::new()?);
        poller.add(&stopped, STOP)?;
        poller.add(&local_door, LOCAL_DOOR)?;
        poller.add(&tcp_door, TCP_DOOR)?;
        let mut operator = Operator {
            poller,
            local_door,
            tcp_door,
            _stopped: stopped,
            links: HashMap::new(),
            last_token: TCP_DOOR,
            extensions: HashMap::new(),
        };
        os::thread::spawn_without_signals("oxmpi-switch", move || {
            // The lines close with it, which the ranks take for the end of the job.
            if let Err(error) = operator.run() {
                eprintln!("oxmpi: cannot take TCP connections any more: {error}");
            }
        })?;
        Ok(Self { addresses, stop })
    }

    /// Where it listens.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }
}

impl Drop for Switchboard {
    fn drop(&mut self) {
        // It fails only if the thread has gone already.
        let _ = self.stop.shutdown(Shutdown::Both);
    }
}

enum Extension {
    /// The process has yet to join, and these ranks' connections wait for it.
    Awaited(Vec<(u32, Link)>),
    /// The token of its line. If that has closed, so has the process.
    Joined(u64),
}

struct Operator {
    poller: Poller,
    local_door: Door,
    tcp_door: Door,
    _stopped: UnixStream,
    /// Lines, and callers that have yet to say what they want.
    links: HashMap<u64, Link>,
    last_token: u64,
    extensions: HashMap<ProcessId, Extension>,
}

impl Operator {
    fn run(&mut self) -> io::Result<()> {
        loop {
            let admitted = match self.poller.next(None)? {
                None | Some(STOP) => return Ok(()),
                Some(LOCAL_DOOR) => self.local_door.try_admit()?,
                Some(TCP_DOOR) => self.tcp_door.try_admit()?,
                Some(token) => self.hear(token).map(|()| None)?,
            };
            if let Some(link) = admitted {
                self.last_token += 1;
                self.poller.add(&link, self.last_token)?;
                self.links.insert(self.last_token, link);
            }
        }
    }

    fn hear(&mut self, token: u64) -> io::Result<()> {
        let link = self.links.get_mut(&token).expect("a link leaves the poller with the table");
        let Some(call) = link.try_receive().transpose() else { return Ok(()) };
        if let Ok(Call::Listen(process)) = call {
            if let Some(Extension::Awaited(waiting)) =
                self.extensions.insert(process, Extension::Joined(token))
            {
                for (from, link) in waiting {
                    self.put_through(from, process, link)?;
                }
            }
            return Ok(());
        }
        let link = self.links.remove(&token).expect("it was just seen");
        self.poller.remove(&link);
        match call {
            Ok(Call::Connect { from, to }) if link.send(&()).is_ok() => {
                self.put_through(from, to, link)
            }
            _ => Ok(()),
        }
    }

    /// A call for a process that has gone is hung up on.
    fn put_through(&mut self, from: u32, to: ProcessId, link: Link) -> io::Result<()> {
        let line = match self.extensions.entry(to).or_insert(Extension::Awaited(Vec::new())) {
            Extension::Awaited(waiting) => {
                waiting.push((from, link));
                return Ok(());
            }
            Extension::Joined(token) => self.links.get(token),
        };
        let is_gone = |kind| matches!(kind, ErrorKind::BrokenPipe | ErrorKind::ConnectionReset);
        match line.map(|line| line.send_with(&from, link.as_fd())) {
            Some(Err(error)) if !is_gone(error.kind()) => Err(error),
            _ => Ok(()),
        }
    }
}
