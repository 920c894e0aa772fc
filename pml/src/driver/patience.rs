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

/// Counts the sleeps in a row that nobody has interrupted.
#[derive(Default)]
pub(super) struct Slumber(usize);

impl Slumber {
    /// Arms `bell`. The caller then looks for news once more, and sleeps for the time returned.
    /// Also returns whether the bell had already rung.
    pub(super) fn arm(&self, porch: &Porch, bell: &Bell) -> (Option<Duration>, bool) {
        let rung = bell.arm(Drowse::Light);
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
        self.0 = if bell.disarm() { 0 } else { self.0 + 1 };
    }
}
