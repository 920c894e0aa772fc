//! The collectives that move data without changing it.

use coll::{Call, Rooted};

use super::arguments::{ONLY, apart, apart_or_in_place};
use super::{Address, Blocks, Collective, Data, Names, RECV, SEND};
use crate::check::Terms;
use crate::{Comm, Result, Root, fail};

#[inline(always)]
fn is_intra(comm: &Comm) -> bool {
    !comm.channel().is_inter()
}

#[inline(always)]
fn peers(comm: &Comm) -> usize {
    comm.channel().peer_count() as usize
}

#[inline(always)]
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
#[inline(always)]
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

/// One block for each peer.
fn with_all<'a>(
    comm: &Comm,
    block: impl Fn(u32) -> coll::Buffer<'a>,
) -> impl Iterator<Item = (u32, coll::Buffer<'a>)> {
    (0..peers(comm) as u32).map(move |peer| (peer, block(peer)))
}

/// The block that this rank trades with the root, and if it is the root, those that it trades with
/// all.
type Spokes<'a> = [Vec<(u32, coll::Buffer<'a>)>; 2];

fn spokes<'a, All>(
    part: Rooted<'a, All>,
    block: impl Fn(&All, u32) -> coll::Buffer<'a>,
    comm: &Comm,
) -> Spokes<'a> {
    match part {
        Rooted::Root { own, all } => {
            let rank = comm.channel().rank();
            let own = is_intra(comm).then(|| (rank, own.unwrap_or_else(|| block(&all, rank))));
            [Vec::from_iter(own), with_all(comm, |peer| block(&all, peer)).collect()]
        }
        Rooted::Member { own, root } => [vec![(root, own)], Vec::new()],
        Rooted::Idle => Spokes::default(),
    }
}

fn inward(family: &'static str, root: Root, [own, all]: Spokes) -> Terms {
    Terms::of(family).root(root).sends(own).receives(all)
}

fn outward(family: &'static str, root: Root, [own, all]: Spokes) -> Terms {
    Terms::of(family).root(root).sends(all).receives(own)
}

/// The terms of a call in which every rank sends the same to all, and expects the same of all.
fn symmetric(family: &'static str, send: coll::Buffer, recv: coll::Buffer, comm: &Comm) -> Terms {
    let (terms, rank) = (Terms::of(family), comm.channel().rank());
    match is_intra(comm) {
        true => terms.each(Some(recv)).sends([(rank, send)]).receives([(rank, recv)]),
        false => terms.sends(with_all(comm, |_| send)).receives(with_all(comm, |_| recv)),
    }
}

/// `MPI_Barrier`.
#[inline(always)]
pub fn barrier(comm: &Comm) -> Result<Collective<'_>> {
    // SAFETY: it has no buffers.
    Ok(unsafe { Collective::of(comm, Call::Barrier, || Terms::of("Barrier")) })
}

/// `MPI_Bcast`.
#[inline(always)]
pub fn bcast<'c>(data: Data<'c>, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let place = checked_root(root, comm)?;
    let data = match place {
        coll::Root::Idle => coll::Buffer::bytes(std::ptr::null_mut(), 0),
        _ => data.check(ONLY)?,
    };
    let terms = move || Terms::of("Bcast").root(root).each((root != Root::Null).then_some(data));
    // SAFETY: the maker of `data` vouched for the memory.
    Ok(unsafe { Collective::of(comm, Call::Bcast(data, place), terms) })
}

/// `MPI_Gather`.
#[inline(always)]
pub fn gather<'c>(
    send: Data<'c>,
    recv: Data<'c>,
    root: Root,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let part = rooted(
        (send, SEND),
        #[inline(always)]
        || recv.check_blocks(RECV, peers(comm)),
        |first, rank| first.block(rank),
        root,
        comm,
    )?;
    let terms = move || inward("Gather", root, spokes(part, |first, _| *first, comm));
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(unsafe { Collective::of(comm, Call::Gather(part), terms) })
}

