//! Linux's set, in which an event costs the same however many members there are.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use nix::errno::Errno;
use nix::poll::PollTimeout;
use nix::sys::epoll::{self, EpollCreateFlags, EpollEvent, EpollFlags};

use super::{Readiness, Reports};

#[derive(Debug)]
pub(super) struct Epoll(epoll::Epoll);

impl Epoll {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self(epoll::Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?))
    }

    pub(super) fn watch(
        &self,
        fd: BorrowedFd<'_>,
        token: u64,
        readiness: Readiness,
        reports: Reports,
    ) -> io::Result<()> {
        let flags = match readiness {
            Readiness::Readable => EpollFlags::EPOLLIN,
            Readiness::Writable => EpollFlags::EPOLLOUT,
        };
        if reports == Reports::Always {
            return Ok(self.0.add(fd, EpollEvent::new(flags, token))?);
        }
        let mut event = EpollEvent::new(flags | EpollFlags::EPOLLONESHOT, token);
        match self.0.modify(fd, &mut event) {
            // Another thread may add it in between, which is as good.
            Err(Errno::ENOENT) => match self.0.add(fd, event) {
                Err(Errno::EEXIST) => Ok(self.0.modify(fd, &mut event)?),
                outcome => Ok(outcome?),
            },
            outcome => Ok(outcome?),
        }
    }

    pub(super) fn remove(&self, fd: BorrowedFd<'_>) {
        // The only failure is that it was no member.
        let _ = self.0.delete(fd);
    }

    pub(super) fn wait(&self, limit: PollTimeout) -> nix::Result<Option<u64>> {
        let mut event = [EpollEvent::empty()];
        Ok((self.0.wait(&mut event, limit)? == 1).then(|| event[0].data()))
    }
}

impl AsFd for Epoll {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.0.as_fd()
    }
}
