//! Where a crowded rank that is fed by one peer had best run.
//!
//! Such a rank is a *stage*, as in a shift round a ring. Messages pile up and go from stage to stage
//! in a bunch, so two stages that share a CPU leave another with nothing to do. Dealing the ranks
//! round the CPUs took a fifth off such a shift, among 8 on two Zen 5 cores. It added a tenth to an
//! exchange with both neighbours, so a rank with several senders is no stage.

use bootstrap::ProcessId;

use super::Host;

/// How many frames in a row must come from one peer.
const STEADY_FRAMES: u32 = 16;

/// Who has sent the latest frames to the inbox.
pub(super) struct Feed {
    /// Until the first frame, it is this process.
    pub(super) sender: ProcessId,
    frames_in_a_row: u32,
}

impl Feed {
    pub(super) fn new(me: ProcessId) -> Self {
        Self { sender: me, frames_in_a_row: 0 }
    }

    #[inline(always)]
    pub(super) fn count(&mut self, sender: ProcessId) {
        let before = if sender == self.sender { self.frames_in_a_row } else { 0 };
        *self = Self { sender, frames_in_a_row: before.saturating_add(1) };
    }

    fn steady_sender(&self) -> Option<ProcessId> {
        (self.frames_in_a_row >= STEADY_FRAMES).then_some(self.sender)
    }
}

impl Host {
    /// Which of the `allowed` CPUs suits this rank, if it is a stage.
    pub(super) fn cpu_as_stage(&self, allowed: &[usize]) -> Option<usize> {
        let sender = self.feed.steady_sender().filter(|&it| self.is_in_small_crowd(it))?;
        let (home, me) = (&self.porch.home, self.porch.me);
        dealt_cpu(home.place_of(me.rank), home.place_of(sender.rank), home.size() as usize, allowed)
    }
}

/// The CPU that `place` gets when the `ranks` are dealt round, if that parts it from its `sender`.
/// Ranks that only a quota crowds are apart already.
fn dealt_cpu(place: usize, sender: usize, ranks: usize, allowed: &[usize]) -> Option<usize> {
    let dealt = |place: usize| Some(allowed[place.checked_rem(allowed.len())?]);
    dealt(place).filter(|&cpu| ranks > allowed.len() && dealt(sender) != Some(cpu))
}

#[cfg(test)]
mod tests {
    use bootstrap::JobId;

    use super::*;

    #[test]
    fn a_sender_is_steady_until_another_comes_between() {
        let [me, left, right] = [1, 0, 2].map(|rank| ProcessId { job: JobId::new(1, true), rank });
        let mut feed = Feed::new(me);
        let mut after = |sender, frames| {
            (0..frames).for_each(|_| feed.count(sender));
            feed.steady_sender()
        };
        assert_eq!(after(left, STEADY_FRAMES - 1), None);
        assert_eq!(after(left, 1), Some(left));
        assert_eq!(after(right, 1), None);
        assert_eq!(after(left, STEADY_FRAMES - 1), None);
        assert_eq!(after(right, STEADY_FRAMES), Some(right));
    }

    #[test]
    fn ranks_are_dealt_round_only_if_that_parts_them_from_their_senders() {
        let ring = |stride: usize, allowed: &[usize]| {
            [0, 1, 2, 3].map(|place| dealt_cpu(place, (place + stride) % 4, 4, allowed))
        };
        assert_eq!(ring(1, &[2, 5]), [2, 5, 2, 5].map(Some));
        assert_eq!(ring(1, &[0, 2, 5]), [Some(0), Some(2), Some(5), None]);
        assert_eq!(ring(2, &[2, 5]), [None; 4]);
        for allowed in [&[][..], &[2], &[0, 1, 2, 3]] {
            assert_eq!(ring(1, allowed), [None; 4], "{allowed:?}");
        }
    }
}