/// `MPI_Gatherv`.
pub fn gatherv<'c>(send: Data, recv: Blocks, root: Root, comm: &'c Comm) -> Result<Collective<'c>> {
    let part =
        rooted((send, SEND), || recv.check(RECV, peers(comm)), |all, rank| all(rank), root, comm)?;
    let terms = || inward("Gatherv", root, spokes(part, |all, rank| all(rank), comm));
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::gatherv(comm.channel(), part) }, terms))
}

/// `MPI_Scatter`.
#[inline(always)]
pub fn scatter<'c>(
    send: Data<'c>,
    recv: Data<'c>,
    root: Root,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let part = rooted(
        (recv, RECV),
        #[inline(always)]
        || send.check_blocks(SEND, peers(comm)),
        |first, rank| first.block(rank),
        root,
        comm,
    )?;
    let terms = move || outward("Scatter", root, spokes(part, |first, _| *first, comm));
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(unsafe { Collective::of(comm, Call::Scatter(part), terms) })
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
    let terms = || outward("Scatterv", root, spokes(part, |all, rank| all(rank), comm));
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::scatterv(comm.channel(), part) }, terms))
}

/// `MPI_Allgather`.
#[inline(always)]
pub fn allgather<'c>(send: Data<'c>, recv: Data<'c>, comm: &'c Comm) -> Result<Collective<'c>> {
    let (mut send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check_blocks(RECV, peers(comm))?);
    if is_intra(comm) {
        send = apart_or_in_place(send, recv.block(comm.channel().rank()))?;
    }
    let terms = move || symmetric("Allgather", send.unwrap_or(recv), recv, comm);
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(unsafe { Collective::of(comm, Call::Allgather(send, recv), terms) })
}

/// `MPI_Allgatherv`.
pub fn allgatherv<'c>(send: Data, recv: Blocks, comm: &'c Comm) -> Result<Collective<'c>> {
    let (mut send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check(RECV, peers(comm))?);
    if is_intra(comm) {
        send = apart_or_in_place(send, recv(comm.channel().rank()))?;
    }
    let terms = || {
        let own = send.unwrap_or_else(|| recv(comm.channel().rank()));
        Terms::of("Allgatherv").sends(with_all(comm, |_| own)).receives(with_all(comm, recv))
    };
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::allgatherv(comm.channel(), send, &recv) }, terms))
}

/// `MPI_Alltoall`.
#[inline(always)]
pub fn alltoall<'c>(send: Data<'c>, recv: Data<'c>, comm: &'c Comm) -> Result<Collective<'c>> {
    let (send, recv) =
        (send.check_unless_in_place(SEND, is_intra(comm))?, recv.check_blocks(RECV, peers(comm))?);
    apart(send, recv)?;
    let terms = move || symmetric("Alltoall", send.unwrap_or(recv), recv, comm);
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(unsafe { Collective::of(comm, Call::Alltoall(send, recv), terms) })
}

/// `MPI_Alltoallv` and `MPI_Alltoallw`.
pub fn alltoallv<'c>(send: Blocks, recv: Blocks, comm: &'c Comm) -> Result<Collective<'c>> {
    let (channel, family) = (comm.channel(), recv.family(["Alltoallv", "Alltoallw"]));
    let recv = recv.check(RECV, peers(comm))?;
    let expected = || Terms::of(family).receives(with_all(comm, recv));
    if is_intra(comm) && send.address == Address::InPlace {
        let terms = || expected().sends(with_all(comm, recv));
        // SAFETY: the maker of `recv` vouched for the memory.
        return Ok(Collective::new(comm, unsafe { coll::alltoallv(channel, None, &recv) }, terms));
    }
    let send = send.check(SEND, peers(comm))?;
    if is_intra(comm) {
        apart(Some(send(channel.rank())), recv(channel.rank()))?;
    }
    let terms = || expected().sends(with_all(comm, send));
    // SAFETY: the makers of the arguments vouched for the memory.
    Ok(Collective::new(comm, unsafe { coll::alltoallv(channel, Some(&send), &recv) }, terms))
}
