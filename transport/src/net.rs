//! Shared memory for the peers that it reaches, and TCP or libfabric for the rest.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bootstrap::network::Network;
use bootstrap::{JobId, ProcessId};
use rustc_hash::FxHashMap;

use crate::{Abort, Frame, Label, Link, Parcel, Porch, Room, cached, ofi, shm, tcp};

/// While frames come through shared memory, one poll in this many pays for a system call.
const POLLS_PER_LOOK: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Memory,
    Tcp,
    Fabric,
}

/// What the networks' threads know of this process, and how they get its attention.
pub(crate) struct Station {
    pub(crate) me: ProcessId,
    /// The map of our own job.
    pub(crate) network: Arc<Network>,
    pub(crate) abort: Abort,
    porch: Porch,
    /// Whether a thread has had news since the last look at the networks.
    stirred: AtomicBool,
}

impl Station {
    /// Has the holder of the transport look at the networks, and wakes it if need be.
    pub(crate) fn stir(&self) {
        // Pairs with the swap in `Endpoint::poll`.
        self.stirred.store(true, Release);
        os::jitter::point();
        self.porch.ring();
    }

    /// Whether a thread sleeps until there is a frame, or is about to.
    pub(crate) fn has_sleeper(&self) -> bool {
        [self.porch.application_bell(), self.porch.helper_bell()]
            .iter()
            .any(|it| it.awaits_frames())
    }
}

/// The threads that turn news on a network into a ring of the bells, so that a sleeper waits in one
/// place.
pub(crate) struct Lookouts {
    sockets: Arc<tcp::Sockets>,
    fabric: Option<ofi::Lookout>,
}

impl Lookouts {
    pub(crate) fn ring_on_news(&self) {
        self.sockets.ring_on_news();
        self.fabric.iter().for_each(ofi::Lookout::ring_on_news);
    }
}

/// This process's ends of the networks.
pub(crate) struct Wires {
    station: Arc<Station>,
    tcp: tcp::Endpoint,
    fabric: Option<ofi::Endpoint>,
}

impl Wires {
    pub(crate) fn new(
        shm: &shm::Endpoint,
        network: Arc<Network>,
        abort: Abort,
    ) -> io::Result<Self> {
        let (me, porch) = (shm.identity().0, shm.host.porch());
        let station = Station { me, network, abort, porch: porch.clone(), stirred: false.into() };
        let station = Arc::new(station);
        let fabric = station.network.uses_fabric().then(|| ofi::Endpoint::open(station.clone()));
        let (fabric, name) = fabric.transpose()?.unzip();
        let line = station.network.site_of(me.rank).listen(me, name.unwrap_or_default())?;
        let tcp = tcp::Endpoint::new(station.clone(), line)?;
        let lookout = fabric.as_ref().map(ofi::Endpoint::lookout);
        porch.set_lookouts(Lookouts { sockets: tcp.sockets(), fabric: lookout });
        Ok(Self { station, tcp, fabric })
    }
}

pub(crate) struct Endpoint {
    pub(crate) shm: shm::Endpoint,
    wires: Wires,
    /// The other jobs that have been attached since the network came into use.
    others: FxHashMap<JobId, Arc<Network>>,
    /// Where the last frame came from.
    source: Way,
    polls: u32,
}

impl Endpoint {
    pub(crate) fn new(shm: shm::Endpoint, wires: Wires) -> Self {
        Self { shm, wires, others: FxHashMap::default(), source: Way::Tcp, polls: 0 }
    }

    pub(crate) fn identity(&self) -> (ProcessId, u32) {
        (self.wires.station.me, self.wires.station.network.size())
    }

    pub(crate) fn attach(&mut self, job: JobId, network: Arc<Network>) {
        self.wires.tcp.attach(job, network.clone());
        self.others.insert(job, network);
    }

    fn way(&self, peer: ProcessId) -> Way {
        let Station { me, network, .. } = &*self.wires.station;
        let theirs = if peer.job == me.job { Some(network) } else { self.others.get(&peer.job) };
        match theirs {
            Some(theirs) if peer != *me && !network.shares_memory(me.rank, theirs, peer.rank) => {
                if peer.job == me.job && self.wires.fabric.is_some() {
                    Way::Fabric
                } else {
                    Way::Tcp
                }
            }
            _ => Way::Memory,
        }
    }

    pub(crate) fn is_distant(&self, peer: ProcessId) -> bool {
        self.way(peer) != Way::Memory
    }

    pub(crate) fn takes_pushes(&self, peer: ProcessId) -> bool {
        self.way(peer) == Way::Tcp
    }

