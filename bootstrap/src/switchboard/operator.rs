//! The thread that answers a switchboard's calls.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use os::poller::{Poller, wait_readable};
use os::tcp::Reach;

use super::{Call, Tenants};
use crate::{Door, Key, Link, ProcessId, names};

/// The tokens after this one are those of the doors, and then those of links.
const STOP: u64 = 0;
const MOST_DOORS: u64 = 3;
const HOLD_TIME: Duration = Duration::from_millis(10);

enum Extension {
    /// The process has yet to join, and these calls wait for it.
    Awaited(Vec<(Call, Link)>),
    /// The token of its line, and its name for libfabric. If the line has closed, so has the
    /// process.
    Joined(u64, Vec<u8>),
}

pub(super) struct Operator {
    key: Key,
    confined: bool,
    tenants: Arc<Tenants>,
    poller: Poller,
    doors: Vec<Door>,
    /// Where the doors after the first listen.
    addresses: HashMap<Reach, Vec<SocketAddr>>,
    _stopped: UnixStream,
    /// Lines, and callers that have yet to say what they want.
    links: HashMap<u64, Link>,
    last_token: u64,
    extensions: HashMap<ProcessId, Extension>,
    /// Calls for processes that are slow to answer, such as one in a debugger, and when to try
    /// again.
    on_hold: Vec<(Call, Link)>,
    retry_at: Option<Instant>,
}

impl Operator {
    pub(super) fn new(
        key: Key,
        confined: bool,
        tenants: Arc<Tenants>,
        stopped: UnixStream,
    ) -> io::Result<Self> {
        let poller = Poller::new()?;
        poller.add(&stopped, STOP)?;
        let mut operator = Self {
            key,
            confined,
            tenants,
            poller,
            doors: Vec::new(),
            addresses: HashMap::new(),
            _stopped: stopped,
            links: HashMap::new(),
            last_token: MOST_DOORS,
            extensions: HashMap::new(),
            on_hold: Vec::new(),
            retry_at: None,
        };
        operator.add_door(Door::open(key)?)?;
        Ok(operator)
    }

    fn add_door(&mut self, door: Door) -> io::Result<()> {
        self.poller.nest(door.events(), self.doors.len() as u64 + 1)?;
        self.doors.push(door);
        Ok(())
    }

    pub(super) fn run(&mut self) -> io::Result<()> {
        loop {
            if self.retry_at.take_if(|time| *time <= Instant::now()).is_some() {
                let calls = std::mem::take(&mut self.on_hold);
                calls.into_iter().try_for_each(|(call, link)| self.put_through(call, link))?;
            }
            match self.poller.next(self.retry_at)? {
                None => {}
                Some(STOP) => return Ok(()),
                Some(door @ ..=MOST_DOORS) => {
                    if let Some(link) = self.doors[door as usize - 1].try_admit()? {
                        self.last_token += 1;
                        self.poller.add(&link, self.last_token)?;
                        self.links.insert(self.last_token, link);
                    }
                }
                Some(token) => self.hear(token)?,
            }
        }
    }

    fn hear(&mut self, token: u64) -> io::Result<()> {
        let link = self.links.get_mut(&token).expect("a link leaves the poller with the table");
        let Some(call) = link.try_receive().transpose() else { return Ok(()) };
        if let Ok(Call::Listen(process, name)) = call {
            let before = self.extensions.insert(process, Extension::Joined(token, name));
            let Some(Extension::Awaited(waiting)) = before else { return Ok(()) };
            return waiting.into_iter().try_for_each(|(call, link)| self.put_through(call, link));
        }
        let link = self.links.remove(&token).expect("it was just seen");
        self.poller.remove(&link);
        // A caller that cannot be answered has gone, which is its own concern.
        let _ = match call {
            Ok(Call::Fetch(job)) => match self.tenants.lock().get(&job) {
                Some(tenant) => link.send_with(&true, tenant.segment.as_fd()),
                None => link.send(&false),
            },
            Ok(Call::Open { everywhere }) => {
                link.send(&self.listen(everywhere).map_err(|error| error.to_string()))
            }
            Ok(call @ Call::Connect { .. }) => match os::socket::send(link.socket(), &[0], None) {
                Ok(()) => return self.put_through(call, link),
                gone => gone,
            },
            Ok(Call::Locate(process)) => link.send(&match self.extensions.get(&process) {
                Some(Extension::Joined(token, name)) => {
                    self.links.contains_key(token).then_some(&name[..])
                }
                _ => Some(&[][..]),
            }),
            Ok(Call::Watch(job)) => {
                if let Some(tenant) = self.tenants.lock().get_mut(&job) {
                    tenant.watchers.retain(is_open);
                    tenant.watchers.push(link);
                }
                Ok(())
            }
            Ok(Call::LookUp(name)) => link.send(&names::look_up_promptly(&name)),
            Ok(Call::Listen(..)) | Err(_) => Ok(()),
        };
        Ok(())
    }

    fn listen(&mut self, everywhere: bool) -> io::Result<Vec<SocketAddr>> {
        let reach = if everywhere && !self.confined { Reach::Everywhere } else { Reach::Loopback };
        if !self.addresses.contains_key(&reach) {
            let (door, addresses) = Door::open_tcp(self.key, reach)?;
            self.add_door(door)?;
            self.addresses.insert(reach, addresses);
        }
        Ok(self.addresses[&reach].clone())
    }

    /// A connection for a process that has gone is hung up on.
    fn put_through(&mut self, call: Call, link: Link) -> io::Result<()> {
        let Call::Connect { from, to } = call else { return Ok(()) };
        let line = match self.extensions.entry(to).or_insert(Extension::Awaited(vec![])) {
            Extension::Awaited(waiting) => {
                waiting.push((call, link));
                return Ok(());
            }
            Extension::Joined(token, _) => self.links.get(token),
        };
        let is_gone = |kind| matches!(kind, ErrorKind::BrokenPipe | ErrorKind::ConnectionReset);
        match line.map(|line| line.try_send_with(&from, link.as_fd())) {
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {
                self.on_hold.push((call, link));
                self.retry_at.get_or_insert_with(|| Instant::now() + HOLD_TIME);
                Ok(())
            }
            Some(Err(error)) if !is_gone(error.kind()) => Err(error),
            _ => Ok(()),
        }
    }
}

/// For a link on which the other side says nothing.
fn is_open(link: &Link) -> bool {
    matches!(wait_readable([link.as_fd()], Some(Instant::now())), Ok(None))
}
