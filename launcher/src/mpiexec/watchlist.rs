//! The descriptors that an event loop is listening to, and what each one's being readable means.

use std::io;
use std::os::fd::AsFd;
use std::time::Instant;

use bootstrap::Link;
use os::poller::Poller;
use slab::Slab;

#[derive(Clone, Copy, Debug)]
pub struct Token(usize);

pub struct Watchlist<E> {
    pub poller: Poller,
    entries: Slab<(E, Option<Link>)>,
}

impl<E: Copy> Watchlist<E> {
    pub fn new() -> io::Result<Self> {
        Ok(Self { poller: Poller::new()?, entries: Slab::new() })
    }

    /// Watches a descriptor that belongs to someone else.
    pub fn watch(&mut self, fd: impl AsFd, event: E) -> io::Result<()> {
        self.poller.add(fd, self.entries.insert((event, None)) as u64)
    }

    /// Watches a set of descriptors that belongs to someone else.
    pub fn nest(&mut self, set: &Poller, event: E) -> io::Result<()> {
        self.poller.nest(set, self.entries.insert((event, None)) as u64)
    }

    pub fn add(&mut self, link: Link, event: impl FnOnce(Token) -> E) -> io::Result<Token> {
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
    pub fn next(&self, deadline: Option<Instant>) -> io::Result<Option<E>> {
        Ok(self.poller.next(deadline)?.map(|token| self.entries[token as usize].0))
    }
}
