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
use bootstrap::stall::Stall;
use bootstrap::{Board, ProcessId};
use serde::{Deserialize, Serialize};

pub use scene::{Scene, name_ranks};
pub use watch::{Finding, Policy, TICK, Watch};

/// A rank, as its agent has seen it.
#[derive(Serialize, Deserialize)]
pub struct Member {
    pub seat: Seat,
    /// The last process that called `MPI_Init` in the seat.
    pub process: Option<ProcessId>,
    pub presence: Presence,
}

#[derive(Serialize, Deserialize)]
pub enum Presence {
    /// It runs, and no process of it has joined the job or is left in it.
    Outside,
    /// There is no glimpse unless it is blocked.
    Joined {
        glimpse: Option<Glimpse>,
        finalized: bool,
    },
    Exited,
}

/// What the board of a blocked process showed.
#[derive(Serialize, Deserialize)]
pub struct Glimpse {
    has_answered: bool,
    edition: u64,
    stall: Box<Stall>,
}

impl Glimpse {
    pub fn of(board: &Board, roll_call: u64) -> Option<Self> {
        // Read before the edition, so that the answer is about an edition that we see.
        let has_answered = board.has_answered(roll_call);
        let (edition, stall) = (board.edition()?, Box::new(board.read()?));
        (board.edition()? == edition).then_some(Self { has_answered, edition, stall })
    }
}

impl Member {
    fn glimpse(&self) -> Option<&Glimpse> {
        match &self.presence {
            Presence::Joined { glimpse, .. } => glimpse.as_ref(),
            _ => None,
        }
    }
}
