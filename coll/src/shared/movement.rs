//! Moving data through a huddle. It is cut by packed bytes, because ranks may describe it with
//! different types.
//!
//! Each function has [the crate's rules](crate#safety) for its contract, and blocks that are equal
//! and not empty. It writes only its own slots of a turn before the meeting, and reads the others'
//! only after it.

use datatype::{Cursor, Datatype};
use pml::{Failure, Pml};

use super::Huddle;
use super::terms::{Purpose, Terms};
use crate::Buffer;

/// A call's own references to its types. Once a peer has left the call, another thread of this
/// process can know that it has begun here, and free them.
struct Types(Option<Datatype>, Datatype);

impl Types {
    fn of(send: Option<Buffer>, recv: Buffer) -> Self {
        Self(send.map(|send| send.datatype.clone()), recv.datatype.clone())
    }

    fn lend(&self, send: Option<Buffer>, recv: Buffer) -> (Option<Buffer<'_>>, Buffer<'_>) {
        let with = |Buffer { base, count, .. }, datatype| Buffer { base, count, datatype };
        let send = send.zip(self.0.as_ref()).map(|(send, datatype)| with(send, datatype));
        (send, with(recv, &self.1))
    }
}

impl Huddle {
    /// The root writes each piece while the others read the one before.
    pub unsafe fn bcast(&self, pml: &Pml, data: Buffer, root: u32) -> Result<(), Failure> {
        let (len, mut data) = (data.packed_len(), Cursor::from(data));
        for (piece, mut turn) in self.turns(len, 1) {
            if self.me == root {
                // SAFETY: see the module's.
                unsafe { data.pack(turn.for_all(root), piece.len()) };
            }
            turn.meet(pml, Terms::new(Purpose::Bcast, root, len))?;
            if self.me != root {
                // SAFETY: see the module's.
                unsafe { data.unpack(turn.for_all(root), piece.len()) };
            }
        }
        Ok(())
    }

    pub unsafe fn allgather(
        &self,
        pml: &Pml,
        send: Option<Buffer>,
        recv: Buffer,
    ) -> Result<(), Failure> {
        let types = Types::of(send, recv);
        let (send, recv) = types.lend(send, recv);
        let (len, own) = (recv.packed_len(), recv.block(self.me));
        let terms = Terms::new(Purpose::Allgather, 0, len);
        // SAFETY: see the module's.
        if unsafe { self.exchange_on_loan(pml, terms, send, 0, recv) }? {
            return Ok(());
        }
        for (piece, mut turn) in self.turns(len, 1) {
            let of = |block: Buffer| block.packed_range(piece.clone());
            // SAFETY: see the module's.
            unsafe { of(send.unwrap_or(own)).pack(turn.for_all(self.me), piece.len()) };
            turn.meet(pml, terms)?;
            if let Some(send) = send {
                of(own).copy_from(&mut of(send));
            }
            for peer in self.others() {
                // SAFETY: see the module's.
                unsafe { of(recv.block(peer)).unpack(turn.for_all(peer), piece.len()) };
            }
        }
        Ok(())
    }

    pub unsafe fn alltoall(
        &self,
        pml: &Pml,
        send: Option<Buffer>,
        recv: Buffer,
    ) -> Result<(), Failure> {
        let types = Types::of(send, recv);
        let (send, recv) = types.lend(send, recv);
        let (len, me) = (recv.packed_len(), self.me);
        let terms = Terms::new(Purpose::Alltoall, 0, len);
        let all = send.map(|first| first.blocks(0..self.size));
        // SAFETY: see the module's.
        if unsafe { self.exchange_on_loan(pml, terms, all, me as usize * len, recv) }? {
            return Ok(());
        }
        for (piece, mut turn) in self.turns(len, self.size - 1) {
            let of = |first: Buffer, rank| first.block(rank).packed_range(piece.clone());
            for peer in self.others() {
                // SAFETY: see the module's.
                unsafe { of(send.unwrap_or(recv), peer).pack(turn.between(me, peer), piece.len()) };
            }
            turn.meet(pml, terms)?;
            for peer in self.others() {
                // SAFETY: see the module's.
                unsafe { of(recv, peer).unpack(turn.between(peer, me), piece.len()) };
            }
            if let Some(send) = send {
                of(recv, me).copy_from(&mut of(send, me));
            }
        }
        Ok(())
    }
}
