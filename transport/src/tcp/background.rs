//! The two threads that do for the sockets what has to wait, whether or not the application is in MPI.
//!
//! The dialler opens connections. The lookout takes in the ones that peers open, writes what a full
//! socket had no room for, and turns news on any socket into a ring of the bells, so that a sleeper
//! still waits on one futex.

use std::io;
use std::net::TcpStream;
use std::os::fd::AsFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use bootstrap::ProcessId;
use bootstrap::network::{Line, Network};
use os::poller::{Poller, Readiness};
use os::thread::spawn_without_signals;
use rustc_hash::FxHashMap;

use super::outbound::Outbound;
use super::{Abort, lock};
use crate::Porch;

/// The lookout's tokens. Lower ones are ranks whose socket has room again.
const LINE: u64 = 1 << 32;
const READABLE: u64 = LINE + 1;

/// What the threads share with the holder of the transport.
pub(crate) struct Sockets {
    pub(super) me: ProcessId,
    pub(super) network: Network,
    /// The inbound connections, each with its sender's rank for a token.
    pub(super) readable: Poller,
    /// Those of them that have never been read. `None` once the transport has closed.
    pub(super) arrivals: Mutex<Option<FxHashMap<u32, TcpStream>>>,
    /// Whether the lookout has seen bytes come since the last look at `readable`.
    pub(super) stirred: AtomicBool,
    /// For how many peers there are bytes that the kernel does not have yet.
    pub(super) unsent: AtomicUsize,
    lookout: Poller,
    connected: Mutex<FxHashMap<u32, Arc<Outbound>>>,
    porch: Porch,
    abort: Abort,
}

impl Sockets {
    /// Starts the threads. The dialler connects what it is sent.
    pub(super) fn start(
        me: ProcessId,
        network: Network,
        porch: Porch,
        abort: Abort,
    ) -> io::Result<(Arc<Self>, Sender<Arc<Outbound>>)> {
        let (line, readable, lookout) = (network.listen(me)?, Poller::new()?, Poller::new()?);
        lookout.add(&line, LINE)?;
        let sockets = Arc::new(Self {
            me,
            network,
            readable,
            arrivals: Mutex::new(Some(FxHashMap::default())),
            stirred: AtomicBool::new(false),
            unsent: AtomicUsize::new(0),
            lookout,
            connected: Mutex::default(),
            porch,
            abort,
        });
        let (dialler, orders) = channel();
        let (one, other) = (sockets.clone(), sockets.clone());
        spawn_without_signals("oxmpi-dialler", move || one.dial(&orders))?;
        spawn_without_signals("oxmpi-lookout", move || other.look_out(line))?;
        Ok((sockets, dialler))
    }

    /// Has the bells rung once, as soon as there is something to read.
    pub(crate) fn ring_when_readable(&self) {
        self.watch(self.readable.as_fd(), READABLE, Readiness::Readable);
    }

    pub(super) fn flush_when_writable(&self, stream: &TcpStream, to: u32) {
        self.watch(stream, to.into(), Readiness::Writable);
    }

    fn watch(&self, fd: impl AsFd, token: u64, readiness: Readiness) {
        if let Err(error) = self.lookout.report_once(fd, token, readiness) {
            (self.abort)(&format!("cannot watch a socket: {error}"));
        }
    }

    /// Hangs up on the callers that have not been heard, and on all later ones.
    pub(super) fn close(&self) {
        *lock(&self.arrivals) = None;
    }

    /// Ends the job because of what happened between this rank and `peer`.
    pub(super) fn fail(&self, what: &str, peer: u32, error: &io::Error) -> ! {
        (self.abort)(&format!("{what} rank {peer} on {}: {error}", self.network.host_name(peer)))
    }

    fn dial(&self, orders: &Receiver<Arc<Outbound>>) {
        let mut network = self.network.clone();
        for outbound in orders {
            let stream = network
                .connect(self.me, outbound.to)
                .and_then(|stream| stream.set_nonblocking(true).map(|()| stream))
                .unwrap_or_else(|error| self.fail("cannot reach", outbound.to, &error));
            lock(&self.connected).insert(outbound.to, outbound.clone());
            outbound.resume(self, Some(stream));
            self.porch.ring();
        }
    }

    fn look_out(&self, mut line: Line) {
        let error = loop {
            if let Err(error) = self.serve_event(&mut line) {
                break error;
            }
        };
        if lock(&self.arrivals).is_some() {
            (self.abort)(&format!("cannot take TCP connections: {error}"));
        }
    }

    fn serve_event(&self, line: &mut Line) -> io::Result<()> {
        match self.lookout.next(None)? {
            None | Some(LINE) => return self.answer(line),
            Some(READABLE) => self.stirred.store(true, Relaxed),
            Some(rank) => {
                let outbound = lock(&self.connected)[&(rank as u32)].clone();
                outbound.resume(self, None);
            }
        }
        self.porch.ring();
        Ok(())
    }

    fn answer(&self, line: &mut Line) -> io::Result<()> {
        while let Some((from, stream)) = line.try_answer()? {
            if let Some(arrivals) = &mut *lock(&self.arrivals) {
                stream.set_nonblocking(true)?;
                self.readable.add(&stream, from.into())?;
                arrivals.insert(from, stream);
            }
        }
        Ok(())
    }
}
