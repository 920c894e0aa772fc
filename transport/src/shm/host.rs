//! The jobs that this process has mapped, and waking their ranks.

use std::collections::hash_map::Entry;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, fence};
use std::sync::{Arc, OnceLock};

use bootstrap::{JobId, ProcessId};
use os::RemoteFence;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Bells, JobMemory, LANES, Mailbox};
use super::pipeline::Feed;
use super::{Heap, Roster};
use crate::Bell;
use crate::net::Lookouts;

/// This process's view of the others on its host.
pub struct Host {
    pub(super) porch: Porch,
    /// Our own job too.
    jobs: FxHashMap<JobId, Arc<JobMemory>>,
    /// Peers that must act before something of ours can finish.
    awaited: FxHashSet<ProcessId>,
    last_awaited: Option<ProcessId>,
    pub(super) feed: Feed,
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
    heap: Arc<Heap>,
    pub(super) remote_fence: Option<RemoteFence>,
    /// They are set when the process starts to use a network.
    lookouts: Arc<OnceLock<Lookouts>>,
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

    fn blocked(&self) -> &AtomicU64 {
        &self.home.blocked()[self.home.place_of(self.me.rank)]
    }

    /// Whether this job has other ranks on this host.
    pub fn has_neighbours(&self) -> bool {
        self.home.size() > 1
    }

    /// Memory for the program that peers can reach.
    #[inline]
    pub fn heap(&self) -> &Heap {
        &self.heap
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

    /// Has a frame that comes over a network ring the bells too. Call it after arming one.
    pub fn watch_network(&self) {
        if let Some(lookouts) = self.lookouts.get() {
            lookouts.ring_on_news();
        }
    }

    pub(crate) fn set_lookouts(&self, lookouts: Lookouts) {
        self.lookouts.get_or_init(|| lookouts);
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
        // Peers read it for each offer, and a store would take the line back from them. The
        // engine's lock orders the writers.
        let flag = &self.mailbox().unattended;
        if flag.load(Relaxed) != unattended {
            flag.store(unattended, Relaxed);
        }
    }
}

impl Bells {
    /// The caller has fenced since publishing its news.
    #[inline(always)]
    pub(super) fn ring(&self) {
        self.end_idleness();
        self.ring_sleepers();
    }

    /// The same for a rank whose job is not crowded.
    #[inline(always)]
    pub(super) fn ring_sleepers(&self) {
        self.application.ring();
        self.helper.ring();
    }
}

impl Host {
    pub(super) fn new(me: ProcessId, roster: Roster, segment: BorrowedFd<'_>) -> io::Result<Self> {
        let home = Arc::new(JobMemory::map(roster, segment)?);
        let crowded = me.job.is_crowded();
        // Crowded ranks sleep too often to pay for everyone's fences.
        let remote_fence = if crowded { None } else { RemoteFence::for_host() };
        let mailbox = home.mailbox(me.rank);
        mailbox.bells.fences_senders.store(remote_fence.is_some(), Relaxed);
        Ok(Self {
            _token: mailbox.whereabouts.publish(me),
            porch: Porch {
                me,
                mailbox,
                heap: Arc::new(Heap::new(segment, home.place_of(me.rank))?),
                home: home.clone(),
                remote_fence,
                lookouts: Arc::default(),
            },
            jobs: [(me.job, home)].into_iter().collect(),
            awaited: FxHashSet::default(),
            last_awaited: None,
            feed: Feed::new(me),
            crowded,
        })
    }

    /// This process's bells.
    pub fn porch(&self) -> &Porch {
        &self.porch
    }

    pub(crate) fn note_crowding(&mut self, job: JobId) {
        self.crowded |= job.is_crowded();
    }

    /// Whether this job, or one that it has attached, has more ranks than CPUs.
    pub fn is_crowded(&self) -> bool {
        self.crowded
    }

    /// Whether `peer` is of our job, and that has few ranks here. Then they need no lanes to bound
    /// how many trays each comes to map.
    pub(super) fn is_among_few(&self, peer: ProcessId) -> bool {
        peer.job == self.porch.me.job && self.porch.home.size() <= LANES
    }

    /// Whether they are crowded too. Such ranks have no lanes, but seldom write to one inbox at once.
    pub(super) fn is_in_small_crowd(&self, peer: ProcessId) -> bool {
        peer.job.is_crowded() && self.is_among_few(peer)
    }

    /// Whether ranks are crowded, and all that goes to `peer` must pass through its inbox.
    pub fn is_congested(&self, peer: ProcessId) -> bool {
        self.crowded && !self.is_among_few(peer)
    }

    /// Whether the ranks of `job` on this host can be reached.
    pub fn is_attached(&self, job: JobId) -> bool {
        self.jobs.contains_key(&job)
    }

    pub(super) fn memory(&self, job: JobId) -> Option<&JobMemory> {
        self.jobs.get(&job).map(Arc::as_ref)
    }

    pub(crate) fn attach(
        &mut self,
        job: JobId,
        roster: Roster,
        fd: BorrowedFd<'_>,
    ) -> io::Result<()> {
        if let Entry::Vacant(entry) = self.jobs.entry(job) {
            entry.insert(Arc::new(JobMemory::map(roster, fd)?));
            // Its ranks may have filled our inbox at a time when we could not wake them.
            fence(SeqCst);
            self.wake_blocked();
        }
        Ok(())
    }

    /// Other jobs whose ranks have all closed.
    pub(super) fn finished_jobs(&self) -> Vec<JobId> {
        // Pairs with the increment in `Endpoint::close`: their last frames are then visible.
        // A job with ranks elsewhere is kept, since their last frames may be on their way.
        let finished = |memory: &JobMemory| matches!(memory.roster, Roster::All(size) if memory.tallies().closed_ranks.load(Acquire) == size);
        let others = self.jobs.iter().filter(|(job, _)| **job != self.porch.me.job);
        others.filter(|(_, memory)| finished(memory)).map(|(job, _)| *job).collect()
    }

    pub(super) fn forget(&mut self, job: JobId) {
        self.jobs.remove(&job);
        self.crowded = self.jobs.keys().any(|job| job.is_crowded());
    }

    pub(super) fn mailbox(&self, process: ProcessId) -> Option<&Mailbox> {
        let memory = self.memory(process.job)?;
        memory.roster.place_of(process.rank).map(|_| memory.mailbox(process.rank))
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
        let filter = self.porch.blocked();
        if filter.load(Relaxed) & filter_bit(peer) == 0 {
            filter.fetch_or(filter_bit(peer), Relaxed);
        }
    }

    /// Publishes that nothing of ours waits for room any more.
    pub fn note_unblocked(&self) {
        let filter = self.porch.blocked();
        if filter.load(Relaxed) != 0 {
            filter.store(0, Relaxed);
        }
    }

    /// Wakes the ranks that wait for room in our inbox. They have frames for us, so we await them.
    pub(super) fn wake_blocked(&mut self) {
        let ours = filter_bit(self.porch.me);
        for (&job, memory) in &self.jobs {
            for (place, filter) in memory.blocked().iter().enumerate() {
                if filter.load(Relaxed) & ours != 0 {
                    let rank = memory.roster.rank_at(place);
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
