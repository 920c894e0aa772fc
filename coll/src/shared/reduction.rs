//! Reducing in a huddle, straight out of the peers' desks and in rank order.
//!
//! Each function has [the crate's rules](crate#safety) for its contract. Between two meetings, a
//! slot of a turn has either one rank that uses it or none that writes it.

use datatype::{Kernel, Operation};
use os::bytes::copy;
use os::cache::LINE;
use pml::{Failure, Pml};

use super::Huddle;
use super::note::NOTE;
use super::terms::{Purpose, Terms};
use super::turn::Turn;
use crate::Buffer;
use crate::buffer::segments;
use crate::tuning::{PAIRED_BYTES, TURN_BYTES};

const _: () = assert!(*PAIRED_BYTES.end() <= TURN_BYTES);

/// The arguments of a reduction on arrays with no gaps.
pub(crate) struct Operands {
    kernel: Kernel,
    pub(super) input: *const u8,
    /// It may be the input.
    pub(super) output: *mut u8,
    /// The bytes of the output.
    pub len: usize,
}

impl Operands {
    /// There are none for an empty vector, one with gaps, or the user's operation.
    #[inline(always)]
    pub fn new(send: Option<*const u8>, recv: Buffer, operation: &Operation) -> Option<Self> {
        let (kernel, start) = (operation.dense_kernel(recv.datatype)?, recv.datatype.true_lb());
        let (input, output) = (send.unwrap_or(recv.base), recv.base);
        let (input, output) = (input.wrapping_offset(start), output.wrapping_offset(start));
        Some(Self { kernel, input, output, len: recv.packed_len() }).filter(|it| it.len > 0)
    }

    /// # Safety
    /// As for [`Kernel::apply`], on arrays of `len` bytes.
    #[inline(always)]
    pub(super) unsafe fn combine(
        &self,
        left: *const u8,
        right: *const u8,
        out: *mut u8,
        len: usize,
    ) {
        // SAFETY: the caller's. The stride divides a cache line, and so is a power of two.
        unsafe {
            self.kernel.apply(left, right, out, len >> self.kernel.stride().trailing_zeros())
        };
    }
}

/// The first slot that `rank` reads in a turn, which it then has to itself.
fn workplace(turn: &Turn, rank: u32) -> *mut u8 {
    turn.between(u32::from(rank == 0), rank)
}

impl Huddle {
    /// `MPI_Reduce` to `root`, or with none `MPI_Allreduce`. Only a rank that gets the result has
    /// an output.
    #[inline]
    pub unsafe fn reduce(
        &self,
        pml: &Pml,
        operands: Operands,
        root: Option<u32>,
    ) -> Result<(), Failure> {
        let purpose = if root.is_some() { Purpose::Reduce } else { Purpose::Allreduce };
        let terms = Terms::new(purpose, root.unwrap_or(0), operands.len);
        // SAFETY: the caller's.
        unsafe {
            match root {
                None if self.size == 2 && PAIRED_BYTES.contains(&operands.len) => {
                    self.reduce_in_a_pair(pml, terms, &operands)
                }
                None if operands.len <= NOTE => self.meet_to_reduce(pml, terms, &operands),
                _ => self.reduce_in_shares(
                    pml,
                    terms,
                    &operands,
                    root.is_none_or(|it| it == self.me),
                ),
            }
        }
    }

    /// Both ranks reduce everything. No more bytes cross between them than with shares, and it
    /// saves a meeting and a copy.
    #[inline(never)]
    unsafe fn reduce_in_a_pair(
        &self,
        pml: &Pml,
        terms: Terms,
        operands: &Operands,
    ) -> Result<(), Failure> {
        let (turn, own) = (self.turn_in_areas(operands.len, true), operands.input);
        // SAFETY: see the module's. The vector fits its slot.
        unsafe {
            copy(own, turn.for_all(self.me), operands.len);
            self.meet(pml, terms)?;
            let other = turn.for_all(1 - self.me).cast_const();
            let (left, right) = if self.me == 0 { (own, other) } else { (other, own) };
            operands.combine(left, right, operands.output, operands.len);
        }
        Ok(())
    }

    /// Each rank reduces one share of a slab, and leaves the result in lines that it has just read.
    #[inline(never)]
    unsafe fn reduce_in_shares(
        &self,
        pml: &Pml,
        terms: Terms,
        operands: &Operands,
        has_output: bool,
    ) -> Result<(), Failure> {
        let (me, size, &Operands { input, output, len, .. }) =
            (self.me, self.size as usize, operands);
        for slab in segments(len, self.longest_piece(self.size - 1) * size) {
            let longest = slab.len().div_ceil(size).next_multiple_of(LINE);
            let share = |rank: u32| {
                let start = slab.end.min(slab.start + rank as usize * longest);
                (start, longest.min(slab.end - start))
            };
            // The results bring the lines back to their first writers.
            let turn = self.turn_in_areas(longest, false);
            // SAFETY: see the module's. Shares lie within the buffers, and fit their slots.
            unsafe {
                let fetch = |rank| {
                    let (start, len) = share(rank);
                    copy(workplace(&turn, rank), output.add(start), len);
                };
                for (peer, (start, len)) in self.others().map(|peer| (peer, share(peer))) {
                    copy(input.add(start), turn.between(me, peer), len);
                }
                self.meet(pml, terms)?;
                let (start, len) = share(me);
                self.fold(&turn, operands, input.add(start), workplace(&turn, me), len);
                if has_output {
                    fetch(me);
                }
                self.meet(pml, terms)?;
                if has_output {
                    self.others().for_each(fetch);
                }
            }
        }
        Ok(())
    }

    /// The input has a block as long as the output for each rank.
    pub unsafe fn reduce_scatter(&self, pml: &Pml, operands: Operands) -> Result<(), Failure> {
        let Operands { input, output, len, .. } = operands;
        for (piece, mut turn) in self.turns(len, self.size - 1) {
            // SAFETY: see the module's. In place, the output is the piece of the first block, which
            // is spent.
            unsafe {
                let of_block = |rank: u32| input.add(rank as usize * len + piece.start);
                for peer in self.others() {
                    copy(of_block(peer), turn.between(self.me, peer), piece.len());
                }
                turn.meet(pml, Terms::new(Purpose::ReduceScatter, 0, len))?;
                self.fold(
                    &turn,
                    &operands,
                    of_block(self.me),
                    output.add(piece.start),
                    piece.len(),
                );
            }
        }
        Ok(())
    }

    /// Reduces `own` with the `len` bytes that each peer has for this rank.
    #[inline]
    unsafe fn fold(
        &self,
        turn: &Turn,
        operands: &Operands,
        own: *const u8,
        out: *mut u8,
        len: usize,
    ) {
        let operand =
            |rank| if rank == self.me { own } else { turn.between(rank, self.me).cast_const() };
        let mut left = operand(0);
        for rank in 1..self.size {
            let partial = if rank + 1 == self.size { out } else { workplace(turn, self.me) };
            // SAFETY: the caller's. The workplace is one of the first two operands.
            unsafe { operands.combine(left, operand(rank), partial, len) };
            left = partial;
        }
    }
}
