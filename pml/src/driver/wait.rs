//! The one place where application threads wait.
//!
//! Any waiting thread that holds the lock polls for all of them. When they run out of patience, the
//! first becomes the sentry and sleeps on the bell that peers ring, and the rest sleep until the
//! sentry is up.

use std::hint::spin_loop;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::patience::{Patience, Pause, Slumber};
use super::{Guard, Pml};
use crate::{Engine, RequestId, Task};

/// About the most frames that one test takes in, so that a flood cannot keep it from returning.
const FRAMES_PER_TEST: u64 = 1024;

/// What a call that must not wait may still do.
struct Allowance {
    steps: u64,
    first_frame: u64,
}

impl Allowance {
    #[inline(always)]
    fn new(engine: &Engine) -> Self {
        Self { steps: 0, first_frame: engine.counters.frames_consumed }
    }

    /// Whether another step may be taken. One may take in no frame, or several.
    #[inline(always)]
    fn take_step(&mut self, engine: &Engine) -> bool {
        let frames = engine.counters.frames_consumed.wrapping_sub(self.first_frame);
        self.steps += 1;
        self.steps.max(frames) <= FRAMES_PER_TEST
    }
}

/// A loop of tests is taken to be stalled after each this many that found nothing.
const TESTS_PER_STALL: u32 = 64;

impl Pml {
    /// Makes progress on everything until `ready` gives a value.
    ///
    /// `ready` runs under the lock after every poll. If it reads memory that the engine does not
    /// own, whoever changes that must then wake this rank, as [`Engine::wake`] does.
    #[inline(always)]
    pub fn wait_until<T>(&self, ready: impl FnMut(&mut Engine) -> Option<T>) -> T {
        self.wait_locked(self.lock(), ready).0
    }

