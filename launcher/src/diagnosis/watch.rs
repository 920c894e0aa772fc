//! Deciding that no rank will ever move again.
//!
//! That all boards show a stall proves nothing: a rank may have been woken and not yet run. So the
//! watch then calls the roll, and a rank answers only if it has not been woken since it posted. If
//! all answer with their boards unchanged, all were asleep when the roll was called, and each had
//! rung for all that it sent before that. Nobody is left to wake anyone. No clock has a part in
//! this. Over a network, all frames that were sent must also have been received: see `scene`.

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
    /// The number of the latest roll call. Whenever it changes, the boards must be told.
    pub roll_calls: u64,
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
        let all_answered = members.iter().filter_map(Member::glimpse).all(|it| it.has_answered);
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
        None
    }
}

/// What the boards show, if some ranks are blocked and the rest have exited.
fn editions(members: &[Member]) -> Option<Vec<(Seat, u64)>> {
    let mut editions = Vec::new();
    for member in members {
        if !matches!(member.presence, Presence::Exited) {
            editions.push((member.seat, member.glimpse()?.edition));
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
    use crate::diagnosis::Glimpse;

    fn blocked_pair() -> [Board; 2] {
        let boards = [(); 2].map(|()| Board::map(os::Segment::sparse().unwrap().as_fd()).unwrap());
        boards.iter().for_each(|board| board.post(&Stall::default()));
        boards
    }

    /// What a long watch finds, if the ranks do `between` between its ticks.
    fn findings(boards: &[Board; 2], doubts: bool, between: impl Fn()) -> Vec<Finding> {
        let mut watch = Watch::default();
        let tick = |_| {
            between();
            let members = [0, 1].map(|rank| {
                let glimpse = Glimpse::of(&boards[rank as usize], watch.roll_calls);
                let presence = Presence::Joined { glimpse, finalized: false };
                Member { seat: Seat { job: 0, rank }, process: None, presence }
            });
            let finding = watch.tick(&members, || doubts);
            boards.iter().for_each(|board| board.call_roll(watch.roll_calls));
            finding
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
