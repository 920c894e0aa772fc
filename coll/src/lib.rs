//! Collective algorithms, and the table that picks one.
//!
//! Each constructor writes this rank's part of one collective as a [`Schedule`]. Running it with
//! `Pml::run` is the blocking form, spawning it is the nonblocking form, and running it again is
//! the persistent form.
//!
//! The commonest blocking collectives also have forms that work in shared memory with no messages.
//! A [`Call`] describes one of those before its form is known.
//!
//! Every member must call the same constructors in the same order, because each takes the channel's
//! next context. A send buffer of `None` means `MPI_IN_PLACE`, which only an intracommunicator
//! allows.
//!
//! # Safety
//!
//! While a schedule runs, the buffers given to its constructor must be valid and left alone, and
//! those that it writes must overlap no other. An operation must be defined on the datatype that it
//! is given with.

mod algorithms;
mod buffer;
mod call;
mod direct;
mod movement;
pub mod plain;
mod plan;
mod pool;
mod reducer;
mod reduction;
mod schedule;
mod scratch;
mod shared;
mod tree;
mod tuning;

pub use buffer::{Blocks, Buffer};
pub use call::Call;
pub use movement::{
    Edge, allgather, allgatherv, alltoall, alltoallv, barrier, bcast, exchange, gather, gatherv,
    scatter, scatterv,
};
pub use reduction::{allreduce, exscan, reduce, reduce_scatter, scan};
pub use schedule::{Error, Schedule};
pub use shared::Venue;
pub use tuning::{UnknownAlgorithm, algorithms, force};

/// Where the root of a collective is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    /// This rank of the channel's peers.
    Rank(u32),
    /// This process, on an intercommunicator: `MPI_ROOT`.
    Here,
    /// Another process of this group, on an intercommunicator: `MPI_PROC_NULL`.
    Idle,
}

/// A rank's part in a collective that has a root, with just the buffers that matter to it.
#[derive(Clone, Copy)]
pub enum Rooted<'a, All> {
    /// It is the root.
    Root {
        /// Its own data. There is none when that is in place, or on an intercommunicator.
        own: Option<Buffer<'a>>,
        /// The buffer that only the root has.
        all: All,
    },
    /// It sends to the root or receives from it.
    Member {
        /// Its own data.
        own: Buffer<'a>,
        /// The root's rank among the channel's peers.
        root: u32,
    },
    /// It is in the root's group of an intercommunicator, and has nothing to do.
    Idle,
}
