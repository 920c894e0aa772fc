//! Waiting for descriptors to become ready.

#[cfg(target_os = "linux")]
mod epoll;
mod list;
#[cfg(test)]
mod tests;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// A set of descriptors and of other sets, each with a token. One thread at a time waits on it, and
/// any may change it meanwhile.
#[derive(Debug)]
pub struct Poller(Set);

#[derive(Debug)]
enum Set {
    #[cfg(target_os = "linux")]
    Epoll(epoll::Epoll),
    List(list::List),
}

/// What a descriptor is awaited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// A read would not block.
    Readable,
    /// A write would not block.
    Writable,
}

/// How often a member is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reports {
    Always,
    Once,
}

impl Poller {
    /// Makes an empty set.
    pub fn new() -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if crate::backend::is_linux() {
            return Ok(Self(Set::Epoll(epoll::Epoll::new()?)));
        }
        Ok(Self(Set::List(list::List::new()?)))
    }

    /// Reports `token` for as long as `fd` is readable or closed at its other end.
    pub fn add(&self, fd: impl AsFd, token: u64) -> io::Result<()> {
        self.watch(fd.as_fd(), token, Readiness::Readable, Reports::Always)
    }

    /// Reports `token` once, as soon as `fd` is ready, and then not until this is called again.
    pub fn report_once(&self, fd: impl AsFd, token: u64, readiness: Readiness) -> io::Result<()> {
        self.watch(fd.as_fd(), token, readiness, Reports::Once)
    }

    fn watch(&self, fd: BorrowedFd<'_>, token: u64, on: Readiness, how: Reports) -> io::Result<()> {
        match &self.0 {
            #[cfg(target_os = "linux")]
            Set::Epoll(set) => set.watch(fd, token, on, how),
            Set::List(set) => set.watch(fd, token, on, how),
        }
    }

    /// Reports `token` for as long as `inner` has anything to report.
    pub fn nest(&self, inner: &Self, token: u64) -> io::Result<()> {
        self.watch_set(inner, token, Reports::Always)
    }

    /// Like [`Poller::report_once`], for a set.
    pub fn nest_once(&self, inner: &Self, token: u64) -> io::Result<()> {
        self.watch_set(inner, token, Reports::Once)
    }

    fn watch_set(&self, inner: &Self, token: u64, how: Reports) -> io::Result<()> {
        match (&self.0, &inner.0) {
            #[cfg(target_os = "linux")]
            (Set::Epoll(set), Set::Epoll(inner)) => {
                set.watch(inner.as_fd(), token, Readiness::Readable, how)
            }
            (Set::List(set), Set::List(inner)) => set.nest(inner, token, how),
            #[cfg(target_os = "linux")]
            _ => unreachable!("a process has one back end"),
        }
    }

    /// Takes `fd` out of the set. Closing it is not enough, because a child may hold a copy.
    pub fn remove(&self, fd: impl AsFd) {
        match &self.0 {
            #[cfg(target_os = "linux")]
            Set::Epoll(set) => set.remove(fd.as_fd()),
            Set::List(set) => set.remove(fd.as_fd()),
        }
    }

    /// Takes `inner` out of the set.
    pub fn unnest(&self, inner: &Self) {
        match (&self.0, &inner.0) {
            #[cfg(target_os = "linux")]
            (Set::Epoll(set), Set::Epoll(inner)) => set.remove(inner.as_fd()),
            (Set::List(set), Set::List(inner)) => set.unnest(inner),
            #[cfg(target_os = "linux")]
            _ => unreachable!("a process has one back end"),
        }
    }

    /// The token of a ready member; they take turns. `None` once `deadline` has passed.
    pub fn next(&self, deadline: Option<Instant>) -> io::Result<Option<u64>> {
        self.next_within(|| time_until(deadline))
    }

    /// The token of a member that is ready now.
    pub fn try_next(&self) -> io::Result<Option<u64>> {
        self.next_within(|| PollTimeout::ZERO)
    }

    fn next_within(&self, time_left: impl Fn() -> PollTimeout) -> io::Result<Option<u64>> {
        loop {
            let outcome = match &self.0 {
                #[cfg(target_os = "linux")]
                Set::Epoll(set) => set.wait(time_left()),
                Set::List(set) => set.wait(time_left()),
            };
            if outcome != Err(Errno::EINTR) {
                return Ok(outcome?);
            }
        }
    }
}

/// Sleeps until one of `fds` is readable or closed at its other end, and gives the index of the
/// first that is. `None` once `deadline` has passed.
pub fn wait_readable<const N: usize>(
    fds: [BorrowedFd<'_>; N],
    deadline: Option<Instant>,
) -> io::Result<Option<usize>> {
    wait_for(&mut fds.map(|fd| PollFd::new(fd, PollFlags::POLLIN)), deadline)
}

/// Sleeps until a write to `fd` would not block.
pub fn wait_writable(fd: BorrowedFd<'_>) -> io::Result<()> {
    wait_for(&mut [PollFd::new(fd, PollFlags::POLLOUT)], None).map(drop)
}

fn wait_for(fds: &mut [PollFd<'_>], deadline: Option<Instant>) -> io::Result<Option<usize>> {
    loop {
        match poll(fds, time_until(deadline)) {
            Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
            Ok(_) => return Ok(fds.iter().position(|fd| fd.any() != Some(false))),
        }
    }
}

fn time_until(deadline: Option<Instant>) -> PollTimeout {
    deadline.map_or(PollTimeout::NONE, |deadline| {
        let left = deadline.saturating_duration_since(Instant::now());
        PollTimeout::try_from(left.as_nanos().div_ceil(1_000_000)).unwrap_or(PollTimeout::MAX)
    })
}
