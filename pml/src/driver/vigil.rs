//! Sleeping with no time limit, and telling the launcher of it.
//!
//! The sentry comes here with its bell armed and its last look behind it, so only a ring can end
//! its wait, and the other waiting threads are up only when it is. Twice a second it posts the
//! state of the process if that has changed, and confirms that the bell has still not rung. None of
//! this happens in a shorter sleep.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use bootstrap::Board;
use bootstrap::stall::{Doubt, Stack, Stall, Traffic};
use os::activity::Activity;
use transport::{Bell, Drowse};

use super::Pml;
use crate::Outstanding;

const INTERVAL: Duration = Duration::from_millis(500);

/// The most threads whose stacks are posted.
const STACKS: usize = 8;

/// The part that the layers above have in a long sleep. Its functions run with no lock held.
#[derive(Clone, Copy)]
pub struct Watcher {
    /// Where stalls are posted.
    pub board: &'static Board,
    /// Adds what they know to a stall.
    pub explain: fn(Outstanding, &mut Stall),
    /// Runs twice a second, and may end the wait.
    pub review: fn(),
}

#[derive(Default)]
pub(super) struct Vigil {
    watcher: OnceLock<Watcher>,
    /// The threads that have long slept until the sentry is up, each with the reveille it awaits.
    followers: Mutex<Vec<(u32, Stack)>>,
}

/// Whatever a thread of this process does, this changes or shows that the thread is at large.
#[derive(Clone, Copy, PartialEq)]
struct Pulse {
    /// The threads that can do nothing until the bell rings.
    idle_threads: usize,
    activity: Activity,
    heartbeat: u32,
    traffic: Traffic,
}

impl Vigil {
    fn followers(&self) -> MutexGuard<'_, Vec<(u32, Stack)>> {
        os::lock(&self.followers)
    }
}

impl Pml {
    /// Has long sleeps posted. Only the first call counts.
    pub fn post_stalls(&self, watcher: Watcher) {
        self.vigil.watcher.get_or_init(|| watcher);
    }

    /// Sleeps until the armed `bell` rings. It may return early.
    pub(super) fn sleep_as_sentry(&self, bell: &Bell) {
        let Some(&Watcher { board, explain, review }) = self.vigil.watcher.get() else {
            return bell.sleep(Drowse::Light, None);
        };
        let mut posted = None;
        while lasts_an_interval(|| bell.is_armed(), |limit| bell.sleep(Drowse::Light, Some(limit)))
        {
            review();
            board.answer_if(|| {
                let pulse = self.pulse();
                if posted.replace(pulse) != Some(pulse) {
                    board.post(&self.stall(pulse, explain));
                }
                bell.is_armed()
            });
        }
        if posted.is_some() {
            board.retract();
        }
    }

    /// Sleeps until the reveille is no longer `seen`.
    pub(super) fn sleep_as_follower(&self, seen: u32) {
        let is_asleep = || self.reveille.load(Relaxed) == seen;
        let sleep = |limit| os::futex::wait(&self.reveille, seen, limit);
        if lasts_an_interval(is_asleep, |limit| sleep(Some(limit))) {
            let own = (seen, own_stack());
            self.vigil.followers().push(own);
            while is_asleep() {
                sleep(None);
            }
            self.vigil.followers().retain(|(awaited, _)| *awaited != seen);
        }
    }

    /// The stacks of the threads that sleep until the present sentry, who asks, is up.
    fn followers<T>(&self, look: impl FnOnce(&mut dyn Iterator<Item = &Stack>) -> T) -> T {
        let (all, now) = (self.vigil.followers(), self.reveille.load(Relaxed));
        look(&mut all.iter().filter(|(awaited, _)| *awaited == now).map(|(_, stack)| stack))
    }

    fn pulse(&self) -> Pulse {
        // The helper does nothing while a thread waits. The idle are counted before the living, so
        // that one that falls asleep in between cannot hide a thread that it started.
        let attendants = usize::from(self.helper.is_started()) + os::thread::attendants();
        let idle_threads = 1 + self.followers(|stacks| stacks.count()) + attendants;
        let activity = Activity::now();
        let engine = self.lock();
        let heartbeat = self.heartbeat.load(Relaxed);
        Pulse { idle_threads, activity, heartbeat, traffic: engine.traffic() }
    }

    fn stall(&self, pulse: Pulse, explain: fn(Outstanding, &mut Stall)) -> Stall {
        let Pulse { idle_threads, activity, traffic, .. } = pulse;
        let doubts = [
            (activity.threads != Some(idle_threads)).then_some(Doubt::Thread),
            activity.is_traced.then_some(Doubt::Debugger),
            activity.has_timer.then_some(Doubt::Timer),
            self.lock().transport.is_wired().then_some(Doubt::Network),
        ];
        let mut stacks = vec![own_stack()];
        self.followers(|others| stacks.extend(others.take(STACKS - 1).cloned()));
        let doubts = doubts.into_iter().flatten().collect();
        let mut stall = Stall { stacks, doubts, traffic, ..Stall::default() };
        let outstanding = self.lock().outstanding();
        explain(outstanding, &mut stall);
        stall
    }
}

/// Sleeps for an interval, through any signals. Returns false as soon as the sleep is over.
fn lasts_an_interval(is_asleep: impl Fn() -> bool, sleep: impl Fn(Duration)) -> bool {
    let (start, mut left) = (Instant::now(), INTERVAL);
    while !left.is_zero() {
        sleep(left);
        if !is_asleep() {
            return false;
        }
        left = INTERVAL.saturating_sub(start.elapsed());
    }
    true
}

fn own_stack() -> Stack {
    os::stack::calls().into_iter().map(|(file, address)| (file.into(), address)).collect()
}
