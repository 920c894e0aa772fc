//! The collectives that combine data. A send address shares the count and type of the `recv` beside
//! it.

use coll::{Call, Rooted};
use datatype::{Builtin, Operation};

use super::arguments::{ONLY, apart, apart_or_in_place, valid};
use super::movement::rooted;
use super::{Address, Collective, Data, Integers, Names};
use crate::check::Terms;
use crate::{Class, Comm, Error, Op, Result, Root, Type, fail};

const SEND: &Names = &Names { address: "sendbuf", ..*ONLY };
const RECV: &Names = &Names { address: "recvbuf", ..*ONLY };

#[inline(always)]
fn bind(op: Option<&Op>, ty: Option<&Type>) -> Result<Operation> {
    let Some(op) = op else { return fail!(Op, "op: the operation is null or not a valid handle") };
    match op.bind(valid(ty)?) {
        Ok(operation) => Ok(operation),
        Err(error) => Err(error.within("op")),
    }
}

/// Checks an input of `count` elements and an output, and gives them as `coll` takes them.
#[inline(always)]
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
#[inline(always)]
pub fn reduce<'c>(
    send: Address,
    recv: Data<'c>,
    op: Option<&Op>,
    root: Root,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let part = rooted(
        (Data { address: send, ..recv }, SEND),
        #[inline(always)]
        || recv.check(RECV),
        |&all, _| all,
        root,
        comm,
    )?;
    let operation = match part {
        Rooted::Idle => Operation::Builtin(Builtin::NoOp),
        _ => bind(op, recv.ty)?,
    };
    let terms = move || match (part, Terms::of("Reduce").root(root)) {
        (Rooted::Root { all: data, .. } | Rooted::Member { own: data, .. }, terms) => {
            terms.op(op).each(Some(data))
        }
        (Rooted::Idle, terms) => terms,
    };
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(unsafe { Collective::reducing(comm, Call::Reduce(part), operation, terms) })
}

/// `MPI_Allreduce`.
#[inline(always)]
pub fn allreduce<'c>(
    send: Address,
    recv: Data<'c>,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let ((input, output), operation) =
        (operands(send, recv.count, recv, comm)?, bind(op, recv.ty)?);
    let terms = move || Terms::of("Allreduce").op(op).each(Some(output));
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(unsafe { Collective::reducing(comm, Call::Allreduce(input, output), operation, terms) })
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
    let terms = || Terms::of("Scan").op(op).each(Some(output));
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(
        comm,
        unsafe { coll::scan(comm.channel(), input, output, &operation) },
        terms,
    ))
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
    let terms = || Terms::of("Exscan").op(op).each(Some(output));
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(Collective::new(
        comm,
        unsafe { coll::exscan(comm.channel(), input, output, &operation) },
        terms,
    ))
}

/// `MPI_Reduce_scatter_block`.
#[inline(always)]
pub fn reduce_scatter_block<'c>(
    send: Address,
    recv: Data<'c>,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let size = comm.channel().size();
    let total = match recv.count.checked_mul(size.into()) {
        Some(total @ 0..) => total,
        _ => {
            return Err(bad_share(
                "recvcount",
                if recv.count < 0 { 0 } else { size - 1 },
                recv.count,
            ));
        }
    };
    scatter_shares(send, recv, ("Reduce_scatter_block", total, move |_| recv.count), op, comm)
}

/// `MPI_Reduce_scatter`.
///
/// # Safety
/// As for [`Data::new`], and `counts` is null or has an entry for every rank of this group.
pub unsafe fn reduce_scatter<'c>(
    send: Address,
    recv: Address,
    counts: Integers,
    ty: Option<&'c Type>,
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    counts.require("counts").map_err(|error| error.within("recvcounts"))?;
    // SAFETY: the array is not null, and only ranks of this group index it.
    let count = |rank: u32| unsafe { counts.get(rank as usize) };
    let total = (0..comm.channel().size()).try_fold(0_i64, |total, rank| {
        match total.checked_add(count(rank)) {
            Some(total) if count(rank) >= 0 => Ok(total),
            _ => Err(bad_share("recvcounts", rank, count(rank))),
        }
    })?;
    scatter_shares(
        send,
        Data { address: recv, count: count(comm.channel().rank()), ty },
        ("Reduce_scatter", total, count),
        op,
        comm,
    )
}

#[cold]
#[inline(never)]
fn bad_share(name: &str, rank: u32, count: i64) -> Error {
    let text = match count {
        ..0 => format!("the count {count} for rank {rank} is negative"),
        _ => format!("the counts up to rank {rank} exceed the address space"),
    };
    Error::new(Class::Count, text).within(name)
}

/// `work` has copies of what it uses, so the caller's can stay in registers.
#[inline(never)]
fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(always)]
fn scatter_shares<'c>(
    send: Address,
    recv: Data<'c>,
    (family, total, count): (&'static str, i64, impl Fn(u32) -> i64 + Copy),
    op: Option<&Op>,
    comm: &'c Comm,
) -> Result<Collective<'c>> {
    let ((input, output), operation) = (operands(send, total, recv, comm)?, bind(op, recv.ty)?);
    let share = move |rank| count(rank) as usize;
    let terms = move || {
        let of_length = |count| coll::Buffer { count, ..output };
        // The two groups of an intercommunicator share the same total out differently.
        let ranks = 0..if comm.channel().is_inter() { 0 } else { comm.channel().size() };
        (Terms::of(family).op(op).each(Some(of_length(total as usize))))
            .sends(ranks.clone().map(|rank| (rank, of_length(share(rank)))))
            .receives(ranks.map(|rank| (rank, output)))
    };
    // SAFETY: the maker of `recv` vouched for both buffers, and `bind` for the operation.
    Ok(unsafe {
        // The two groups of an intercommunicator could judge this differently.
        if !comm.channel().is_inter()
            && (0..comm.channel().size()).all(|rank| share(rank) == output.count)
        {
            Collective::reducing(comm, Call::ReduceScatter(input, output), operation, terms)
        } else {
            let write =
                move || coll::reduce_scatter(comm.channel(), input, output, share, &operation);
            let schedule = out_of_line(write);
            Collective::new(comm, schedule, terms)
        }
    })
}
