//! How ranks with no launcher of ours end together when one fails.
//!
//! Each rank has a link to the first rank of its host, and each of those to rank 0. A thread in
//! each process waits on its links. When one closes before its other end has finalized, or brings
//! word of an abort, the thread passes that on and ends its own process. No rank goes on before all
//! links stand, so such word reaches every rank.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fmt, io};

use os::poller::Poller;
use os::tcp::Reach;
use serde::{Deserialize, Serialize};

use super::Exchange;
use super::claim::Claim;
use crate::network::Network;
use crate::{Door, Key, Link, dial, door};

/// How long the ranks have to link up, once all have said where they are.
const PATIENCE: Duration = Duration::from_secs(25);
/// How often a rank that others have yet to link up to asks whether they are alive.
const ROLL_CALL: Duration = Duration::from_millis(100);
/// Tokens below this one are doors'.
const FIRST_LINK: u64 = 2;

/// What goes over a link, in either direction.
#[derive(Serialize, Deserialize)]
enum Word {
    /// Who is at this end, as in `rank 3 on node7`.
    Name(String),
    /// The sender, and all that link up through it, have joined.
    Joined,
    /// All ranks have joined.
    Complete,
    Finalized(bool),
    /// The job is over, and ends with this status.
    End(u8),
}

/// A rank's place in the tree.
pub(super) struct Terms {
    pub secret: Key,
    pub rank: u32,
    pub host: u32,
    pub hosts: usize,
    /// How many ranks its host has.
    pub neighbours: usize,
}

/// A rank's doors and its link upwards, before the thread starts.
pub(super) struct Post {
    terms: Terms,
    doors: Vec<Door>,
    /// Where rank 0's door for other hosts listens.
    pub addresses: Vec<SocketAddr>,
    name: String,
    above: Option<Link>,
}

impl Post {
    pub(super) fn open(terms: Terms, is_leader: bool) -> io::Result<Self> {
        let (mut doors, mut addresses) = (Vec::new(), Vec::new());
        if is_leader {
            doors.push(Door::open(terms.secret.derive("pact", terms.host))?);
        }
        if terms.rank == 0 && terms.hosts > 1 {
            let door;
            (door, addresses) = Door::open_tcp(terms.secret.derive("head", 0), Reach::Everywhere)?;
            doors.push(door);
        }
        Ok(Self { terms, doors, addresses, name: String::new(), above: None })
    }

    /// Links up to the host's first rank, or to rank 0 at one of `head`.
    pub(super) fn connect(&mut self, head: &[SocketAddr], network: &Network) -> io::Result<()> {
        let Terms { secret, rank, host, .. } = self.terms;
        self.name = format!("rank {rank} on {}", network.site_of(rank).name);
        let deadline = Some(Instant::now() + PATIENCE);
        let unreachable = |error| {
            io::Error::other(format!("cannot reach rank 0 on {}: {error}", network.sites[0].name))
        };
        self.above = match self.doors.len() {
            _ if rank == 0 => None,
            0 => Some(door::call(&secret.derive("pact", host), None).map_err(|error| {
                io::Error::other(format!("cannot reach this host's first rank: {error}"))
            })?),
            _ => Some(dial(secret.derive("head", 0), head, deadline).map_err(unreachable)?.0),
        };
        Ok(())
    }

    fn dependants(&self) -> usize {
        let neighbours = if self.doors.is_empty() { 0 } else { self.terms.neighbours - 1 };
        neighbours + if self.terms.rank == 0 { self.terms.hosts - 1 } else { 0 }
    }
}

/// This process's part in it.
#[derive(Clone, Default)]
pub(crate) struct Pact(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    partners: HashMap<u64, Partner>,
    /// The token of the link upwards.
    above: Option<u64>,
    /// How many dependants have yet to say that they have joined.
    awaited: usize,
    is_complete: bool,
    is_finalized: bool,
    exchange: Option<Box<dyn Exchange>>,
}

struct Partner {
    link: Link,
    name: String,
    is_finalized: bool,
}

impl fmt::Debug for Pact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Pact")
    }
}

