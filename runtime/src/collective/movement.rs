//! The collectives that move data without changing it.

use coll::Rooted;

use super::arguments::{ONLY, apart, apart_or_in_place};
use super::{Address, Blocks, Collective, Data, Names, RECV, SEND};
use crate::{Comm, Result, Root, fail};

fn is_intra(comm: &Comm) -> bool {
    !comm.channel().is_inter()
}

fn peers(comm: &Comm) -> usize {
    comm.channel().peers().size() as usize
}

fn checked_root(root: Root, comm: &Comm) -> Result<coll::Root> {
    match root {
        Root::Rank(rank) => Ok(coll::Root::Rank(rank)),
        Root::Here if !is_intra(comm) => Ok(coll::Root::Here),
        Root::Null if !is_intra(comm) => Ok(coll::Root::Idle),
        Root::Here => fail!(Root, "root: MPI_ROOT is only for an intercommunicator"),
        Root::Null => fail!(Root, "root: MPI_PROC_NULL is only for an intercommunicator"),
    }
}

/// Checks the arguments that matter to this rank's part in a collective with a root.
///
/// `all` checks the root's buffer, and `place` finds the root's own block in it.
#[inline]
pub(super) fn rooted<'a, All>(
    (own, name): (Data<'a>, &Names),
    all: impl FnOnce() -> Result<All>,
    place: impl FnOnce(&All, u32) -> coll::Buffer<'a>,
    root: Root,
    comm: &Comm,
) -> Result<Rooted<'a, All>> {
    Ok(match checked_root(root, comm)? {
        coll::Root::Rank(root) if is_intra(comm) && root == comm.channel().rank() => {
            let (own, all) = (own.check_unless_in_place(name, true)?, all()?);
            Rooted::Root { own: apart_or_in_place(own, place(&all, root))?, all }
        }
        coll::Root::Rank(root) => Rooted::Member { own: own.check(name)?, root },
        coll::Root::Here => Rooted::Root { own: None, all: all()? },
        coll::Root::Idle => Rooted::Idle,
    })
}

/// `MPI_Barrier`.
#[inline]
pub fn barrier(comm: &Comm) -> Result<Collective<'_>> {
    Ok(Collective::new(comm, coll::barrier(comm.channel())))
}

/// `MPI_Bcast`.
pub fn bcast<'c>(data: Data, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let root = checked_root(root, comm)?;
    let data = match root {
        coll::Root::Idle => coll::Buffer::bytes(std::ptr::null_mut(), 0),
        _ => data.check(ONLY)?,
    };
    // SAFETY: the maker of `data` vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::bcast(comm.channel(), data, root) }))
}

/// `MPI_Gather`.
pub fn gather<'c>(send: Data, recv: Data, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let all = || recv.check_blocks(RECV, peers(comm));
    let part = rooted((send, SEND), all, |first, rank| first.block(rank), root, comm)?;
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::gather(comm.channel(), part) }))
}

/// `MPI_Gatherv`.
pub fn gatherv<'c>(send: Data, recv: Blocks, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let part =
        rooted((send, SEND), || recv.check(RECV, peers(comm)), |all, rank| all(rank), root, comm)?;
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::gatherv(comm.channel(), part) }))
}

/// `MPI_Scatter`.
pub fn scatter<'c>(send: Data, recv: Data, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let all = || send.check_blocks(SEND, peers(comm));
    let part = rooted((recv, RECV), all, |first, rank| first.block(rank), root, comm)?;
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::scatter(comm.channel(), part) }))
}

/// `MPI_Scatterv`.
pub fn scatterv<'c>(
    send: Blocks,
    recv: Data,
    root: Root,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let part =
        rooted((recv, RECV), || send.check(SEND, peers(comm)), |all, rank| all(rank), root, comm)?;
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::scatterv(comm.channel(), part) }))
}

/// `MPI_Allgather`.
pub fn allgather<'c>(send: Data, recv: Data, comm: &'c Comm) -> Result<Collective<'c>> {
    let (mut send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check_blocks(RECV, peers(comm))?);
    if is_intra(comm) {
        send = apart_or_in_place(send, recv.block(comm.channel().rank()))?;
    }
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::allgather(comm.channel(), send, recv) }))
}

/// `MPI_Allgatherv`.
pub fn allgatherv<'c>(send: Data, recv: Blocks, comm: &'c Comm) -> Result<Collective<'c>> {
    let (mut send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check(RECV, peers(comm))?);
    if is_intra(comm) {
        send = apart_or_in_place(send, recv(comm.channel().rank()))?;
    }
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::allgatherv(comm.channel(), send, &recv) }))
}

/// `MPI_Alltoall`.
pub fn alltoall<'c>(send: Data, recv: Data, comm: &'c Comm) -> Result<Collective<'c>> {
    let (send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check_blocks(RECV, peers(comm))?);
    apart(send, recv)?;
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::alltoall(comm.channel(), send, recv) }))
}

/// `MPI_Alltoallv` and `MPI_Alltoallw`.
pub fn alltoallv<'c>(send: Blocks, recv: Blocks, comm: &'c Comm) -> Result<Collective<'c>> {
    let channel = comm.channel();
    let recv = recv.check(RECV, peers(comm))?;
    if is_intra(comm) && send.address == Address::InPlace {
        // SAFETY: the maker of `recv` vouched for the memory.
        return Ok(Collective::new(comm, unsafe { coll::alltoallv(channel, None, &recv) }));
    }
    let send = send.check(SEND, peers(comm))?;
    if is_intra(comm) {
        apart(Some(send(channel.rank())), recv(channel.rank()))?;
    }
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::alltoallv(channel, Some(&send), &recv) }))
}
