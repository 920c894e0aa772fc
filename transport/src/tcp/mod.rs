//! TCP for the ranks that shared memory does not reach, and shared memory for the rest.
//!
//! A connection carries frames one way, and its sender opens it on first use. So two ranks that dial
//! at once have nothing to settle, and a sender that exits has nothing unread, which would make the
//! kernel reset the connection and discard its last frames.
//!
//! Whoever holds the transport reads and writes the sockets itself. What has to wait is left to the
//! threads of `background`.

mod background;
mod inbound;
mod outbound;
#[cfg(all(test, not(loom)))]
mod tests;

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bootstrap::ProcessId;
use bootstrap::network::Network;
use rustc_hash::FxHashMap;

pub(crate) use self::background::Sockets;
use self::inbound::Inbound;
use self::outbound::Outbound;
use crate::{Frame, Label, shm};

/// What stands before a frame's bytes: its label and its length, as little-endian words.
const HEADER: usize = size_of::<Label>() + size_of::<u64>();

/// While frames come through shared memory, one poll in this many pays for a system call.
const POLLS_PER_LOOK: u32 = 32;

/// Ends the job for a reason, when frames can no longer be delivered.
pub type Abort = fn(&str) -> !;

pub(crate) struct Endpoint {
    pub(crate) shm: shm::Endpoint,
    sockets: Arc<Sockets>,
    dialler: Sender<Arc<Outbound>>,
    inbound: Inbound,
    outbound: FxHashMap<u32, Arc<Outbound>>,
    /// Whether the frame last found came from a socket.
    from_socket: bool,
    polls: u32,
}

impl Endpoint {
    pub(crate) fn new(mut shm: shm::Endpoint, network: Network, abort: Abort) -> io::Result<Self> {
        if network.tcp_only {
            shm.host.forbid_reading();
        }
        let (sockets, dialler) =
            Sockets::start(shm.identity().0, network, shm.host.porch(), abort)?;
        shm.host.set_sockets(sockets.clone());
        let (inbound, outbound) = (Inbound::new(), FxHashMap::default());
        Ok(Self { shm, sockets, dialler, inbound, outbound, from_socket: true, polls: 0 })
    }

    #[inline(never)]
    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        path: &mut Option<shm::Path>,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let Sockets { me, network, .. } = &*self.sockets;
        if to.job != me.job || !network.separates(me.rank, to.rank) {
            return self.shm.try_send(to, path, label, len, fill);
        }
        let outbound = self.outbound.entry(to.rank).or_insert_with(|| {
            let outbound = Arc::new(Outbound::new(to.rank));
            self.dialler.send(outbound.clone()).expect("the dialler lasts as long as its channel");
            outbound
        });
        outbound.try_send(&self.sockets, label, len, fill)
    }

    #[inline(never)]
    pub(crate) fn poll(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        let is_due =
            self.polls.is_multiple_of(POLLS_PER_LOOK) || self.sockets.stirred.load(Relaxed);
        if !is_due && self.shm.poll() {
            self.from_socket = false;
            return true;
        }
        let found = self.inbound.has_frame()
            || ((is_due || self.from_socket) && self.inbound.read(&self.sockets));
        self.from_socket |= found;
        if !found && is_due && self.shm.poll() {
            self.from_socket = false;
            return true;
        }
        found
    }

    #[inline(always)]
    pub(crate) fn frame(&mut self) -> Frame {
        // Field by field, so that the caller's frame stays in registers when it is not ours.
        let Frame { from, label: [a, b, c], data, len } = self.found();
        Frame { from, label: [a, b, c], data, len }
    }

    #[inline(never)]
    fn found(&mut self) -> Frame {
        if self.from_socket { self.inbound.frame(self.sockets.me.job) } else { self.shm.frame() }
    }

    #[inline(never)]
    pub(crate) fn release(&mut self) {
        if self.from_socket { self.inbound.release() } else { self.shm.release() }
    }

    pub(crate) fn has_unsent(&self) -> bool {
        self.sockets.unsent.load(Relaxed) > 0
    }

    pub(crate) fn close(&mut self) {
        self.sockets.close();
        self.inbound = Inbound::new();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
