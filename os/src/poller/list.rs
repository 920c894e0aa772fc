//! A set on top of `poll`, which is given all members, and those of nested sets, at each wait.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use nix::errno::Errno;
use nix::poll::PollTimeout;

use super::{Readiness, Reports};

#[derive(Debug)]
pub(super) struct List(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    state: Mutex<State>,
    /// A byte written to the first ends a wait on the second.
    bell: (UnixStream, UnixStream),
}

#[derive(Debug, Default)]
struct State {
    /// The one reported last is at the end.
    members: Vec<Member>,
    /// The sets that this one is nested in.
    outer: Vec<Weak<Shared>>,
    is_waited_on: bool,
    /// Whether members have changed, here or in a nested set, since the wait began.
    is_stale: bool,
}

#[derive(Clone, Debug)]
struct Member {
    source: Source,
    token: u64,
    reports: Reports,
}

#[derive(Clone, Debug)]
enum Source {
    Descriptor(RawFd, Readiness),
    Set(Arc<Shared>),
}

impl Source {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Descriptor(one, _), Self::Descriptor(other, _)) => one == other,
            (Self::Set(one), Self::Set(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }

    fn flatten(&self, entries: &mut Vec<libc::pollfd>) {
        match self {
            &Self::Descriptor(fd, readiness) => {
                let is_read = readiness == Readiness::Readable;
                let events = if is_read { libc::POLLIN } else { libc::POLLOUT };
                entries.push(libc::pollfd { fd, events, revents: 0 });
            }
            Self::Set(set) => set.state().members.iter().for_each(|it| it.source.flatten(entries)),
        }
    }
}

impl Shared {
    /// An outer set's is locked before an inner one's.
    fn state(&self) -> MutexGuard<'_, State> {
        crate::lock(&self.state)
    }

    /// Has the waits on this set, and on those around it, start again.
    fn announce_change(&self, mut state: MutexGuard<'_, State>) {
        if !std::mem::replace(&mut state.is_stale, true) && state.is_waited_on {
            // If it is full, it is ringing already.
            let _ = (&self.bell.0).write(&[0]);
        }
        let outer: Vec<_> = state.outer.iter().filter_map(Weak::upgrade).collect();
        drop(state);
        outer.iter().for_each(|set| set.announce_change(set.state()));
    }
}

impl List {
    pub(super) fn new() -> io::Result<Self> {
        let bell = UnixStream::pair()?;
        bell.0.set_nonblocking(true)?;
        bell.1.set_nonblocking(true)?;
        Ok(Self(Arc::new(Shared { state: Mutex::default(), bell })))
    }

    pub(super) fn watch(
        &self,
        fd: BorrowedFd<'_>,
        token: u64,
        readiness: Readiness,
        reports: Reports,
    ) -> io::Result<()> {
        self.replace(Source::Descriptor(fd.as_raw_fd(), readiness), Some((token, reports)));
        Ok(())
    }

    pub(super) fn nest(&self, inner: &Self, token: u64, reports: Reports) -> io::Result<()> {
        let (this, mut state) = (Arc::downgrade(&self.0), inner.0.state());
        state.outer.retain(|set| set.strong_count() > 0 && !set.ptr_eq(&this));
        state.outer.push(this);
        drop(state);
        self.replace(Source::Set(inner.0.clone()), Some((token, reports)));
        Ok(())
    }

    pub(super) fn remove(&self, fd: BorrowedFd<'_>) {
        self.replace(Source::Descriptor(fd.as_raw_fd(), Readiness::Readable), None);
    }

    pub(super) fn unnest(&self, inner: &Self) {
        self.replace(Source::Set(inner.0.clone()), None);
    }

    fn replace(&self, source: Source, with: Option<(u64, Reports)>) {
        let mut state = self.0.state();
        state.members.retain(|member| !member.source.is(&source));
        state.members.extend(with.map(|(token, reports)| Member { source, token, reports }));
        self.0.announce_change(state);
    }

    /// Fails with `EINTR` if members change meanwhile.
    pub(super) fn wait(&self, limit: PollTimeout) -> nix::Result<Option<u64>> {
        let (mut entries, mut ends, mut state) = (Vec::new(), Vec::new(), self.0.state());
        (state.is_waited_on, state.is_stale) = (true, false);
        for member in &state.members {
            member.source.flatten(&mut entries);
            ends.push(entries.len());
        }
        drop(state);
        Source::Descriptor(self.0.bell.1.as_raw_fd(), Readiness::Readable).flatten(&mut entries);
        // SAFETY: the kernel touches only the entries, and reports one that has been closed.
        let polled = unsafe { libc::poll(entries.as_mut_ptr(), entries.len() as _, limit.into()) };
        let (polled, mut state) = (Errno::result(polled), self.0.state());
        state.is_waited_on = false;
        if state.is_stale {
            let _ = (&self.0.bell.1).read(&mut [0; 64]);
            return Err(Errno::EINTR);
        }
        polled?;
        let Some(ready) = entries.iter().position(|entry| entry.revents != 0) else {
            return Ok(None);
        };
        let member = state.members.remove(ends.partition_point(|&end| end <= ready));
        let token = member.token;
        state.members.extend((member.reports == Reports::Always).then_some(member));
        Ok(Some(token))
    }
}

impl Drop for List {
    /// Its members' numbers may be used again, so a set around it must not go on polling them.
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.members.clear();
        self.0.announce_change(state);
    }
}
