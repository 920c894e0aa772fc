//! Point-to-point messages for agreements that have no communicator to run a collective on.
//!
//! Successive agreements may use one context, because messages between two processes keep their
//! order. Concurrent ones differ in the tag that the program gave.

use datatype::Cursor;
use pml::{Channel, Context, Mode, Pattern, Pml};

use crate::{Instance, Result, Status};

/// Sends `own` to a peer and returns what it sent, of any length.
pub(super) fn exchange(
    pml: &Pml,
    channel: &Channel,
    context: Context,
    peer: u32,
    own: &[u8],
) -> Result<Vec<u8>> {
    // SAFETY: `own` is only read, and is borrowed until the send has completed.
    let data = unsafe { Cursor::reading(own) };
    let send = pml.lock().isend(channel.route_in(context, peer, 0), data, Mode::Standard);
    let pattern = Pattern::new(context, Some(peer), Some(0));
    let (message, status) = pml.wait_until(|engine| engine.claim(pattern));
    let mut theirs = vec![0; status.bytes];
    // SAFETY: `theirs` outlives the receive.
    let room = unsafe { Cursor::bytes(theirs.as_mut_ptr(), theirs.len()) };
    let receive = pml.lock().irecv_claimed(message, room);
    for status in [receive, send].map(|request| pml.wait(request)) {
        Status::of(status)?;
    }
    Ok(theirs)
}

/// A channel over `group` with a fresh context, which rank 0 mints and a binomial tree spreads.
/// `meeting` names the call: it is the same on all members, and not that of a concurrent call.
pub(super) fn agree(
    instance: &Instance,
    meeting: Context,
    group: &pml::Group,
    rank: u32,
) -> Result<Channel> {
    let pml = instance.pml();
    let tree = Channel::intra(meeting.derive(group.fingerprint()), group.clone(), rank);
    let mut bits = instance.mint_context().bits().to_le_bytes();
    // SAFETY: `bits` outlives the blocking calls that get the cursor.
    let mut cursor = || unsafe { Cursor::bytes(bits.as_mut_ptr(), bits.len()) };
    if rank > 0 {
        let parent = rank & (rank - 1);
        Status::of(pml.recv(Pattern::new(tree.context(), Some(parent), Some(0)), cursor()))?;
    }
    for child in (0..rank.trailing_zeros()).rev().map(|bit| rank | 1 << bit) {
        if child < group.size() {
            pml.send(tree.route(child, 0), cursor(), Mode::Standard);
        }
    }
    Ok(Channel::intra(Context::from_bits(u64::from_le_bytes(bits)), group.clone(), rank))
}
