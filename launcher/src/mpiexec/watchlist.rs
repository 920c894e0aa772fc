//! The links that the supervisor is listening to.

use std::io;
use std::os::fd::AsFd;
use std::time::Instant;

use bootstrap::Link;
use bootstrap::protocol::Seat;
use os::poller::Poller;
use slab::Slab;

/// What a descriptor's being readable means.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Door,
    Signal,
    /// `oxmpi status` is asking.
    Status,
    /// All output has been written.
    Drained,
    /// A request has come, on the link with this token.
    Request(Token),
    Lifeline(Seat),
    /// The lifeline of the lone process that started us.
    Parent(Token),
}

#[derive(Clone, Copy, Debug)]
pub struct Token(usize);

pub struct Watchlist {
    poller: Poller,
    entries: Slab<(Event, Option<Link>)>,
}

impl Watchlist {
    pub fn new() -> io::Result<Self> {
        Ok(Self { poller: Poller::new()?, entries: Slab::new() })
    }

    /// Watches a descriptor that belongs to someone else.
    pub fn watch(&mut self, fd: impl AsFd, event: Event) -> io::Result<()> {
        self.poller.add(fd, self.entries.insert((event, None)) as u64)
    }

    pub fn unwatch(&self, fd: impl AsFd) {
        self.poller.remove(fd);
    }

    pub fn add(&mut self, link: Link, event: impl FnOnce(Token) -> Event) -> io::Result<Token> {
        let token = Token(self.entries.vacant_key());
        self.poller.add(&link, token.0 as u64)?;
        self.entries.insert((event(token), Some(link)));
        Ok(token)
    }

    pub fn link(&mut self, token: Token) -> &mut Link {
        self.entries[token.0].1.as_mut().expect("only links have tokens")
    }

    pub fn remove(&mut self, token: Token) -> Link {
        let link = self.entries.remove(token.0).1.expect("only links have tokens");
        self.poller.remove(&link);
        link
    }

    /// The next event, or `None` at `deadline`.
    pub fn next(&self, deadline: Option<Instant>) -> io::Result<Option<Event>> {
        Ok(self.poller.next(deadline)?.map(|token| self.entries[token as usize].0))
    }
}
