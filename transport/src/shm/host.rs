//! The jobs that this process has mapped, and waking their ranks.

use std::collections::hash_map::Entry;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::fence;

use bootstrap::{JobId, ProcessId};
use os::RemoteFence;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Bells, JobMemory, Mailbox};
use crate::Bell;
use crate::tcp::Sockets;

/// This process's view of the others on its host.
pub struct Host {
    pub(super) porch: Porch,
    /// Our own job too.
    jobs: FxHashMap<JobId, Arc<JobMemory>>,
    /// Peers that must act before something of ours can finish.
    awaited: FxHashSet<ProcessId>,
    last_awaited: Option<ProcessId>,
    crowded: bool,
    /// Peers read it through the kernel.
    _token: Box<u64>,
}

/// The part of its own mailbox that a process uses without holding the transport.
#[derive(Clone)]
pub struct Porch {
    pub(super) me: ProcessId,
    pub(super) home: Arc<JobMemory>,
    mailbox: *const Mailbox,
    pub(super) remote_fence: Option<RemoteFence>,
    sockets: Option<Arc<Sockets>>,
}

// SAFETY: `mailbox` is all atomics, and `home` keeps it mapped.
unsafe impl Send for Porch {}
// SAFETY: as above.
unsafe impl Sync for Porch {}

impl Porch {
    #[inline(always)]
    pub(super) fn mailbox(&self) -> &Mailbox {
        // SAFETY: it lies in `home`.
        unsafe { &*self.mailbox }
    }

    /// What an application thread sleeps on.
    pub fn application_bell(&self) -> &Bell {
        &self.mailbox().bells.application
    }

    /// What the helper thread sleeps on.
    pub fn helper_bell(&self) -> &Bell {
        &self.mailbox().bells.helper
    }

    /// If there is one, senders skip their half of the handshake's fences, and a bell can miss a
    /// frame that is sent just as it is armed. Run it between arming and the last look before any
    /// sleep that has no time limit.
    pub fn remote_fence(&self) -> Option<RemoteFence> {
        self.remote_fence
    }

    /// Has a frame that comes over TCP ring the bells too. Call it after arming one.
    pub fn watch_sockets(&self) {
        if let Some(sockets) = &self.sockets {
            sockets.ring_when_readable();
        }
    }

    /// Wakes this process's light sleepers, from another of its threads.
    pub(crate) fn ring(&self) {
        // Pairs with the fence in `Bell::arm`.
        fence(SeqCst);
        self.mailbox().bells.ring();
    }

    /// Tells peers whether they would have to wake the helper thread to get anything done here.
    #[inline(always)]
    pub fn set_unattended(&self, unattended: bool) {
        self.mailbox().unattended.store(unattended, Relaxed);
    }
}

impl Bells {
    /// The caller has fenced since publishing its news.
    #[inline(always)]
    pub(super) fn ring(&self) {
        self.application.ring();
        self.helper.ring();
    }
}

impl Host {
    pub(super) fn new(me: ProcessId, size: u32, segment: BorrowedFd<'_>) -> io::Result<Self> {
        let home = Arc::new(JobMemory::map(size, segment)?);
        let crowded = me.job.is_crowded();
        // Crowded ranks sleep too often to pay for everyone's fences.
        let remote_fence = if crowded { None } else { RemoteFence::for_host() };
        let mailbox = home.mailbox(me.rank);
        mailbox.bells.fences_senders.store(remote_fence.is_some(), Relaxed);
        Ok(Self {
            _token: mailbox.whereabouts.publish(me),
            porch: Porch { me, mailbox, home: home.clone(), remote_fence, sockets: None },
            jobs: [(me.job, home)].into_iter().collect(),
            awaited: FxHashSet::default(),
            last_awaited: None,
            crowded,
        })
    }

    /// This process's bells.
    pub fn porch(&self) -> Porch {
        self.porch.clone()
    }

    pub(crate) fn set_sockets(&mut self, sockets: Arc<Sockets>) {
        self.porch.sockets = Some(sockets);
    }

    /// Whether this job, or one that it has attached, has more ranks than CPUs.
    pub fn is_crowded(&self) -> bool {
        self.crowded
    }

    /// Whether the ranks of `job` can be reached.
    pub fn is_attached(&self, job: JobId) -> bool {
        self.jobs.contains_key(&job)
    }

