//! Copying long blocks straight out of the members' heaps.
//!
//! A rank whose send buffer is in its heap comes to the first meeting with the buffer's spot in place
//! of data. Unless all do, that meeting is held again in the usual way. So a program that has no
//! such buffers pays nothing.

use datatype::Cursor;
use pml::{Failure, Nearness, Pml, Spot};

use super::Huddle;
use super::note::NOTE;
use super::terms::Terms;
use crate::Buffer;
use crate::tuning::{
    CROWDED_STREAMED_BYTES, SHORTEST_LENT_BLOCK, STREAMED_BYTES, UNCACHED_LOAN_BYTES,
};

const _: () = assert!(SHORTEST_LENT_BLOCK >= Nearness::SAMPLE);
// A rank whose first turn lies in the reports would take a lender's spot for data.
const _: () = assert!(SHORTEST_LENT_BLOCK > NOTE);

impl Huddle {
    /// Fills each block of `recv` with the part of that member's `send` that starts at `offset`, if
    /// all can lend theirs. Returns whether it did.
    ///
    /// # Safety
    /// See [the crate's rules](crate#safety).
    #[inline(always)]
    pub(super) unsafe fn exchange_on_loan(
        &self,
        pml: &Pml,
        terms: Terms,
        send: Option<Buffer>,
        offset: usize,
        recv: Buffer,
    ) -> Result<bool, Failure> {
        match send {
            // SAFETY: the caller's.
            Some(send) if recv.packed_len() >= SHORTEST_LENT_BLOCK => unsafe {
                self.try_to_lend(pml, terms, send, offset, recv)
            },
            _ => Ok(false),
        }
    }

    /// # Safety
    /// As for [`Self::exchange_on_loan`].
    #[inline(never)]
    unsafe fn try_to_lend(
        &self,
        pml: &Pml,
        terms: Terms,
        send: Buffer,
        offset: usize,
        recv: Buffer,
    ) -> Result<bool, Failure> {
        let Some((own, own_len)) = Cursor::from(send).span() else { return Ok(false) };
        let Some(spot) = pml.heap().locate(own, own_len) else { return Ok(false) };
        let (len, meeting) = (recv.packed_len(), self.next_meeting());
        let is_uncached = len.saturating_mul((self.size as usize).pow(2)) >= UNCACHED_LOAN_BYTES;
        if !is_uncached && !os::lock(&self.nearness).is_hopeful() {
            return Ok(false);
        }
        let place = |rank| self.head(rank).report(meeting).bytes().cast::<Spot>();
        // SAFETY: a report is aligned, and ours is ours to write until its meeting.
        unsafe { place(self.me).write(spot) };
        if !self.meet_to_lend(pml, terms, true)? {
            return Ok(false);
        }
        let received = len.saturating_mul(self.size as usize);
        let is_streamed = match self.tiers {
            Some(_) => received.saturating_add(own_len) >= STREAMED_BYTES,
            None => received >= CROWDED_STREAMED_BYTES,
        };
        // SAFETY: each member's buffer has `len` bytes at `offset`, and it waits for the next
        // meeting. Its report stands until then too.
        let has_all = unsafe {
            fill(recv.block(self.me), own.add(offset), is_streamed);
            self.others().all(|peer| {
                let view = pml.heap().view(place(peer).read(), offset + len);
                let Some(block) = view.as_ref().map(|view| view.start().add(offset)) else {
                    return false;
                };
                if !is_uncached && peer == (self.me + self.size / 2) % self.size {
                    os::lock(&self.nearness).judge(block);
                }
                fill(recv.block(peer), block, is_streamed);
                true
            })
        };
        self.meet_to_lend(pml, terms, has_all)
    }
}

/// # Safety
/// `block` is valid, and as many bytes can be read at `from`, apart from it.
unsafe fn fill(block: Buffer, from: *const u8, is_streamed: bool) {
    let mut room = Cursor::from(block);
    // SAFETY: the caller's.
    unsafe {
        match room.span() {
            Some((to, len)) if is_streamed => os::bytes::stream(from, to, len),
            _ => room.unpack(from, block.packed_len()),
        }
    }
}
