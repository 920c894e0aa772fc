//! How long a thread with nothing to do keeps its CPU: it spins, then yields, then sleeps.

use std::time::{Duration, Instant};

use transport::{Bell, Drowse, Porch};

/// Polls before the first yield when every rank has a CPU: some tens of microseconds.
const SPINS: u32 = 1000;

/// How long such a rank then yields. Waking from sleep takes up to 0.1 ms, which is little beside
/// a wait this long.
const YIELD_TIME: Duration = Duration::from_millis(2);

/// Yields before sleeping when ranks share CPUs. A yield is cheaper than a sleep and a wake-up
/// while the awaited rank is about to run.
const CROWDED_YIELDS: u32 = 16;

/// The sleeps that come before the remote fence, which interrupts other CPUs and is worth putting
/// off. The first catches the rare frame that was sent just as the bell was armed.
const NAPS: [Duration; 2] = [Duration::from_micros(250), Duration::from_millis(100)];

/// What to do after a poll that found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    Spin,
    /// Peers are not keeping up: stop counting on them to.
    Stall,
    Yield,
    Sleep,
}

/// Counts the fruitless polls of one wait.
#[derive(Default)]
pub(super) struct Patience {
    polls: u32,
    stalled_at: Option<Instant>,
    pub(super) slumber: Slumber,
}

impl Patience {
    #[inline(always)]
    pub(super) fn next(&mut self, crowded: bool) -> Pause {
        self.polls = self.polls.saturating_add(1);
        match (crowded, self.stalled_at) {
            (false, None) if self.polls <= SPINS => Pause::Spin,
            (false, None) => {
                self.stalled_at = Some(Instant::now());
                Pause::Stall
            }
            (false, Some(since)) if since.elapsed() < YIELD_TIME => Pause::Yield,
            (true, _) if self.polls <= CROWDED_YIELDS => Pause::Yield,
            _ => Pause::Sleep,
        }
    }
}

/// Notices when yielding does harm.
///
/// A yield to a process that computes gives away a whole time slice, and the scheduler is in no hurry
/// to return it, whereas it runs a woken sleeper at once. So after repeated long yields, waits go
/// straight to sleep for a while.
pub(crate) struct Yields {
    /// Longer than it takes all of the job's ranks to poll once.
    long: Duration,
    /// Long yields raise it, and short ones wear it down.
    suspicion: u32,
    shunned_until: Option<Instant>,
}

impl Yields {
    const STRIKE: u32 = 4;
    const SHUN: Duration = Duration::from_millis(200);

    pub(crate) fn new(ranks: u32) -> Self {
        let long = Duration::from_millis(1) + ranks * Duration::from_micros(50);
        Self { long, suspicion: 0, shunned_until: None }
    }

    pub(super) fn are_shunned(&self, now: Instant) -> bool {
        self.shunned_until.is_some_and(|until| now < until)
    }

    pub(super) fn record(&mut self, start: Instant, end: Instant) {
        if end - start < self.long {
            self.suspicion = self.suspicion.saturating_sub(1);
        } else if self.suspicion == 0 {
            self.suspicion = Self::STRIKE;
        } else {
            (self.suspicion, self.shunned_until) = (Self::STRIKE, Some(end + Self::SHUN));
        }
    }
}

/// Counts the sleeps in a row that nobody has interrupted.
#[derive(Default)]
pub(super) struct Slumber(usize);

impl Slumber {
    /// Arms `bell`. The caller then looks for news once more, and sleeps for the time returned.
    /// Also returns whether the bell had already rung.
    pub(super) fn arm(&self, porch: &Porch, bell: &Bell) -> (Option<Duration>, bool) {
        let rung = bell.arm(Drowse::Light);
        porch.watch_network();
        let limit = porch.remote_fence().and_then(|fence| {
            let nap = NAPS.get(self.0).copied();
            if nap.is_none() {
                fence.run();
            }
            nap
        });
        (limit, rung)
    }

    /// Sleeps on the armed `bell`, and disarms it.
    pub(super) fn sleep(&mut self, bell: &Bell, limit: Option<Duration>) {
        bell.sleep(Drowse::Light, limit);
        self.rise(bell);
    }

    /// Disarms `bell` after a sleep.
    pub(super) fn rise(&mut self, bell: &Bell) {
        self.0 = if bell.disarm() { 0 } else { self.0 + 1 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yields_are_shunned_for_a_while_after_two_long_ones_close_together() {
        let (mut yields, start) = (Yields::new(2), Instant::now());
        let (short, long) = (start + yields.long / 2, start + yields.long * 2);
        yields.record(start, long);
        (0..Yields::STRIKE).for_each(|_| yields.record(start, short));
        yields.record(start, long);
        yields.record(start, short);
        assert!(!yields.are_shunned(long));
        yields.record(start, long);
        assert!(yields.are_shunned(long) && !yields.are_shunned(long + Yields::SHUN));
    }
}