    pub(super) fn memory(&self, job: JobId) -> Option<&JobMemory> {
        self.jobs.get(&job).map(Arc::as_ref)
    }

    pub(crate) fn attach(&mut self, job: JobId, size: u32, fd: BorrowedFd<'_>) -> io::Result<()> {
        if let Entry::Vacant(entry) = self.jobs.entry(job) {
            entry.insert(Arc::new(JobMemory::map(size, fd)?));
            self.crowded |= job.is_crowded();
            // Its ranks may have filled our inbox at a time when we could not wake them.
            fence(SeqCst);
            self.wake_blocked();
        }
        Ok(())
    }

    /// Other jobs whose ranks have all closed.
    pub(super) fn finished_jobs(&self) -> Vec<JobId> {
        // Pairs with the increment in `Endpoint::close`: their last frames are then visible.
        let finished = |memory: &JobMemory| memory.closed_ranks().load(Acquire) == memory.size();
        let others = self.jobs.iter().filter(|(job, _)| **job != self.porch.me.job);
        others.filter(|(_, memory)| finished(memory)).map(|(job, _)| *job).collect()
    }

    pub(super) fn forget(&mut self, job: JobId) {
        self.jobs.remove(&job);
        self.crowded = self.jobs.keys().any(|job| job.is_crowded());
    }

    pub(super) fn mailbox(&self, process: ProcessId) -> Option<&Mailbox> {
        Some(self.memory(process.job)?.mailbox(process.rank))
    }

    /// Whether `process` has work under way and no thread in MPI.
    pub fn is_unattended(&self, process: ProcessId) -> bool {
        self.mailbox(process).is_some_and(|mailbox| mailbox.unattended.load(Relaxed))
    }

    /// Wakes `process` after a change to memory that it may be waiting on.
    pub fn wake(&self, process: ProcessId) {
        // Pairs with the fence in `Bell::arm`.
        fence(SeqCst);
        if let Some(mailbox) = self.mailbox(process) {
            mailbox.bells.ring();
        }
    }

    /// Notes that `peer` must act before something of ours can finish.
    #[inline]
    pub fn await_peer(&mut self, peer: ProcessId) {
        if self.last_awaited != Some(peer) {
            self.last_awaited = Some(peer);
            self.awaited.insert(peer);
        }
    }

    /// Wakes the helper thread of each awaited peer that is outside MPI. Unless this is the `last`
    /// call before sleeping, the others are kept for the next.
    pub fn nudge_awaited(&mut self, last: bool) {
        let mut awaited = std::mem::take(&mut self.awaited);
        awaited.retain(|&peer| match self.mailbox(peer) {
            Some(mailbox) if mailbox.unattended.load(Relaxed) => {
                mailbox.bells.helper.insist();
                false
            }
            mailbox => mailbox.is_some() && !last,
        });
        self.awaited = awaited;
        self.last_awaited = None;
    }

    /// Publishes that we wait for room in `peer`'s inbox.
    ///
    /// An inbox has no list of waiters, since any number of ranks of any job may wait on it. Each
    /// rank has a 64-bit filter instead, and a false match costs a needless wake-up.
    pub(super) fn note_blocked(&self, peer: ProcessId) {
        let filter = &self.porch.home.blocked()[self.porch.me.rank as usize];
        if filter.load(Relaxed) & filter_bit(peer) == 0 {
            filter.fetch_or(filter_bit(peer), Relaxed);
        }
    }

    /// Publishes that nothing of ours waits for room any more.
    pub fn note_unblocked(&self) {
        let filter = &self.porch.home.blocked()[self.porch.me.rank as usize];
        if filter.load(Relaxed) != 0 {
            filter.store(0, Relaxed);
        }
    }

    /// Wakes the ranks that wait for room in our inbox. They have frames for us, so we await them.
    pub(super) fn wake_blocked(&mut self) {
        let ours = filter_bit(self.porch.me);
        for (&job, memory) in &self.jobs {
            for (rank, filter) in (0..).zip(memory.blocked()) {
                if filter.load(Relaxed) & ours != 0 {
                    memory.mailbox(rank).bells.ring();
                    self.awaited.insert(ProcessId { job, rank });
                }
            }
        }
    }
}

fn filter_bit(process: ProcessId) -> u64 {
    1 << (process.job.0.wrapping_add(process.rank.into()) % 64)
}
