//! How long a thread with nothing to do keeps its CPU: it spins, then yields, then sleeps.

use std::time::{Duration, Instant};

use transport::{Bell, Census, Drowse, Porch};

/// Polls before the first yield when every rank has a CPU: some tens of microseconds.
const SPINS: u32 = 1000;

/// How long such a rank then yields. Waking from sleep takes up to 0.1 ms, which is little beside
/// a wait this long.
const YIELD_TIME: Duration = Duration::from_millis(2);

/// Yields before sleeping when ranks share CPUs. A yield is cheaper than a sleep and a wake-up
/// while the awaited rank is about to run.
const CROWDED_YIELDS: u32 = 16;

/// The most polls for which a crowded rank lingers without progress: about as long as a sleep and
/// a wake-up take.
const LINGERING_SPINS: u32 = 512;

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
    lingered: u32,
    is_lingering: bool,
    stalled_at: Option<Instant>,
    pub(super) slumber: Slumber,
}

impl Patience {
    /// Whether a crowded rank is to poll again at once. It does so once more after `is_worthwhile`
    /// has ceased to hold, since what ends that is often the news itself.
    pub(super) fn lingers(&mut self, is_worthwhile: impl FnOnce() -> bool) -> bool {
        let goes_on = self.lingered < LINGERING_SPINS && is_worthwhile();
        self.lingered += u32::from(goes_on);
        std::mem::replace(&mut self.is_lingering, goes_on) || goes_on
    }

    /// Whether a crowded rank has had its CPU back after a yield, and still found nothing.
    pub(super) fn has_wasted_a_turn(&self) -> bool {
        self.polls > 1
    }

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
/// A yield to a process that computes gives away a whole time slice, and the scheduler is in no
/// hurry to return it, whereas it runs a woken sleeper at once. So after repeated long yields, some
/// waits go straight to sleep. If those are slow too, it was peers that computed, and such bans
/// stay short.
pub(crate) struct Yields {
    /// Longer than it takes all of the job's ranks to poll once.
    long: Duration,
    /// Long yields raise it, and short ones wear it down.
    suspicion: u32,
    /// When the present ban began, and how many yields it has refused.
    ban: Option<(Instant, u32)>,
    /// How many yields a ban refuses.
    ban_length: u32,
    count: u32,
    wasted_turns: u32,
    pub(super) reviews: Reviews,
}

impl Yields {
    const STRIKE: u32 = 4;
    const SAMPLING: u32 = 7;
    const SHORTEST_BAN: u32 = 16;
    const LONGEST_BAN: Duration = Duration::from_millis(200);

    pub(crate) fn new(ranks: u32) -> Self {
        Self {
            long: Duration::from_millis(1) + ranks * Duration::from_micros(50),
            suspicion: 0,
            ban: None,
            ban_length: Self::SHORTEST_BAN,
            count: 0,
            wasted_turns: 0,
            reviews: Reviews::new(ranks),
        }
    }

    /// Counts a turn that a stage of a pipeline has wasted, and says whether to sleep this once.
    ///
    /// Ranks that yield keep their order in the kernel's queue, and a wrong one costs up to a lap of
    /// it for each message. A sleeper rejoins it when its message comes, which is the right place.
    /// Among 8 on two Zen 5 cores, that took a quarter off a shift round a ring. Half or twice as
    /// often gained nearly as much, and 16 times as often lost. It is rarer as the host's `ranks` grow,
    /// since both the sleepers and the turns that each wastes grow with them.
    pub(super) fn requeues(&mut self, ranks: u32) -> bool {
        self.wasted_turns = (self.wasted_turns + 1) % ranks.pow(2);
        self.wasted_turns == 0
    }

    /// Whether to yield now, or else sleep.
    pub(super) fn permit(&mut self, now: impl FnOnce() -> Instant) -> bool {
        let Some((since, refused)) = &mut self.ban else { return true };
        let lasted = now() - *since;
        if *refused < self.ban_length && lasted < Self::LONGEST_BAN {
            *refused += 1;
            return false;
        }
        let has_helped = lasted < *refused * self.long / 4;
        self.ban_length = if has_helped { 4 * *refused } else { 0 }.max(Self::SHORTEST_BAN);
        self.ban = None;
        true
    }

    /// Whether to time the next yield. After a switch of processes, even the clock is slow to read.
    pub(super) fn is_next_timed(&mut self) -> bool {
        self.count = self.count.wrapping_add(1);
        self.suspicion > 0 || self.count.is_multiple_of(Self::SAMPLING)
    }

