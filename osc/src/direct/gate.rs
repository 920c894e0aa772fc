//! Lets CPU atomics and vectorised loops update the same memory.
//!
//! While a part's gate is open, single elements are updated with CPU atomics, and origins share no
//! cache line but the element's own. Any other update takes the gate's lock, closes it, and waits
//! for the atomics that are under way. From then on everyone takes the lock, until a long run of
//! single elements opens the gate again. So the scan of all ranks that closing needs is rare.
//!
//! Nothing blocks while it holds the lock, so those who want it spin and yield.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};

use crossbeam_utils::Backoff;

/// Single elements in a row that open a closed gate.
const SINGLES_TO_OPEN: u32 = 1024;

/// Whether a thread of one rank is passing an open gate of the window. A second one takes the lock
/// meanwhile, so that leaving is a plain store: a locked instruction costs 8 ns on Zen 5.
#[derive(Default)]
#[repr(C)]
pub(super) struct Presence(AtomicBool);

#[derive(Default)]
#[repr(C)]
pub(super) struct Gate {
    /// Changes only under the lock.
    closed: AtomicBool,
    held: AtomicBool,
    /// Changes only under the lock.
    singles: AtomicU32,
}

impl Gate {
    /// Runs an update that is itself atomic.
    #[inline(always)]
    pub(super) fn pass(&self, presence: &Presence, update: impl Fn()) {
        // Either `alone` sees our presence, or we see that it has closed the gate.
        if !self.closed.load(Relaxed) && !presence.0.swap(true, SeqCst) {
            let open = !self.closed.load(SeqCst);
            if open {
                update();
            }
            // Pairs with the load in `alone`.
            presence.0.store(false, Release);
            if open {
                return;
            }
        }
        self.pass_locked(update);
    }

    #[inline(never)]
    fn pass_locked(&self, update: impl Fn()) {
        self.holding(|| {
            update();
            let singles = self.singles.load(Relaxed) + 1;
            self.singles.store(singles % SINGLES_TO_OPEN, Relaxed);
            if singles == SINGLES_TO_OPEN {
                // Pairs with the second load in `pass`.
                self.closed.store(false, SeqCst);
            }
        });
    }

    /// Runs an update with no other under way.
    pub(super) fn alone<'a>(
        &self,
        everyone: impl Iterator<Item = &'a Presence>,
        update: impl FnOnce(),
    ) {
        self.holding(|| {
            self.singles.store(0, Relaxed);
            if !self.closed.load(Relaxed) {
                self.closed.store(true, SeqCst);
                everyone.for_each(|presence| spin_while(|| presence.0.load(SeqCst)));
            }
            update();
        });
    }

    #[inline(always)]
    fn holding(&self, work: impl FnOnce()) {
        while self.held.swap(true, Acquire) {
            spin_while(|| self.held.load(Relaxed));
        }
        work();
        // Pairs with the swap above.
        self.held.store(false, Release);
    }
}

fn spin_while(condition: impl Fn() -> bool) {
    let backoff = Backoff::new();
    while condition() {
        backoff.snooze();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;
    use std::thread;

    use super::*;

    #[test]
    fn atomic_and_plain_increments_lose_nothing() {
        const SINGLES: u64 = 200_000;
        const PLAIN: u64 = 300;
        let (gate, counter) = (Gate::default(), AtomicU64::new(0));
        let everyone = [Presence::default(), Presence::default()];
        let slow_increment = || {
            let before = counter.load(Relaxed);
            thread::yield_now();
            counter.store(before + 1, Relaxed);
        };
        thread::scope(|threads| {
            for presence in [&everyone[0], &everyone[1], &everyone[1]] {
                let increment = || _ = counter.fetch_add(1, SeqCst);
                let gate = &gate;
                threads.spawn(move || (0..SINGLES).for_each(|_| gate.pass(presence, increment)));
            }
            for _ in 0..PLAIN {
                gate.alone(everyone.iter(), slow_increment);
                thread::yield_now();
            }
        });
        assert_eq!(counter.into_inner(), 3 * SINGLES + PLAIN);
    }

    #[test]
    fn a_run_of_single_elements_opens_the_gate_again() {
        let (gate, presence) = (Gate::default(), Presence::default());
        gate.alone([&presence].into_iter(), || {});
        for _ in 0..SINGLES_TO_OPEN {
            assert!(gate.closed.load(Relaxed));
            gate.pass(&presence, || {});
        }
        assert!(!gate.closed.load(Relaxed));
    }
}
