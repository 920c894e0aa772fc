//! The collectives whose blocking form may need no schedule.

use datatype::Operation;
use pml::{Channel, Failure, Pml};

use crate::algorithms::gather::Role;
use crate::shared::Operands;
use crate::tree::Shape;
use crate::tuning::{
    ALLGATHER, ALLREDUCE, ALLTOALL, BARRIER, BCAST, Bcast, GATHER, Medium, REDUCE, REDUCE_SCATTER,
    SCATTER, Table,
};
use crate::{Buffer, Root, Rooted, Schedule, Venue, direct};

/// One rank's arguments, as the constructor of the same name takes them.
///
/// A reduction's operation goes beside it. With nothing to drop, a call stays in registers.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// `MPI_Barrier`.
    Barrier,
    /// `MPI_Bcast`.
    Bcast(Buffer<'a>, Root),
    /// `MPI_Gather`.
    Gather(Rooted<'a, Buffer<'a>>),
    /// `MPI_Scatter`.
    Scatter(Rooted<'a, Buffer<'a>>),
    /// `MPI_Allgather`.
    Allgather(Option<Buffer<'a>>, Buffer<'a>),
    /// `MPI_Alltoall`.
    Alltoall(Option<Buffer<'a>>, Buffer<'a>),
    /// `MPI_Reduce`.
    Reduce(Rooted<'a, Buffer<'a>>),
    /// `MPI_Allreduce`.
    Allreduce(Option<*const u8>, Buffer<'a>),
    /// A reduce-scatter in which all shares are equal.
    ReduceScatter(Option<*const u8>, Buffer<'a>),
}

impl Call<'_> {
    /// Writes the next collective on `channel`.
    ///
    /// # Safety
    /// See [the crate's rules](crate#safety).
    #[inline(always)]
    pub unsafe fn schedule(self, channel: &Channel, operation: &Operation) -> Schedule {
        // SAFETY: the caller's.
        unsafe {
            match self {
                Self::Barrier => crate::barrier(channel),
                Self::Bcast(data, root) => crate::bcast(channel, data, root),
                Self::Gather(part) => crate::gather(channel, part),
                Self::Scatter(part) => crate::scatter(channel, part),
                Self::Allgather(send, recv) => crate::allgather(channel, send, recv),
                Self::Alltoall(send, recv) => crate::alltoall(channel, send, recv),
                Self::Reduce(part) => crate::reduce(channel, part, operation),
                Self::Allreduce(send, recv) => crate::allreduce(channel, send, recv, operation),
                Self::ReduceScatter(send, recv) => {
                    crate::reduce_scatter(channel, send, recv, |_| recv.count, operation)
                }
            }
        }
    }

    /// Runs the next collective on `channel` to its end. Every call on that channel gives the same
    /// `venue`.
    ///
    /// # Safety
    /// See [the crate's rules](crate#safety).
    #[inline(always)]
    pub unsafe fn run(
        self,
        pml: &Pml,
        channel: &Channel,
        venue: &Venue,
        operation: &Operation,
    ) -> Result<(), Failure> {
        if self.is_empty() && !channel.is_inter() {
            if let Self::Gather(_) | Self::Scatter(_) = self {
                // A peer with a wrong count has taken one, and later calls must still meet.
                channel.skip_context();
            }
            return Ok(());
        }
        // SAFETY: the caller's.
        unsafe {
            if let Some(outcome) = self.run_in_shared_memory(pml, channel, venue, operation) {
                return outcome;
            }
            // A closure here would keep the call in memory.
            match self.run_directly(pml, channel) {
                Some(outcome) => outcome,
                None => crate::plain::run(pml, self.schedule(channel, operation)),
            }
        }
    }

    /// Does nothing unless the table chooses an algorithm that has a form with no schedule.
    #[inline(always)]
    fn run_directly(self, pml: &Pml, channel: &Channel) -> Option<Result<(), Failure>> {
        match self {
            Self::Bcast(data, Root::Rank(root)) => {
                match BCAST.choose_on_one_host(channel, data.packed_len())? {
                    Bcast::Tree(shape) => Some(direct::bcast(pml, channel, shape, data, root)),
                    Bcast::ScatterAllgather => None,
                }
            }
            Self::Gather(part) => {
                Some(direct::flat_gather(pml, channel, flat_role(&GATHER, channel, part)?))
            }
            Self::Scatter(part) => {
                Some(direct::flat_scatter(pml, channel, flat_role(&SCATTER, channel, part)?))
            }
            _ => None,
        }
    }

    /// Whether there is nothing to move and nobody to wait for.
    #[inline(always)]
    fn is_empty(self) -> bool {
        let is_empty = |buffer: Buffer| buffer.count == 0 || buffer.datatype.size() == 0;
        match self {
            Self::Barrier => false,
            Self::Gather(part) | Self::Scatter(part) | Self::Reduce(part) => match part {
                Rooted::Root { own, all } => is_empty(all) && own.is_none_or(is_empty),
                Rooted::Member { own, .. } => is_empty(own),
                Rooted::Idle => false,
            },
            Self::Allgather(send, recv) | Self::Alltoall(send, recv) => {
                is_empty(recv) && send.is_none_or(is_empty)
            }
            Self::Bcast(data, _) | Self::Allreduce(_, data) | Self::ReduceScatter(_, data) => {
                is_empty(data)
            }
        }
    }

    /// Does nothing unless the table says so, the arguments allow it, and there is a huddle.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    unsafe fn run_in_shared_memory(
        self,
        pml: &Pml,
        channel: &Channel,
        venue: &Venue,
        operation: &Operation,
    ) -> Option<Result<(), Failure>> {
        let huddle = || venue.huddle(pml, channel);
        let huddle_if = |is_wanted: bool| if is_wanted { huddle() } else { None };
        // With unequal blocks the call is wrong, and messages say how.
        let block_len = |send: Option<Buffer>, recv: Buffer| {
            let len = recv.packed_len();
            send.is_none_or(|send| send.packed_len() == len).then_some(len)
        };
        // SAFETY: the caller's.
        Some(unsafe {
            match self {
                Self::Barrier => huddle_if(BARRIER.shares_memory(channel, 0))?.barrier(pml),
                Self::Bcast(data, Root::Rank(root)) => {
                    match (BCAST.medium(channel, data.packed_len()), BCAST.is_forced()) {
                        (Medium::Memory, _) => huddle()?.bcast(pml, data, root),
                        (Medium::Messages, true) => return None,
                        (Medium::Bulletin, true) => huddle()?.announce(pml, data, root, true)?,
                        (medium, false) => {
                            let is_posted = medium == Medium::Bulletin;
                            venue.standing_huddle()?.announce(pml, data, root, is_posted)?
                        }
                    }
                }
                Self::Allgather(send, recv) => {
                    let total = block_len(send, recv)?.saturating_mul(channel.size() as usize);
                    huddle_if(ALLGATHER.shares_memory(channel, total))?.allgather(pml, send, recv)
                }
                Self::Alltoall(send, recv) => {
                    let len = block_len(send, recv)?;
                    huddle_if(ALLTOALL.shares_memory(channel, len))?.alltoall(pml, send, recv)
                }
                Self::Reduce(part) => {
                    let (input, output, root) = match part {
                        Rooted::Root { own, all } => (own, all, channel.rank()),
                        Rooted::Member { own, root } => (None, own, root),
                        Rooted::Idle => return None,
                    };
                    let input = input.map(|input| input.base.cast_const());
                    let operands = Operands::new(input, output, operation)?;
                    huddle_if(REDUCE.shares_memory(channel, operands.len))?.reduce(
                        pml,
                        operands,
                        Some(root),
                    )
                }
                Self::Allreduce(send, recv) => {
                    let operands = Operands::new(send, recv, operation)?;
                    huddle_if(ALLREDUCE.shares_memory(channel, operands.len))?
                        .reduce(pml, operands, None)
                }
                Self::ReduceScatter(send, recv) => {
                    let operands = Operands::new(send, recv, operation)?;
                    let total = operands.len.saturating_mul(channel.size() as usize);
                    huddle_if(REDUCE_SCATTER.shares_memory(channel, total))?
                        .reduce_scatter(pml, operands)
                }
                Self::Bcast(..) | Self::Gather(_) | Self::Scatter(_) => return None,
            }
        })
    }
}

/// This rank's role in a gather or scatter, if `table` has it go straight to or from the root.
#[inline(always)]
fn flat_role<'a>(
    table: &Table<Shape>,
    channel: &Channel,
    part: Rooted<'a, Buffer<'a>>,
) -> Option<Role<'a>> {
    let role = match part {
        Rooted::Root { own, all } => Role::Root { own, first: all },
        Rooted::Member { own, root } => Role::Member { own, root },
        Rooted::Idle => return None,
    };
    (table.choose_on_one_host(channel, role.block_len())? == Shape::Flat).then_some(role)
}
