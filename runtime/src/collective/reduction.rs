//! The collectives that combine data. A send address shares the count and type of the `recv` beside it.

use coll::Rooted;
use datatype::{Builtin, Operation};

use super::arguments::{ONLY, apart, apart_or_in_place, valid};
use super::movement::rooted;
use super::{Address, Collective, Data, Integers, Names};
use crate::{Comm, Op, Result, Root, Type, fail};

const SEND: &Names = &Names { address: "sendbuf", ..*ONLY };
const RECV: &Names = &Names { address: "recvbuf", ..*ONLY };

#[inline]
fn bind(op: Option<&Op>, ty: Option<&Type>) -> Result<Operation> {
    let Some(op) = op else { return fail!(Op, "op: the operation is null or not a valid handle") };
    op.bind(valid(ty)?).map_err(|error| error.within("op"))
}

/// Checks an input of `count` elements and an output, and gives them as `coll` takes them.
#[inline]
fn operands<'a>(
    send: Address,
    count: i64,
    recv: Data<'a>,
    comm: &Comm,
) -> Result<(Option<*const u8>, coll::Buffer<'a>)> {
    let output = recv.check(RECV)?;
    let input = Data { address: send, count, ..recv }
        .check_unless_in_place(SEND, !comm.channel().is_inter())?;
    if input.is_none() && count != recv.count {
        Data { count, ..recv }.check(RECV)?;
    }
    let input = match comm.channel().is_inter() {
        true => apart(input, output).map(|()| input)?,
        false => apart_or_in_place(input, output)?,
    };
    Ok((input.map(|input| input.base.cast_const()), output))
}

/// `MPI_Reduce`.
pub fn reduce<'c>(
    send: Address,
    recv: Data,
    op: Option<&Op>,
    root: Root,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let part = rooted(
        (Data { address: send, ..recv }, SEND),
        || recv.check(RECV),
        |&all, _| all,
        root,
        comm,
    )?;
    let operation = match part {
        Rooted::Idle => Operation::Builtin(Builtin::NoOp),
        _ => bind(op, recv.ty)?,
    };
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(comm, unsafe { coll::reduce(comm.channel(), part, &operation) }))
}

/// `MPI_Allreduce`.
#[inline]
pub fn allreduce<'c>(
    send: Address,
    recv: Data,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let ((input, output), operation) =
        (operands(send, recv.count, recv, comm)?, bind(op, recv.ty)?);
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(comm, unsafe { coll::allreduce(comm.channel(), input, output, &operation) }))
}

/// `MPI_Scan`.
pub fn scan<'c>(
    send: Address,
    recv: Data,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    comm.require_intra()?;
    let ((input, output), operation) =
        (operands(send, recv.count, recv, comm)?, bind(op, recv.ty)?);
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(comm, unsafe { coll::scan(comm.channel(), input, output, &operation) }))
}

/// `MPI_Exscan`.
pub fn exscan<'c>(
    send: Address,
    recv: Data,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    comm.require_intra()?;
    let (input, output) = match send {
        // Rank 0 receives nothing, so it may give no buffer.
        Address::At(_)
            if comm.channel().rank() == 0 && recv.address == Address::At(std::ptr::null_mut()) =>
        {
            (None, Data { address: send, ..recv }.check(SEND)?)
        }
        _ => operands(send, recv.count, recv, comm)?,
    };
    let operation = bind(op, recv.ty)?;
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(comm, unsafe { coll::exscan(comm.channel(), input, output, &operation) }))
}

/// `MPI_Reduce_scatter_block`.
pub fn reduce_scatter_block<'c>(
    send: Address,
    recv: Data,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    scatter_shares(send, recv, ("recvcount", |_| recv.count), op, comm)
}

/// `MPI_Reduce_scatter`.
///
/// # Safety
/// As for [`Data::new`], and `counts` is null or has an entry for every rank of this group.
pub unsafe fn reduce_scatter<'c>(
    send: Address,
    recv: Address,
    counts: Integers,
    ty: Option<&Type>,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    counts.require("counts").map_err(|error| error.within("recvcounts"))?;
    // SAFETY: the array is not null, and only ranks of this group index it.
    let count = |rank: u32| unsafe { counts.get(rank as usize) };
    scatter_shares(
        send,
        Data { address: recv, count: count(comm.channel().rank()), ty },
        ("recvcounts", count),
        op,
        comm,
    )
}

fn scatter_shares<'c>(
    send: Address,
    recv: Data,
    (name, count): (&str, impl Fn(u32) -> i64),
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let total = (0..comm.channel().size()).try_fold(0_i64, |total, rank| {
        match total.checked_add(count(rank)) {
            _ if count(rank) < 0 => {
                fail!(Count, "{name}: the count {} for rank {rank} is negative", count(rank))
            }
            Some(total) => Ok(total),
            None => fail!(Count, "{name}: the counts up to rank {rank} exceed the address space"),
        }
    })?;
    let ((input, output), operation) = (operands(send, total, recv, comm)?, bind(op, recv.ty)?);
    let share = |rank| count(rank) as usize;
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(comm, unsafe {
        coll::reduce_scatter(comm.channel(), input, output, share, &operation)
    }))
}