    /// The same for a caller that has the lock. It gets it back, held since `ready` gave its value.
    #[inline(always)]
    pub fn wait_locked<'a, T>(
        &'a self,
        mut engine: Guard<'a>,
        mut ready: impl FnMut(&mut Engine) -> Option<T>,
    ) -> (T, Guard<'a>) {
        let mut patience = Patience::default();
        let mut value = ready(&mut engine);
        engine.attendance.waiters += 1;
        self.porch.set_unattended(false);
        loop {
            if let Some(value) = value {
                engine.attendance.waiters -= 1;
                return (value, engine);
            }
            self.beat();
            if engine.progress() {
                patience = Patience::default();
            } else {
                let crowded = is_crowded(&mut engine);
                let lingers = crowded && lingers(&mut engine, &mut patience);
                match if lingers { Pause::Spin } else { patience.next(crowded) } {
                    Pause::Spin if engine.engine.is_contested() => {
                        engine = self.unlocked(engine, spin_loop);
                    }
                    Pause::Spin if engine.warmup.step() => {}
                    Pause::Spin => spin_loop(),
                    Pause::Stall => _ = stall(&mut engine, false),
                    Pause::Yield if may_yield(&mut engine, &patience) => {
                        engine = self.yield_cpu(engine);
                    }
                    Pause::Yield | Pause::Sleep => {
                        let mut last_look = |engine: &mut Engine| {
                            value = ready(engine);
                            value.is_some()
                        };
                        engine = self.sleep(engine, &mut patience.slumber, &mut last_look);
                        if value.is_some() {
                            continue;
                        }
                    }
                }
            }
            if let Some((id, task)) = engine.next_call_out() {
                engine.attendance.waiters -= 1;
                engine = self.call_out(engine, id, task);
                engine.attendance.waiters += 1;
            }
            value = ready(&mut engine);
        }
    }

    /// Makes the progress that needs no waiting, until `ready` gives a value. A loop of calls that
    /// find nothing gives way to other processes.
    #[inline]
    pub fn test<T>(&self, mut ready: impl FnMut(&mut Engine) -> Option<T>) -> Option<T> {
        let mut engine = self.lock();
        self.beat();
        let mut allowance = Allowance::new(&engine);
        while allowance.take_step(&engine) {
            if let Some(value) = ready(&mut engine) {
                return Some(value);
            }
            if let Some((id, task)) = engine.next_call_out() {
                engine = self.call_out(engine, id, task);
            } else if !engine.progress() {
                self.give_way(engine);
                return None;
            }
            engine.attendance.fruitless_tests = 0;
        }
        None
    }

    /// Makes the progress that needs no waiting, for a call that could otherwise end with none.
    #[cold]
    pub fn catch_up(&self) {
        let mut engine = self.lock();
        self.beat();
        let mut allowance = Allowance::new(&engine);
        while allowance.take_step(&engine) {
            if let Some((id, task)) = engine.next_call_out() {
                engine = self.call_out(engine, id, task);
            } else if !engine.progress() {
                break;
            }
        }
    }

    fn give_way(&self, mut engine: Guard<'_>) {
        let tests = engine.attendance.fruitless_tests.wrapping_add(1);
        engine.attendance.fruitless_tests = tests;
        let stalled = tests.is_multiple_of(TESTS_PER_STALL);
        if stalled {
            stall(&mut engine, false);
        }
        if stalled || is_crowded(&mut engine) {
            drop(engine);
            std::thread::yield_now();
        }
    }

    #[inline(always)]
    fn unlocked<'a>(&'a self, engine: Guard<'a>, pause: impl FnOnce()) -> Guard<'a> {
        drop(engine);
        pause();
        self.lock()
    }

    #[cold]
    fn yield_cpu<'a>(&'a self, mut engine: Guard<'a>) -> Guard<'a> {
        let Engine { transport, yields, .. } = &mut *engine;
        if let Some(host) = transport.host().filter(|host| host.is_crowded()) {
            host.note_yield();
            yields.reviews.count(|census| host.even_out(census));
        }
        let start = engine.yields.is_next_timed().then(Instant::now);
        engine = self.unlocked(engine, std::thread::yield_now);
        if let Some(start) = start {
            engine.yields.record(start, Instant::now());
        }
        engine
    }

    #[cold]
    fn call_out<'a>(
        &'a self,
        held: Guard<'a>,
        id: RequestId,
        mut task: Box<dyn Task>,
    ) -> Guard<'a> {
        let mut engine = self.unlocked(held, || task.call_out());
        engine.resume(id, task);
        engine
    }

    /// Sleeps, unless a last look shows that the wait is over or that there is work.
    #[cold]
    fn sleep<'a>(
        &'a self,
        mut engine: Guard<'a>,
        slumber: &mut Slumber,
        is_over: &mut dyn FnMut(&mut Engine) -> bool,
    ) -> Guard<'a> {
        if stall(&mut engine, true) {
            return engine;
        }
        let since = Instant::now();
        if engine.attendance.sentry {
            engine.attendance.followers = true;
            let seen = self.reveille.load(Relaxed);
            engine = self.unlocked(engine, || self.sleep_as_follower(seen));
        } else {
            let bell = self.porch.application_bell();
            let (limit, _) = slumber.arm(&self.porch, bell);
            if engine.progress() || is_over(&mut engine) || engine.has_runnable_tasks() {
                bell.disarm();
                return engine;
            }
            os::jitter::point();
            (engine.attendance.sentry, engine.news) = (true, false);
            engine = self.unlocked(engine, || match limit {
                Some(_) => slumber.sleep(bell, limit),
                None => {
                    self.sleep_as_sentry(bell);
                    slumber.rise(bell);
                }
            });
            engine.attendance.sentry = false;
            if std::mem::take(&mut engine.attendance.followers) {
                // The engine's lock orders this with the load above.
                self.reveille.fetch_add(1, Relaxed);
                os::futex::wake(&self.reveille);
            }
        }
        engine.counters.asleep += since.elapsed();
        engine
    }
}

#[inline(always)]
pub(super) fn is_crowded(engine: &mut Engine) -> bool {
    engine.host().is_some_and(|host| host.is_crowded())
}

/// Whether a crowded rank whose poll found nothing is to keep its CPU for another.
#[cold]
fn lingers(engine: &mut Engine, patience: &mut Patience) -> bool {
    let awaits_message = engine.has_duties();
    let Some((host, cpu)) = engine.host().zip(os::cpus::current()) else { return false };
    host.note_idle() || patience.lingers(|| awaits_message && host.should_linger(cpu))
}

/// Whether to yield now, or else sleep.
#[cold]
fn may_yield(engine: &mut Engine, patience: &Patience) -> bool {
    let census = &engine.yields.reviews.census;
    let is_misplaced =
        census.order_matters() && patience.has_wasted_a_turn() && engine.has_duties();
    let ranks = census.ranks();
    engine.yields.permit(Instant::now) && !(is_misplaced && engine.yields.requeues(ranks))
}

/// Stops counting on peers to come by themselves: wakes the helpers of those that are outside MPI,
/// and copies the eager sends that wait for them. Returns whether that completed any.
#[cold]
pub(super) fn stall(engine: &mut Engine, about_to_sleep: bool) -> bool {
    if let Some(host) = engine.host() {
        host.nudge_awaited(about_to_sleep);
    }
    engine.buffer_eager_sends()
}
