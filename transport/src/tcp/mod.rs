//! Frames and parcels over TCP.
//!
//! A connection is opened on first use, and both ends read it. A sender writes to the first that it
//! has with a peer, its own or the peer's, and keeps to that. So two ranks that dial at once have
//! nothing to settle: each writes to its own.
//!
//! Whoever holds the transport reads and writes the sockets itself. What has to wait is left to the
//! threads of `background`.

mod background;
mod inbound;
mod loan;
mod outbound;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Sender;

use bootstrap::network::Network;
use bootstrap::switchboard::Line;
use bootstrap::{JobId, ProcessId};
use rustc_hash::FxHashMap;

pub(crate) use self::background::Sockets;
use self::inbound::Inbound;
use self::outbound::Outbound;
use crate::net::Station;
use crate::{Frame, Label, Parcel, lock};

/// What stands before a frame's bytes: its label and its length, as little-endian words.
type Header = [u64; 4];
const HEADER: usize = size_of::<Header>();

/// Marks the length of a piece of a parcel. The first word of its header is the ticket, and the
/// second is not zero if it is on [`loan`].
const PIECE: u64 = 1 << 63;
/// Stands for the length in a receipt, which says that the oldest piece on loan has been read.
const RECEIPT: u64 = 1 << 62;

/// Frames get their turn after this many bytes of a parcel.
const LONGEST_PIECE: usize = 8 << 20;

pub(crate) struct Endpoint {
    sockets: Arc<Sockets>,
    dialler: Sender<Arc<Outbound>>,
    inbound: Inbound,
    outbound: FxHashMap<ProcessId, Arc<Outbound>>,
    /// The frames that tell how parcels are getting on. They come before any other.
    reports: VecDeque<Frame>,
    /// How many bytes of parcels that were sent have yet to be reported.
    unreported: usize,
}

impl Endpoint {
    pub(crate) fn new(station: Arc<Station>, line: Line) -> io::Result<Self> {
        let (sockets, dialler) = Sockets::start(station, line)?;
        let (inbound, outbound, reports) = (Inbound::new(), FxHashMap::default(), VecDeque::new());
        Ok(Self { sockets, dialler, inbound, outbound, reports, unreported: 0 })
    }

    pub(crate) fn sockets(&self) -> Arc<Sockets> {
        self.sockets.clone()
    }

    pub(crate) fn attach(&self, job: JobId, network: Arc<Network>) {
        lock(&self.sockets.networks).insert(job, network);
    }

    fn outbound(&mut self, to: ProcessId) -> (&Arc<Outbound>, &Sockets) {
        let outbound = self.outbound.entry(to).or_insert_with(|| {
            let stream = self.inbound.stream_of(to, &self.sockets);
            let is_connected = stream.is_some();
            let outbound = self.sockets.enrol(to, stream);
            if !is_connected {
                self.dialler.send(outbound.clone()).expect("the dialler outlasts its channel");
            }
            outbound
        });
        (outbound, &self.sockets)
    }

    pub(crate) fn try_send(
        &mut self,
        to: ProcessId,
        label: Label,
        len: usize,
        is_followed: bool,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        let (outbound, sockets) = self.outbound(to);
        outbound.try_send(sockets, label, len, is_followed, fill)
    }

    pub(crate) fn expect(&mut self, parcel: Parcel) {
        self.inbound.expect(parcel);
    }

    pub(crate) fn dispatch(&mut self, parcel: Parcel) {
        self.unreported += parcel.len;
        let (outbound, sockets) = self.outbound(parcel.peer);
        outbound.dispatch(parcel, sockets);
    }

    /// Whether parcels are on the move, so that a poll is likely to find something.
    pub(crate) fn is_under_way(&self) -> bool {
        self.unreported > 0 || self.inbound.is_expecting()
    }

    /// Unless it `is_thorough`, it may look only at the connection that brought the last frame.
    pub(crate) fn poll(&mut self, is_thorough: bool) -> bool {
        if self.unreported > 0 && self.reports.is_empty() {
            self.sockets.write_parcels();
        }
        let found = self.inbound.poll(&self.sockets, is_thorough, &mut self.reports);
        while let Some(peer) = self.inbound.receipts_owed.pop() {
            let (outbound, sockets) = self.outbound(peer);
            outbound.send_receipt(sockets);
        }
        while let Some(peer) = self.inbound.receipts_had.pop() {
            let (outbound, sockets) = self.outbound(peer);
            outbound.end_loan(sockets);
        }
        for peer in self.inbound.departed.drain(..) {
            let closed = || self.sockets.enrol(peer, None);
            self.outbound.entry(peer).or_insert_with(closed).give_up(&self.sockets);
        }
        if self.unreported > 0 {
            for report in lock(&self.sockets.reports).drain(..) {
                self.unreported -= report.label[0] as usize;
                self.reports.push_back(report);
            }
        }
        found || !self.reports.is_empty()
    }

    pub(crate) fn frame(&self) -> Frame {
        self.reports.front().copied().unwrap_or_else(|| self.inbound.frame())
    }

    pub(crate) fn release(&mut self) {
        if self.reports.pop_front().is_none() {
            self.inbound.release();
        }
    }

    pub(crate) fn has_unsent(&self) -> bool {
        self.sockets.unsent.load(Relaxed) > 0
    }

    pub(crate) fn has_unacknowledged(&self) -> bool {
        self.outbound.values().any(|outbound| outbound.has_unacknowledged())
    }

    pub(crate) fn close(&mut self) {
        self.sockets.close();
        self.outbound.values().for_each(|outbound| outbound.give_up(&self.sockets));
        self.inbound.close(&self.sockets);
    }
}
