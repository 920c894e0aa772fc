//! Guessing what follows a peer's frame: another of its own, or our answer.
//!
//! The guess only decides which cache line to ask for early, the peer's next or ours. Asking for
//! the wrong one takes it from the CPU that is about to write it.

use crate::wire::Sequence;

/// The lengths of a peer's *turns*, which are its frames between two of ours.
#[derive(Default)]
pub(super) struct Rhythm {
    /// The number of our next frame when the present turn began.
    ours: Sequence,
    present: u32,
    last: u32,
}

impl Rhythm {
    /// Counts a frame from the peer, and says whether its turn is now as long as its last.
    #[inline(always)]
    pub(super) fn ends_turn(&mut self, ours: Sequence) -> bool {
        if ours != self.ours {
            *self = Self { ours, present: 0, last: self.present };
        }
        self.present = self.present.wrapping_add(1);
        self.present == self.last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each of the peer's frames (`<`) among ours (`>`), whether an answer is expected (`!`).
    fn guesses(frames: &str) -> String {
        let (mut rhythm, mut ours) = (Rhythm::default(), Sequence::default());
        let guess = |frame| {
            if frame == '>' {
                ours.advance();
            }
            if frame == '<' && rhythm.ends_turn(ours) { '!' } else { frame }
        };
        frames.chars().map(guess).collect()
    }

    #[test]
    fn an_answer_is_expected_where_the_last_one_came() {
        assert_eq!(guesses("<><><>"), "<>!>!>");
        assert_eq!(guesses(">><<>><<>><<"), ">><<>><!>><!");
        assert_eq!(guesses("<<<><><><<<<"), "<<<><>!>!<<<");
        assert_eq!(guesses("<<<<"), "<<<<");
    }
}
