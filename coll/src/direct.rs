//! A blocking broadcast down a tree, with no schedule.
//!
//! A short one is a message or two for most ranks, and writing a schedule would take as long again.

use datatype::Cursor;
use pml::{Channel, Failure, Mode, Pattern, Pml, RequestId};
use smallvec::SmallVec;

use crate::plan::PEER_TAG;
use crate::tree::{Shape, Tree};
use crate::{Buffer, Error};

/// Sends and receives the same messages as the schedule of that `shape`. A rank that has failed
/// sends empty ones, to pass the news on.
#[inline]
pub(crate) fn bcast(
    pml: &Pml,
    channel: &Channel,
    shape: Shape,
    data: Buffer,
    root: u32,
) -> Result<(), Failure> {
    let (context, expected) = (channel.next_context(), data.packed_len());
    let (tree, data) = (Tree::of(channel.rank(), channel.size(), shape, root), Cursor::from(data));
    let outcome = tree.parent.map_or(Ok(()), |parent| {
        let status = pml.recv(Pattern::new(context, Some(parent), Some(PEER_TAG)), data.clone());
        match (status.error, status.bytes) {
            (Some(failure), _) => Err(failure),
            (None, received) if received < expected => Err(Error::short(received, expected)),
            _ => Ok(()),
        }
    });
    if tree.children.is_empty() {
        return outcome;
    }
    let (mut engine, mut unfinished) = (pml.lock(), SmallVec::<[RequestId; 8]>::new());
    for child in tree.children.iter().rev() {
        let data = if outcome.is_ok() { data.clone() } else { Cursor::empty() };
        match engine.isend(channel.route_in(context, child.rank, PEER_TAG), data, Mode::Patient) {
            RequestId::DONE => {}
            request => unfinished.push(request),
        }
    }
    drop(engine);
    unfinished.into_iter().for_each(|request| _ = pml.wait(request));
    outcome
}
