//! Laying out a window's segment, and getting it mapped by every member.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use bootstrap::{Offer, Ticket};
use os::Segment;
use pml::{Channel, Pml};

use crate::create::{Wish, exchange};
use crate::{Error, Part, Result};

/// What every mapping is aligned to.
const PAGE: usize = 4096;

/// A member's report when it has no mapping. Otherwise it reports how far it moved its part.
const FAILED: usize = usize::MAX;

/// Where each part starts, and where the last ends. `None` if that overflows.
fn lay_out(control: usize, wishes: &[Wish], contiguous: bool) -> Option<(Vec<usize>, usize)> {
    let mut end = control.next_multiple_of(PAGE);
    let mut offsets = Vec::with_capacity(wishes.len());
    for wish in wishes {
        offsets.push(end);
        end = end.checked_add(wish.size)?;
        if !contiguous {
            end = end
                .checked_add(wish.alignment.saturating_sub(PAGE))?
                .checked_next_multiple_of(PAGE)?;
        }
    }
    Some((offsets, end))
}

/// Maps one segment in all members, with `control` bytes before the parts.
pub(super) fn build(
    pml: &Pml,
    channel: &Channel,
    control: usize,
    wishes: &[Wish],
    contiguous: bool,
) -> Result<(Segment, Box<[Part]>)> {
    let Some((offsets, len)) = lay_out(control, wishes, contiguous) else {
        return Err(Error::NoMemory(
            "the parts of the window add up to more than 64 bits can count".into(),
        ));
    };
    let (memory, _offer) = distribute(pml, channel, len)?;
    let segment = memory.and_then(|memory| Segment::map(memory.as_fd(), len));
    let me = channel.rank() as usize;
    let shift = segment.as_ref().map_or(FAILED, |segment| {
        let address = segment.base().addr() + offsets[me];
        if contiguous { 0 } else { address.next_multiple_of(wishes[me].alignment) - address }
    });
    // The offer stands until everyone has answered.
    let shifts = exchange(pml, channel, shift)?;
    let shortage = |why| Error::NoMemory(format!("cannot get {len} bytes of shared memory: {why}"));
    let segment = match (shifts.iter().position(|&shift| shift == FAILED), segment) {
        (None, Ok(segment)) => segment,
        (Some(rank), _) if rank != me => return Err(shortage(format!("rank {rank} was refused"))),
        (_, outcome) => {
            return Err(shortage(outcome.expect_err("we reported a failure").to_string()));
        }
    };
    let part = |(rank, wish): (usize, &Wish)| Part {
        base: match wish.size {
            // Programs tell by this that a separate part is empty.
            0 if !contiguous => std::ptr::null_mut(),
            _ => segment.base().wrapping_add(offsets[rank] + shifts[rank]),
        },
        size: wish.size,
        unit: wish.unit,
    };
    let parts = wishes.iter().enumerate().map(part).collect();
    Ok((segment, parts))
}

/// Rank 0 reserves the memory, and the others fetch it.
fn distribute(
    pml: &Pml,
    channel: &Channel,
    len: usize,
) -> Result<(io::Result<OwnedFd>, Option<Offer>)> {
    const NO_TICKET: [u8; Ticket::BYTES] = [0; Ticket::BYTES];
    if channel.size() == 1 {
        return Ok((Segment::reserved(len), None));
    }
    let mut ticket = NO_TICKET;
    if channel.rank() != 0 {
        coll::plain::bcast(pml, channel, &mut ticket, 0)?;
        let memory = match ticket {
            NO_TICKET => Err(io::ErrorKind::OutOfMemory.into()),
            _ => bootstrap::fetch(&Ticket::from_bytes(ticket)),
        };
        return Ok((memory, None));
    }
    let offered =
        Segment::reserved(len).and_then(|memory| Ok((bootstrap::share(&memory)?, memory)));
    let (memory, offer) = match offered {
        Ok((offer, memory)) => {
            ticket = offer.ticket().to_bytes();
            (Ok(memory), Some(offer))
        }
        Err(error) => (Err(error), None),
    };
    coll::plain::bcast(pml, channel, &mut ticket, 0)?;
    Ok((memory, offer))
}
