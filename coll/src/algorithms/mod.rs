//! The algorithms. All but `inter` and the pairwise exchange are for one group.
//!
//! A function may leave its last transfers under way. A caller that goes on to use the buffers ends
//! the round first.

pub mod allgather;
pub mod allreduce;
pub mod alltoall;
pub mod barrier;
pub mod bcast;
pub mod gather;
mod hypercube;
pub mod inter;
pub mod reduce;
pub mod reduce_scatter;
pub mod scan;
mod two_level;