impl Pact {
    fn state(&self) -> MutexGuard<'_, State> {
        os::lock(&self.0.0)
    }

    /// Starts the thread, and waits until all ranks have joined.
    pub(super) fn begin(
        &mut self,
        mut post: Post,
        exchange: Box<dyn Exchange>,
        claim: Claim,
    ) -> io::Result<()> {
        let (poller, mut state) = (Poller::new()?, self.state());
        (state.awaited, state.exchange) = (post.dependants(), Some(exchange));
        (0..).zip(&post.doors).try_for_each(|(token, door)| poller.nest(door.events(), token))?;
        if let Some(link) = post.above.take() {
            state.above = Some(FIRST_LINK);
            state.add(&poller, FIRST_LINK, link, &post.name)?;
        }
        state.note_attendance();
        let pact = self.clone();
        let keep = move || {
            let _claim = claim;
            let Err(error) = pact.watch(&poller, &mut post);
            pact.end(1, &error.to_string())
        };
        os::thread::spawn_without_signals("oxmpi-pact", keep)?;
        drop(self.0.1.wait_while(state, |state| !state.is_complete));
        Ok(())
    }

    fn watch(&self, poller: &Poller, post: &mut Post) -> io::Result<std::convert::Infallible> {
        let (deadline, mut last_token) = (Instant::now() + PATIENCE, FIRST_LINK);
        loop {
            let roll_call = (self.state().awaited > 0).then(|| Instant::now() + ROLL_CALL);
            match poller.next(roll_call)? {
                None if Instant::now() >= deadline => {
                    let text = format!("ranks were lost on their way to {}", post.name);
                    return Err(io::Error::other(text));
                }
                None => {
                    self.state().exchange.iter_mut().try_for_each(|it| it.check_attendance())?;
                }
                Some(door @ ..FIRST_LINK) => {
                    if let Some(link) = post.doors[door as usize].try_admit()? {
                        last_token += 1;
                        self.state().add(poller, last_token, link, &post.name)?;
                    }
                }
                Some(token) => self.state().hear(poller, token)?,
            }
            self.0.1.notify_all();
        }
    }

    /// Ends the job with `status`, and says why.
    pub(crate) fn end(&self, status: u8, why: &str) -> ! {
        os::stdio::complain(why);
        self.state().end(status)
    }

    pub(crate) fn set_finalized(&self, is_finalized: bool) {
        let mut state = self.state();
        // The thread cannot read while we hold the lock, so two ranks that only sent could fill
        // each other's sockets. A link that has closed is left to the thread.
        for token in Vec::from_iter(state.partners.keys().copied()) {
            let _ = state.take_in(token);
        }
        self.0.1.notify_all();
        state.is_finalized = is_finalized;
        state.tell_all(&Word::Finalized(is_finalized));
        let exchange = state.exchange.take();
        drop(state);
        exchange.into_iter().for_each(|mut exchange| exchange.finalize());
    }

    /// Waits until all that link up through this rank have finalized.
    pub(crate) fn await_dependants(&self) {
        let is_needed = |state: &mut State| state.below().any(|partner| !partner.is_finalized);
        drop(self.0.1.wait_while(self.state(), is_needed));
    }
}

impl State {
    fn add(&mut self, poller: &Poller, token: u64, link: Link, own_name: &str) -> io::Result<()> {
        poller.add(&link, token)?;
        // A link within the host needs no probes, and one that has closed is noticed when it is
        // read.
        let _ = link.fail_on_silence();
        let _ = link.send(&Word::Name(own_name.into()));
        let _ = link.send(&Word::Finalized(self.is_finalized));
        self.partners.insert(token, Partner { link, name: String::new(), is_finalized: false });
        Ok(())
    }

    /// Acts on the words that have come over a link. It fails, each time, once that has closed.
    fn take_in(&mut self, token: u64) -> io::Result<()> {
        while let Some(partner) = self.partners.get_mut(&token) {
            match partner.link.try_receive()? {
                None => break,
                Some(Word::Name(name)) => partner.name = name,
                Some(Word::Finalized(now)) => partner.is_finalized = now,
                Some(Word::Joined) => {
                    self.awaited -= 1;
                    self.note_attendance();
                }
                Some(Word::Complete) => self.complete(),
                Some(Word::End(status)) => self.end(status),
            }
        }
        Ok(())
    }

    /// Fails if the link has closed, and that ends the job.
    fn hear(&mut self, poller: &Poller, token: u64) -> io::Result<()> {
        let Err(error) = self.take_in(token) else { return Ok(()) };
        let partner = self.partners.remove(&token).expect("only a partner's link can fail");
        poller.remove(&partner.link);
        // One with no name is a second call of a rank that tried several addresses.
        if partner.is_finalized || (partner.name.is_empty() && self.above != Some(token)) {
            return Ok(());
        }
        let name = if partner.name.is_empty() { "another rank" } else { &partner.name };
        Err(io::Error::other(match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset => {
                format!("{name} ended without calling MPI_Finalize")
            }
            _ => format!("lost {name}: {error}"),
        }))
    }

    fn note_attendance(&mut self) {
        match self.above.and_then(|token| self.partners.get(&token)) {
            _ if self.awaited > 0 => {}
            Some(above) => drop(above.link.send(&Word::Joined)),
            None => self.complete(),
        }
    }

    fn complete(&mut self) {
        self.exchange.iter_mut().for_each(|exchange| exchange.conclude());
        self.is_complete = true;
        self.below().for_each(|partner| drop(partner.link.send(&Word::Complete)));
    }

    /// The partners that link up through this rank.
    fn below(&self) -> impl Iterator<Item = &Partner> {
        self.partners.iter().filter(|(token, _)| Some(**token) != self.above).map(|(_, it)| it)
    }

    fn tell_all(&self, word: &Word) {
        // A link that has closed is noticed when it is read.
        self.partners.values().for_each(|partner| drop(partner.link.send(word)));
    }

    fn end(&mut self, status: u8) -> ! {
        self.tell_all(&Word::End(status));
        self.exchange.iter_mut().for_each(|exchange| exchange.withdraw());
        os::process::exit_at_once(status)
    }
}
