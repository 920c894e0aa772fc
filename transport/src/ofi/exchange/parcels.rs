//! Parcels, which the receiver reads out of the sender's memory.

use super::{Arrival, Errand, Exchange, FETCHED, REGION};
use crate::Parcel;
use crate::ofi::fabric::Region;
use crate::ofi::sys;

const LONGEST_READ: usize = 4 << 20;

pub(super) struct Expected {
    parcel: Parcel,
    missing: usize,
    /// Once the sender has said where the bytes are: its serial number, and our registration.
    source: Option<(u64, Region)>,
}

impl Exchange {
    pub(in crate::ofi) fn expect(&mut self, parcel: Parcel) {
        self.expected.insert(parcel.ticket, Expected { parcel, missing: parcel.len, source: None });
    }

    pub(in crate::ofi) fn dispatch(&mut self, parcel: Parcel) {
        if self.peers.entry(parcel.peer.rank).or_default().has_left {
            return self.report(parcel);
        }
        let region = self.register(parcel, sys::FI_REMOTE_READ);
        self.serial = self.serial.wrapping_add(1);
        let label =
            [u64::from(self.serial) << 32 | u64::from(parcel.ticket), region.origin, region.key()];
        self.dispatched.insert(self.serial, (parcel, region));
        self.queue(parcel.peer.rank, Errand::Message { kind: REGION, label, bytes: Vec::new() });
    }

    fn register(&mut self, parcel: Parcel, access: u32) -> Region {
        // SAFETY: a parcel's bytes are ours until it is reported, and its region goes before that.
        let region = unsafe { self.fabric.register(parcel.data, parcel.len, access) };
        region
            .unwrap_or_else(|error| self.fail(&format!("cannot use {} bytes", parcel.len), &error))
    }

    pub(super) fn report(&mut self, mut parcel: Parcel) {
        let frame = parcel.advance(parcel.len);
        self.arrivals.push_back(Arrival { frame, weight: 0, slot: None, _copy: Vec::new() });
    }

    pub(super) fn fetch(&mut self, from: u32, ticket: u32, serial: u64, origin: u64, key: u64) {
        let parcel = self.expected[&ticket].parcel;
        let (region, longest) =
            (self.register(parcel, sys::FI_READ), self.fabric.longest.min(LONGEST_READ));
        for start in (0..parcel.len).step_by(longest) {
            let (len, address) = (longest.min(parcel.len - start), origin + start as u64);
            let span = region.span(parcel.data.wrapping_add(start), len);
            self.queue(from, Errand::Read { ticket, span, len, address, key });
        }
        self.expected.insert(
            ticket,
            Expected { parcel, missing: parcel.len, source: Some((serial, region)) },
        );
    }

    pub(super) fn note_read(&mut self, ticket: u32, len: usize) {
        let expected = self.expected.get_mut(&ticket).expect("a read has a parcel");
        expected.missing -= len;
        if expected.missing == 0
            && let Some(Expected { parcel, source: Some((serial, _)), .. }) =
                self.expected.remove(&ticket)
        {
            let label = [serial, 0, 0];
            self.queue(
                parcel.peer.rank,
                Errand::Message { kind: FETCHED, label, bytes: Vec::new() },
            );
            self.report(parcel);
        }
    }
}
