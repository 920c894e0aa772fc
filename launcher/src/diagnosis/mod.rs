//! Telling what the ranks of a job wait for, and whether they will wait for ever.
//!
//! `watch` decides from the ranks' boards whether there is a deadlock. `scene` reads the boards,
//! with `symbols` to name the calls, and `picture` and `causes` put that in words. `status` takes
//! the words to `oxmpi status`. `mistakes` tells what `--check` finds.

mod causes;
pub mod mistakes;
mod picture;
mod scene;
pub mod status;
mod symbols;
mod watch;

use bootstrap::protocol::Seat;
use bootstrap::{Board, ProcessId};

pub use scene::{Scene, name_ranks};
pub use watch::{Finding, Policy, TICK, Watch};

/// A rank, as its launcher knows it.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub seat: Seat,
    /// The last process that called `MPI_Init` in the seat.
    pub process: Option<ProcessId>,
    pub presence: Presence<'a>,
}

impl<'a> Member<'a> {
    pub fn board(&self) -> Option<&'a Board> {
        match self.presence {
            Presence::Joined { board, .. } => Some(board),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Presence<'a> {
    /// It runs, and no process of it has joined the job or is left in it.
    Outside,
    Joined {
        board: &'a Board,
        finalized: bool,
    },
    Exited,
}
