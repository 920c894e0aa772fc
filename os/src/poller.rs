//! Waiting for descriptors to become readable.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags};

/// A set of descriptors, each with a token. An event costs the same however many there are, and
/// the set is itself readable while any member is.
#[derive(Debug)]
pub struct Poller(Epoll);

/// What a descriptor is awaited for.
#[derive(Clone, Copy, Debug)]
pub enum Readiness {
    /// A read would not block.
    Readable,
    /// A write would not block.
    Writable,
}

impl Poller {
    /// Makes an empty set.
    pub fn new() -> io::Result<Self> {
        Ok(Self(Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?))
    }

    /// Reports `token` for as long as `fd` is readable or closed at its other end.
    pub fn add(&self, fd: impl AsFd, token: u64) -> io::Result<()> {
        Ok(self.0.add(fd, EpollEvent::new(EpollFlags::EPOLLIN, token))?)
    }

    /// Reports `token` once, as soon as `fd` is ready, and then not until this is called again.
    pub fn report_once(&self, fd: impl AsFd, token: u64, readiness: Readiness) -> io::Result<()> {
        let flags = match readiness {
            Readiness::Readable => EpollFlags::EPOLLIN,
            Readiness::Writable => EpollFlags::EPOLLOUT,
        };
        let mut event = EpollEvent::new(flags | EpollFlags::EPOLLONESHOT, token);
        match self.0.modify(&fd, &mut event) {
            Err(Errno::ENOENT) => Ok(self.0.add(fd, event)?),
            outcome => Ok(outcome?),
        }
    }

    /// Takes `fd` out of the set. Closing it is not enough, because a child may hold a copy.
    pub fn remove(&self, fd: impl AsFd) {
        // The only failure is that it was no member.
        let _ = self.0.delete(fd);
    }

    /// The token of a ready member; they take turns. `None` once `deadline` has passed.
    pub fn next(&self, deadline: Option<Instant>) -> io::Result<Option<u64>> {
        let mut event = [EpollEvent::empty()];
        loop {
            match self.0.wait(&mut event, time_until(deadline)) {
                Err(Errno::EINTR) => {}
                count => return Ok((count? == 1).then(|| event[0].data())),
            }
        }
    }
}

impl AsFd for Poller {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.0.as_fd()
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
