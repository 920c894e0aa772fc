//! A simulated network for tests: many ranks in one thread, with seeded delays, reordering and
//! refusals.

use std::sync::{Arc, Mutex, MutexGuard};

use bootstrap::{JobId, ProcessId};

use crate::{Frame, Kind, Label, Other, Transport};

/// How many frames may be on their way to one rank.
const CAPACITY: usize = 48;

/// One attempt in this many, to send or to receive, fails for no reason.
const BAD_LUCK: u32 = 4;

/// The wires between simulated ranks.
#[derive(Clone)]
pub struct Network(Arc<Mutex<Wires>>);

struct Wires {
    luck: fastrand::Rng,
    /// By destination.
    in_flight: Vec<Vec<Packet>>,
    frames: usize,
}

#[derive(Default)]
struct Packet {
    from: u32,
    label: Label,
    bytes: Vec<u8>,
}

impl Network {
    /// The job that simulated ranks belong to.
    pub const JOB: JobId = JobId(0);

    /// A network whose whole behaviour follows from `seed`.
    pub fn new(ranks: u32, seed: u64) -> Self {
        let in_flight = (0..ranks).map(|_| Vec::new()).collect();
        let wires = Wires { luck: fastrand::Rng::with_seed(seed), in_flight, frames: 0 };
        Self(Arc::new(Mutex::new(wires)))
    }

    /// The end that `rank` holds.
    pub fn transport(&self, rank: u32) -> Transport {
        Transport(Kind::Other(Other::Sim(Port {
            network: self.clone(),
            rank,
            received: Packet::default(),
        })))
    }

    /// Whether every frame sent has been received.
    pub fn is_quiet(&self) -> bool {
        self.wires().frames == 0
    }

    fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().expect("a simulated rank panicked")
    }
}

pub(crate) struct Port {
    network: Network,
    rank: u32,
    received: Packet,
}

impl Port {
    pub(crate) fn identity(&self) -> (ProcessId, u32) {
        let size = self.network.wires().in_flight.len() as u32;
        (ProcessId { job: Network::JOB, rank: self.rank }, size)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let wires = &mut *self.network.wires();
        let in_flight = &mut wires.in_flight[to.rank as usize];
        if in_flight.len() == CAPACITY || wires.luck.u32(..BAD_LUCK) == 0 {
            return false;
        }
        let mut bytes = vec![0; len];
        fill(bytes.as_mut_ptr());
        in_flight.push(Packet { from: self.rank, label, bytes });
        wires.frames += 1;
        true
    }

    #[cold]
    pub(crate) fn poll(&mut self) -> bool {
        let wires = &mut *self.network.wires();
        let in_flight = &mut wires.in_flight[self.rank as usize];
        if in_flight.is_empty() || wires.luck.u32(..BAD_LUCK) == 0 {
            return false;
        }
        self.received = in_flight.swap_remove(wires.luck.usize(..in_flight.len()));
        wires.frames -= 1;
        true
    }

    #[inline(always)]
    pub(crate) fn frame(&self) -> Frame {
        let Packet { from, label, ref bytes } = self.received;
        let from = ProcessId { job: Network::JOB, rank: from };
        Frame { from, label, data: bytes.as_ptr(), len: bytes.len() }
    }
}
