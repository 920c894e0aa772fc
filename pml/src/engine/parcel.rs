//! Having a network move an offered message straight from one buffer to the other.

use bootstrap::ProcessId;
use datatype::Cursor;
use transport::Parcel;

use super::Engine;
use crate::RequestId;
use crate::request::Stage;
use crate::wire::{Header, Kind, Offer, SHORTEST_PARCEL, Sequence};

impl Engine {
    /// Has a matched receive filled by a parcel, if that is possible and pays. Returns whether it
    /// will be.
    pub(super) fn expect_parcel(
        &mut self,
        id: RequestId,
        from: ProcessId,
        ticket: u32,
        Offer { len, address, .. }: Offer,
    ) -> bool {
        let request = &self.requests[id];
        let Some((data, room)) = request.buffer.span() else { return false };
        if address == 0
            || !(SHORTEST_PARCEL..=room).contains(&len)
            || !self.transport.is_distant(from)
        {
            return false;
        }
        self.requests[id].stage = Stage::Moving { missing: len };
        let parcel = self.parcel(id, from, ticket, data, len);
        // SAFETY: the receive's cursor vouches for the buffer until the request is done, which is
        // when all bytes have been reported.
        unsafe { self.transport.expect(parcel) };
        true
    }

    pub(super) fn dispatch_parcel(
        &mut self,
        send: RequestId,
        to: ProcessId,
        ticket: u32,
        data: &Cursor,
    ) {
        let (data, len) = data.span().expect("the offer gave an address");
        self.requests[send].stage = Stage::Moving { missing: len };
        let parcel = self.parcel(send, to, ticket, data, len);
        // SAFETY: as in `expect_parcel`.
        unsafe { self.transport.dispatch(parcel) };
    }

    pub(super) fn parcel(
        &mut self,
        id: RequestId,
        peer: ProcessId,
        ticket: u32,
        data: *mut u8,
        len: usize,
    ) -> Parcel {
        self.parcels += 1;
        let label = Header::control(Kind::Moved, id.bits()).label(Sequence::default());
        Parcel { peer, ticket, data, len, label }
    }

    pub(super) fn on_moved(&mut self, header: Header) {
        let (id, moved) = (RequestId::from_bits(header.detail), header.envelope.context.bits());
        match &mut self.requests[id].stage {
            &mut Stage::Offered { to, .. } => self.on_pushed(to, moved as usize),
            Stage::Moving { missing } => {
                *missing -= moved as usize;
                if *missing == 0 {
                    self.parcels -= 1;
                    self.finish(id);
                }
            }
            _ => panic!("bytes have moved for a request that has no parcel"),
        }
        // No peer has counted this frame as sent.
        self.counters.frames_consumed = self.counters.frames_consumed.wrapping_sub(1);
    }
}
