//! The thread that makes progress while the application is outside MPI.
//!
//! It starts when a call first returns with work under way, and is always in one of three states:
//!
//! | State | When | Woken by |
//! |---|---|---|
//! | off duty | there is no work, or a thread sleeps in MPI | a call that returns with work |
//! | on call | the application polls now and then | a peer that is stalled on us, or its round |
//! | serving | the application has stopped polling | every frame |
//!
//! The round is for peers that are stalled without knowing on whom, as in a nonblocking collective.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use transport::{Drowse, Porch};

use super::Pml;
use super::patience::Slumber;
use super::wait::{is_crowded, stall};

/// The time between rounds. Each takes a few microseconds from the application.
const ROUND: Duration = Duration::from_millis(20);

/// The same when ranks share CPUs, and so add up their rounds.
const CROWDED_ROUND: Duration = Duration::from_millis(200);

/// How soon to try again when the engine was locked.
const RETRY: Duration = Duration::from_millis(1);

/// The most steps of progress in one visit, so that a returning application soon gets the lock.
const STEPS_PER_VISIT: usize = 64;

#[derive(Default)]
pub(super) struct Helper {
    thread: Mutex<Option<JoinHandle<()>>>,
    stopped: AtomicBool,
}

/// What the helper does next.
enum Next {
    Visit,
    OffDuty,
    OnCall(Duration),
    /// Sleeps on the bell, which is armed.
    Serve(Option<Duration>),
}

impl Helper {
    pub(super) fn is_started(&self) -> bool {
        os::lock(&self.thread).is_some()
    }

    pub(super) fn stop(&self, porch: &Porch) {
        let thread = {
            let mut thread = os::lock(&self.thread);
            self.stopped.store(true, Relaxed);
            thread.take()
        };
        if let Some(thread) = thread {
            // The bell orders the store above before the helper's next look at it.
            porch.helper_bell().insist();
            thread.join().expect("the helper thread panicked");
        }
    }
}

impl Pml {
    /// Puts the helper on duty.
    pub(super) fn call_helper(&self) {
        let mut thread = os::lock(&self.helper.thread);
        if thread.is_some() {
            self.porch.helper_bell().insist();
        } else if let Some(pml) = self.this.upgrade().filter(|_| !self.helper.stopped.load(Relaxed))
        {
            // If the process may have no more threads, its own calls still make progress.
            *thread = os::thread::spawn_without_signals("oxmpi-helper", move || pml.help()).ok();
        }
    }

    fn help(&self) {
        let bell = self.porch.helper_bell();
        let mut slumber = Slumber::default();
        let mut beats = self.heartbeat.load(Relaxed);
        let mut application_has_polled = || {
            let now = self.heartbeat.load(Relaxed);
            std::mem::replace(&mut beats, now) != now
        };
        let doze = |limit| {
            if !bell.arm(Drowse::Deep) && !self.helper.stopped.load(Relaxed) {
                bell.sleep(Drowse::Deep, limit);
                return bell.disarm();
            }
            bell.disarm();
            true
        };
        let mut next = Next::Visit;
        while !self.helper.stopped.load(Relaxed) {
            match next {
                Next::Visit => {}
                Next::OffDuty => _ = doze(None),
                Next::OnCall(RETRY) => _ = doze(Some(RETRY)),
                Next::OnCall(round) => {
                    if !doze(Some(round)) && application_has_polled() {
                        continue;
                    }
                }
                Next::Serve(limit) => slumber.sleep(bell, limit),
            }
            next = self.visit(application_has_polled(), &slumber);
        }
    }

    fn visit(&self, application_has_polled: bool, slumber: &Slumber) -> Next {
        os::jitter::point();
        let Some(mut engine) = self.engine.try_visit() else {
            return Next::OnCall(if application_has_polled { ROUND } else { RETRY });
        };
        let engine = &mut *engine;
        let on_call = Next::OnCall(if is_crowded(engine) { CROWDED_ROUND } else { ROUND });
        let next = if !engine.is_unattended() {
            // A busy application would call it back at once, and pay for a switch of threads each
            // time.
            if application_has_polled { on_call } else { Next::OffDuty }
        } else if (0..STEPS_PER_VISIT).all(|_| engine.progress()) || stall(engine, true) {
            Next::Visit
        } else if application_has_polled {
            on_call
        } else {
            let bell = self.porch.helper_bell();
            let (limit, rung) = slumber.arm(&self.porch, bell);
            if rung || engine.progress() {
                bell.disarm();
                Next::Visit
            } else {
                Next::Serve(limit)
            }
        };
        // A call can take a network's news before the bell has heard of it, and leave work behind.
        let may_miss_work = matches!(next, Next::Serve(_)) && engine.transport.is_wired();
        engine.attendance.helper_on_duty = !matches!(next, Next::OffDuty) && !may_miss_work;
        os::jitter::point();
        self.porch.set_unattended(engine.is_unattended());
        next
    }
}
