//! A simulated network for tests: many ranks in one thread, with seeded delays, reordering and
//! refusals.

use std::sync::{Arc, Mutex, MutexGuard};

use bootstrap::{JobId, ProcessId};
use rustc_hash::FxHashMap;

use crate::{Frame, Kind, Label, Other, Transport};

/// How many frames may be on their way to one rank.
const CAPACITY: usize = 48;

/// One attempt in this many, to send or to receive, fails for no reason.
const BAD_LUCK: u32 = 4;

/// The wires between simulated ranks.
#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Wires>>);

#[derive(Default)]
struct Wires {
    luck: fastrand::Rng,
    /// By destination.
    in_flight: Vec<Vec<Packet>>,
    frames: usize,
    /// In lockstep, the frames that were sent in this round, and their destinations.
    held: Option<Vec<(u32, Packet)>>,
    /// By sender and destination, if it is in lockstep.
    bytes: FxHashMap<(u32, u32), usize>,
    job: Option<JobId>,
}

#[derive(Default)]
struct Packet {
    from: u32,
    label: Label,
    bytes: Vec<u8>,
}

impl Network {
    /// The network of `job`, whose whole behaviour follows from `seed`.
    pub fn new(job: JobId, ranks: u32, seed: u64) -> Self {
        let in_flight = (0..ranks).map(|_| Vec::new()).collect();
        let luck = fastrand::Rng::with_seed(seed);
        Self(Arc::new(Mutex::new(Wires { luck, in_flight, job: Some(job), ..Wires::default() })))
    }

    /// From now on no frame is refused, and each arrives in the round after it was sent.
    pub fn go_in_lockstep(&self) {
        self.wires().held = Some(Vec::new());
    }

    /// Starts the next round. Returns the ranks that have frames in it, with repeats.
    pub fn next_round(&self) -> Vec<u32> {
        let wires = &mut *self.wires();
        let held = wires.held.as_mut().map(std::mem::take).unwrap_or_default();
        let deliver = |(to, packet): (u32, Packet)| {
            wires.in_flight[to as usize].push(packet);
            to
        };
        held.into_iter().rev().map(deliver).collect()
    }

    /// The bytes that have gone in lockstep since the last call, by sender and destination.
    pub fn take_traffic(&self) -> FxHashMap<(u32, u32), usize> {
        std::mem::take(&mut self.wires().bytes)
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

#[derive(Default)]
pub(crate) struct Port {
    network: Network,
    rank: u32,
    received: Packet,
}

impl Port {
    pub(crate) fn identity(&self) -> (ProcessId, u32) {
        let size = self.network.wires().in_flight.len() as u32;
        (self.process(self.rank), size)
    }

    #[cold]
    fn process(&self, rank: u32) -> ProcessId {
        ProcessId { job: self.network.wires().job.expect("a network in use has a job"), rank }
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
        if wires.held.is_none() && (in_flight.len() == CAPACITY || wires.luck.u32(..BAD_LUCK) == 0)
        {
            return false;
        }
        let mut bytes = vec![0; len];
        fill(bytes.as_mut_ptr());
        let packet = Packet { from: self.rank, label, bytes };
        match &mut wires.held {
            Some(held) => {
                *wires.bytes.entry((self.rank, to.rank)).or_default() += len;
                held.push((to.rank, packet));
            }
            None => in_flight.push(packet),
        }
        wires.frames += 1;
        true
    }

    #[cold]
    pub(crate) fn poll(&mut self) -> bool {
        let wires = &mut *self.network.wires();
        let in_flight = &mut wires.in_flight[self.rank as usize];
        let is_random = wires.held.is_none();
        if in_flight.is_empty() || (is_random && wires.luck.u32(..BAD_LUCK) == 0) {
            return false;
        }
        let place =
            if is_random { wires.luck.usize(..in_flight.len()) } else { in_flight.len() - 1 };
        self.received = in_flight.swap_remove(place);
        wires.frames -= 1;
        true
    }

    #[inline(always)]
    pub(crate) fn frame(&self) -> Frame {
        let Packet { from, label, ref bytes } = self.received;
        Frame { from: self.process(from), label, data: bytes.as_ptr(), len: bytes.len() }
    }
}
