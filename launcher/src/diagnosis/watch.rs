//! Deciding that no rank will ever move again.
//!
//! That all boards show a stall proves nothing: a rank may have been woken and not yet run. So the
//! watch then calls the roll, and a rank answers only if it has not been woken since it posted. If
//! all answer with their boards unchanged, all were asleep when the roll was called, and each had
//! rung for all that it sent before that. Nobody is left to wake anyone. No clock has a part in this.

use std::time::Duration;

use bootstrap::protocol::Seat;

use super::{Member, Presence};

/// How often the boards are looked at.
pub const TICK: Duration = Duration::from_millis(250);

/// Ticks before a suspicion. Time in which the launcher was stopped does not count.
const PATIENCE: u32 = 40;

/// The value of `--deadlock`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Policy {
    /// Ends a proved deadlock, and reports a suspected one.
    #[default]
    Standard,
    Abort,
    Report,
    Off,
}

impl Policy {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text {
            "abort" => Ok(Self::Abort),
            "report" => Ok(Self::Report),
            "off" => Ok(Self::Off),
            _ => Err(format!("{text:?} is not abort, report or off")),
        }
    }

    pub fn ends(self, finding: Finding) -> bool {
        self == Self::Abort || (self == Self::Standard && finding == Finding::Proved)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Proved,
    Suspected,
}

#[derive(Default)]
pub struct Watch {
    roll_calls: u64,
    standstill: Option<Standstill>,
    has_suspected: bool,
}

/// A time in which no board has changed.
struct Standstill {
    editions: Vec<(Seat, u64)>,
    ticks: u32,
    /// The value of `ticks` at the last roll call.
    called_at: u32,
    is_doubted: bool,
    is_reported: bool,
}

impl Watch {
    /// Takes one look. A proof is found once for each standstill, and a suspicion once in all.
    pub fn tick(&mut self, members: &[Member], has_doubts: impl Fn() -> bool) -> Option<Finding> {
        let boards = || members.iter().filter_map(Member::board);
        // Read before the editions, so that each answer is about an edition that we see.
        let all_answered = boards().all(|board| board.has_answered(self.roll_calls));
        let Some(editions) = editions(members) else {
            self.standstill = None;
            return None;
        };
        match self.standstill.as_mut().filter(|known| known.editions == editions) {
            None => {
                let (is_doubted, is_reported) = (has_doubts(), false);
                self.standstill =
                    Some(Standstill { editions, ticks: 0, called_at: 0, is_doubted, is_reported });
            }
            Some(known) => {
                known.ticks = known.ticks.saturating_add(1);
                if known.is_reported || !all_answered {
                    return None;
                }
                if !known.is_doubted {
                    known.is_reported = true;
                    return Some(Finding::Proved);
                }
                if known.called_at >= PATIENCE && !std::mem::replace(&mut self.has_suspected, true)
                {
                    return Some(Finding::Suspected);
                }
                known.called_at = known.ticks;
            }
        }
        self.roll_calls += 1;
        boards().for_each(|board| board.call_roll(self.roll_calls));
        None
    }
}

/// What the boards show, if some ranks are blocked and the rest have exited.
fn editions(members: &[Member]) -> Option<Vec<(Seat, u64)>> {
    let mut editions = Vec::new();
    for member in members {
        match member.presence {
            Presence::Outside => return None,
            Presence::Joined { board, .. } => editions.push((member.seat, board.edition()?)),
            Presence::Exited => {}
        }
    }
    (!editions.is_empty()).then_some(editions)
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;

    use bootstrap::Board;
    use bootstrap::stall::Stall;

    use super::*;

    fn blocked_pair() -> [Board; 2] {
        let boards = [(); 2].map(|()| Board::map(os::Segment::sparse().unwrap().as_fd()).unwrap());
        boards.iter().for_each(|board| board.post(&Stall::default()));
        boards
    }

    /// What a long watch finds, if the ranks do `between` between its ticks.
    fn findings(boards: &[Board; 2], doubts: bool, between: impl Fn()) -> Vec<Finding> {
        let members = [0, 1].map(|rank| Member {
            seat: Seat { job: 0, rank },
            process: None,
            presence: Presence::Joined { board: &boards[rank as usize], finalized: false },
        });
        let mut watch = Watch::default();
        let tick = |_| {
            between();
            watch.tick(&members, || doubts)
        };
        (0..3 * PATIENCE).filter_map(tick).collect()
    }

    #[test]
    fn ranks_that_all_answer_are_found_once() {
        for (doubts, finding) in [(false, Finding::Proved), (true, Finding::Suspected)] {
            let boards = blocked_pair();
            let answer = || boards.iter().for_each(|board| board.answer_if(|| true));
            assert_eq!(findings(&boards, doubts, answer), [finding]);
        }
    }

    #[test]
    fn a_rank_that_was_woken_and_has_yet_to_run_is_no_deadlock() {
        let boards = blocked_pair();
        assert_eq!(findings(&boards, false, || boards[0].answer_if(|| true)), []);
    }

    #[test]
    fn a_rank_that_is_blocked_anew_at_each_look_is_no_deadlock() {
        let boards = blocked_pair();
        let move_and_answer = || {
            boards[1].post(&Stall::default());
            boards.iter().for_each(|board| board.answer_if(|| true));
        };
        assert_eq!(findings(&boards, false, move_and_answer), []);
    }
}
