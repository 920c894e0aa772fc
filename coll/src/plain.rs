//! Blocking collectives on slices, for the library's own agreements.
//!
//! On an intercommunicator, what a rank receives comes from the remote group, as in MPI. Broadcasts
//! and reductions are for intracommunicators alone.

use datatype::{Builtin, Datatype, Operation, Predefined};
use pml::{Channel, Failure, Pml};

use crate::{Buffer, Root, Schedule};

#[inline]
pub(crate) fn run(pml: &Pml, mut schedule: Schedule) -> Result<(), Failure> {
    pml.complete(&mut schedule)
}

fn source(bytes: &[u8]) -> Buffer<'static> {
    Buffer::bytes(bytes.as_ptr().cast_mut(), bytes.len())
}

fn target(bytes: &mut [u8]) -> Buffer<'static> {
    Buffer::bytes(bytes.as_mut_ptr(), bytes.len())
}

fn peer_count(channel: &Channel) -> usize {
    channel.peer_count() as usize
}

/// Returns once every member has called it.
pub fn barrier(pml: &Pml, channel: &Channel) -> Result<(), Failure> {
    run(pml, crate::barrier(channel))
}

/// Copies the root's `data` over everyone else's, which has the same length.
pub fn bcast(pml: &Pml, channel: &Channel, data: &mut [u8], root: u32) -> Result<(), Failure> {
    // SAFETY: `data` is borrowed until the schedule has ended.
    run(pml, unsafe { crate::bcast(channel, target(data), Root::Rank(root)) })
}

/// Like [`bcast`], when only the root knows the length.
pub fn bcast_vec(
    pml: &Pml,
    channel: &Channel,
    data: &mut Vec<u8>,
    root: u32,
) -> Result<(), Failure> {
    let mut len = data.len().to_ne_bytes();
    bcast(pml, channel, &mut len, root)?;
    data.resize(usize::from_ne_bytes(len), 0);
    bcast(pml, channel, data, root)
}

/// Every peer's `own`, end to end in rank order. All members give the same length.
pub fn allgather(pml: &Pml, channel: &Channel, own: &[u8]) -> Result<Vec<u8>, Failure> {
    let mut all = vec![0; own.len() * peer_count(channel)];
    let first = Buffer::bytes(all.as_mut_ptr(), own.len());
    // SAFETY: `all` has a block for each peer, and both buffers outlive the schedule.
    run(pml, unsafe { crate::allgather(channel, Some(source(own)), first) })?;
    Ok(all)
}

/// Sends each peer its equal share of `blocks`, and returns what they sent here, end to end in rank
/// order.
fn alltoall(pml: &Pml, channel: &Channel, blocks: &[u8]) -> Result<Vec<u8>, Failure> {
    let each = blocks.len() / peer_count(channel);
    let mut all = vec![0; each * peer_count(channel)];
    let (send, recv) =
        (Buffer { count: each, ..source(blocks) }, Buffer::bytes(all.as_mut_ptr(), each));
    // SAFETY: both buffers have a block for each peer, and outlive the schedule.
    run(pml, unsafe { crate::alltoall(channel, Some(send), recv) })?;
    Ok(all)
}

/// Sends each peer its entry of `blocks`, of any length, and returns what they sent here, by rank.
pub fn alltoallv(
    pml: &Pml,
    channel: &Channel,
    blocks: &[Vec<u8>],
) -> Result<Vec<Vec<u8>>, Failure> {
    assert_eq!(blocks.len(), peer_count(channel), "one block for each peer");
    let lengths: Vec<u8> = blocks.iter().flat_map(|block| block.len().to_ne_bytes()).collect();
    let mut all = vectors_of(&alltoall(pml, channel, &lengths)?);
    let targets: Vec<_> = all.iter_mut().map(|block| target(block)).collect();
    let (send, recv) =
        (|peer: u32| source(&blocks[peer as usize]), |peer: u32| targets[peer as usize]);
    // SAFETY: every block outlives the schedule.
    run(pml, unsafe { crate::alltoallv(channel, Some(&send), &recv) })?;
    Ok(all)
}

/// Replaces each of `values` with `operation` over all peers. The operation must be one that
/// integers allow.
pub fn allreduce(
    pml: &Pml,
    channel: &Channel,
    values: &mut [u64],
    operation: Builtin,
) -> Result<(), Failure> {
    let datatype = Datatype::predefined(Predefined::Uint64);
    let values = Buffer { base: values.as_mut_ptr().cast(), count: values.len(), datatype };
    // SAFETY: `values` is borrowed until the schedule has ended.
    run(pml, unsafe { crate::allreduce(channel, None, values, &Operation::Builtin(operation)) })
}

/// A zeroed vector for each length in `lengths`.
fn vectors_of(lengths: &[u8]) -> Vec<Vec<u8>> {
    lengths.as_chunks().0.iter().map(|&len| vec![0; usize::from_ne_bytes(len)]).collect()
}