    fn fabric(&mut self) -> &mut ofi::Endpoint {
        self.wires.fabric.as_mut().expect("it was chosen")
    }

    #[inline(never)]
    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        Link { path, is_followed }: &mut Link,
        label: Label,
        len: usize,
        fill: impl FnOnce(Room),
    ) -> bool {
        match if path.is_some() { Way::Memory } else { self.way(to) } {
            Way::Memory => self.shm.try_send(to, path, label, len, fill),
            Way::Tcp => self.wires.tcp.try_send(to, label, len, *is_followed, cached(fill)),
            Way::Fabric => self.fabric().try_send(to.rank, label, len, cached(fill)),
        }
    }

    pub(crate) fn expect(&mut self, parcel: Parcel) {
        match self.way(parcel.peer) {
            Way::Fabric => self.fabric().expect(parcel),
            _ => self.wires.tcp.expect(parcel),
        }
    }

    pub(crate) fn dispatch(&mut self, parcel: Parcel) {
        match self.way(parcel.peer) {
            Way::Fabric => self.fabric().dispatch(parcel),
            _ => self.wires.tcp.dispatch(parcel),
        }
    }

    #[inline(never)]
    pub(crate) fn poll(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        let stirred = &self.wires.station.stirred;
        let is_stirred = stirred.load(Relaxed) && stirred.swap(false, Acquire);
        let is_due = is_stirred || self.polls.is_multiple_of(POLLS_PER_LOOK);
        if !is_due && self.poll_memory() {
            return true;
        }
        // Where each fruitless poll is followed by a yield, a system call more is little.
        let is_thorough = is_due || self.shm.host.is_crowded();
        let is_likely = self.source != Way::Memory || self.wires.tcp.is_under_way();
        ((is_thorough || is_likely) && self.poll_wires(is_thorough))
            || (is_due && self.poll_memory())
    }

    #[inline(always)]
    fn poll_memory(&mut self) -> bool {
        let found = self.shm.poll();
        if found && std::mem::replace(&mut self.source, Way::Memory) != Way::Memory {
            // The networks may hold more frames, of which their threads will give no further news.
            self.wires.station.stirred.store(true, Relaxed);
        }
        found
    }

    fn poll_wires(&mut self, is_thorough: bool) -> bool {
        let Wires { tcp, fabric, .. } = &mut self.wires;
        // Beside libfabric, sockets are only for other jobs.
        let has_sockets = fabric.is_none() || !self.others.is_empty();
        let from_fabric = |fabric: &mut Option<ofi::Endpoint>| {
            fabric.as_mut().is_some_and(ofi::Endpoint::poll).then_some(Way::Fabric)
        };
        let mut from_socket = || (has_sockets && tcp.poll(is_thorough)).then_some(Way::Tcp);
        let found = match self.source {
            Way::Fabric => from_socket().or_else(|| from_fabric(fabric)),
            _ => from_fabric(fabric).or_else(from_socket),
        };
        self.source = found.unwrap_or(self.source);
        found.is_some()
    }

    #[inline(always)]
    pub(crate) fn frame(&mut self) -> Frame {
        // Field by field, so that the caller's frame stays in registers when it is not ours.
        let Frame { from, label: [a, b, c], data, len } = self.found();
        Frame { from, label: [a, b, c], data, len }
    }

    #[inline(never)]
    fn found(&mut self) -> Frame {
        match self.source {
            Way::Memory => self.shm.frame(),
            Way::Tcp => self.wires.tcp.frame(),
            Way::Fabric => self.fabric().frame(),
        }
    }

    /// Shared memory, if the last frame came that way.
    #[inline(always)]
    pub(crate) fn memory_last_read(&self) -> Option<&shm::Endpoint> {
        (self.source == Way::Memory).then_some(&self.shm)
    }

    #[inline(never)]
    pub(crate) fn release(&mut self) {
        match self.source {
            Way::Memory => self.shm.release(),
            Way::Tcp => self.wires.tcp.release(),
            Way::Fabric => self.fabric().release(),
        }
    }

    pub(crate) fn has_unsent(&self) -> bool {
        self.wires.tcp.has_unsent() || self.wires.fabric.iter().any(ofi::Endpoint::has_unsent)
    }

    pub(crate) fn has_unacknowledged(&self) -> bool {
        self.wires.tcp.has_unacknowledged()
    }

    pub(crate) fn close(&mut self) {
        self.wires.tcp.close();
        self.wires.fabric.iter_mut().for_each(ofi::Endpoint::close);
    }
}