    pub(super) fn record(&mut self, start: Instant, end: Instant) {
        if end - start >= self.long {
            self.reviews.put_off();
        }
        if end - start < self.long {
            self.suspicion = self.suspicion.saturating_sub(1);
            self.ban_length = (self.ban_length - self.ban_length / 16).max(Self::SHORTEST_BAN);
        } else if std::mem::replace(&mut self.suspicion, Self::STRIKE) > 0 {
            self.ban = Some((end, 0));
        }
    }
}

/// When a crowded rank looks at how its job is spread over the CPUs, counted in yields.
pub(super) struct Reviews {
    /// A look reads a line of every rank.
    least_gap: u32,
    /// It doubles while the host is busy with more than polling.
    gap: u32,
    until_next: u32,
    pub(super) census: Census,
}

impl Reviews {
    const LONGEST_GAP: u32 = 4096;

    fn new(ranks: u32) -> Self {
        let gap = 2 * ranks;
        Self { least_gap: gap, gap, until_next: gap, census: Census::default() }
    }

    /// Counts a yield. If a look is due, `look` says whether the host is busy.
    pub(super) fn count(&mut self, look: impl FnOnce(&mut Census) -> bool) {
        self.until_next -= 1;
        if self.until_next > 0 {
            return;
        }
        if look(&mut self.census) {
            self.put_off();
        } else {
            self.gap = (self.gap / 2).max(self.least_gap);
            self.until_next = self.gap;
        }
    }

    fn put_off(&mut self) {
        self.gap = (2 * self.gap).min(Self::LONGEST_GAP).max(self.least_gap);
        self.until_next = self.gap;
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

    /// How many yields are refused after some that took these `times`, if each wait then takes
    /// `wait`.
    fn ban_after(yields: &mut Yields, times: &[Duration], wait: Duration) -> u32 {
        let now = Instant::now();
        times.iter().for_each(|&time| yields.record(now - time, now));
        (0..).take_while(|&waits| !yields.permit(|| now + waits * wait)).count() as u32
    }

    #[test]
    fn lingering_ends_one_poll_after_its_reason_and_is_bounded() {
        let patience = &mut Patience::default();
        let polls = [false, true, true, false, false].map(|reason| patience.lingers(|| reason));
        assert_eq!(polls, [false, true, true, true, false]);
        let more = (0..).take_while(|_| patience.lingers(|| true)).count() as u32;
        assert_eq!(more, LINGERING_SPINS - 1);
        assert!(!patience.lingers(|| true));
    }

    #[test]
    fn long_yields_close_together_bring_bans_that_grow_while_they_help() {
        let (yields, quick) = (&mut Yields::new(2), Duration::from_micros(100));
        let (short, long, least) = (yields.long / 2, yields.long * 2, Yields::SHORTEST_BAN);
        assert_eq!(ban_after(yields, &[long, short, short, short, short, long], quick), 0);
        assert_eq!(ban_after(yields, &[short, long], quick), least);
        assert_eq!(ban_after(yields, &[long], short), 4 * least);
        let bans = [(); 6].map(|()| ban_after(yields, &[long], quick));
        assert_eq!(bans, [16, 64, 256, 1024, 2000, 2000]);
        assert_eq!(ban_after(yields, &[short; 200], quick), 0);
        assert_eq!(ban_after(yields, &[long, long], quick), least);
    }

    #[test]
    fn only_a_second_yield_shows_a_wasted_turn_and_few_of_those_bring_a_sleep() {
        let patience = &mut Patience::default();
        let turns = [(); 2].map(|()| (patience.next(true), patience.has_wasted_a_turn()));
        assert_eq!(turns, [(Pause::Yield, false), (Pause::Yield, true)]);
        let yields = &mut Yields::new(100);
        assert_eq!(Vec::from_iter((1..200).filter(|_| yields.requeues(8))), [64, 128, 192]);
    }

    #[test]
    fn reviews_grow_rare_on_a_busy_host_and_come_back() {
        let reviews = &mut Reviews::new(256);
        let gaps = [true, true, true, true, false, false, false, false, false].map(|is_busy| {
            let (mut yields, mut has_looked) = (0, false);
            while !has_looked {
                yields += 1;
                reviews.count(|_| {
                    has_looked = true;
                    is_busy
                });
            }
            yields
        });
        assert_eq!(gaps, [512, 1024, 2048, 4096, 4096, 2048, 1024, 512, 512]);
    }
}
