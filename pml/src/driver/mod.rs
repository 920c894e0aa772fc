//! An engine in a real process: its lock, its waiting loop and its helper thread.

mod helper;
mod lock;
mod patience;
mod vigil;
mod wait;

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use datatype::Cursor;
use transport::{Desks, Heap, Porch, Transport, Warmup};

use self::helper::Helper;
use self::lock::{BiasedLock, Held};
pub(crate) use self::patience::Yields;
use self::vigil::Vigil;
pub use self::vigil::Watcher;
use crate::{Engine, Failure, Mode, Pattern, RequestId, Route, Status, Step, Task};

/// Nothing announces that a peer has acknowledged, so it is asked about this often.
const ACKNOWLEDGEMENT_PAUSE: Duration = Duration::from_millis(1);

/// The engine of this process, for any thread to use.
pub struct Pml {
    engine: BiasedLock<Engine>,
    porch: Porch,
    /// Counts the polls of application threads, so that the helper can tell that they are about.
    heartbeat: AtomicU32,
    /// Changes when the thread that slept on the bell is up. Other waiting threads sleep on this.
    reveille: AtomicU32,
    helper: Helper,
    vigil: Vigil,
    this: Weak<Self>,
}

/// Which threads are looking after the engine. Its lock guards this too.
#[derive(Default)]
pub(crate) struct Attendance {
    /// Application threads in the waiting loop.
    pub(crate) waiters: u32,
    /// Whether one of them sleeps on the bell.
    sentry: bool,
    /// Whether others sleep until that one is up.
    followers: bool,
    /// Whether the helper thread will look in without being told.
    helper_on_duty: bool,
    /// Tests in a row that found nothing.
    fruitless_tests: u32,
}

/// Holds the engine's lock.
pub struct Guard<'a> {
    pml: &'a Pml,
    engine: Held<'a, Engine>,
}

impl Pml {
    /// Drives `transport`, which must be a real one. The lock is cheapest for the calling thread.
    pub fn new(mut transport: Transport) -> Arc<Self> {
        let host = transport.host().expect("only `Sim` drives a simulated transport");
        let porch = host.porch().clone();
        Arc::new_cyclic(|this| Self {
            engine: BiasedLock::new(Engine::new(transport)),
            porch,
            heartbeat: AtomicU32::new(0),
            reveille: AtomicU32::new(0),
            helper: Helper::default(),
            vigil: Vigil::default(),
            this: this.clone(),
        })
    }

    /// Locks the engine. The lock is not re-entrant, and must not be held across user code.
    #[inline(always)]
    pub fn lock(&self) -> Guard<'_> {
        Guard { pml: self, engine: self.engine.lock() }
    }

    /// Sends, and returns once the buffer is free.
    #[inline(always)]
    pub fn send(&self, route: Route, data: Cursor, mode: Mode) {
        let mut engine = self.lock();
        let request = engine.isend(route, data, mode);
        if request != RequestId::DONE {
            self.wait_holding(engine, request);
        }
    }

    /// Receives.
    #[inline(always)]
    pub fn recv(&self, pattern: Pattern, buffer: Cursor) -> Status {
        let mut engine = self.lock();
        let request = engine.irecv(pattern, buffer);
        self.wait_holding(engine, request)
    }

    /// Waits for a request to end, and frees it.
    #[inline(always)]
    pub fn wait(&self, request: RequestId) -> Status {
        self.wait_holding(self.lock(), request)
    }

    #[inline(never)]
    fn wait_holding(&self, engine: Guard<'_>, request: RequestId) -> Status {
        // A status that the loop carried would be copied at each turn.
        let ((), mut engine) =
            self.wait_locked(engine, |engine| engine.is_done(request).then_some(()));
        engine.take(request).expect("the request has ended")
    }

    /// Waits for requests to end and frees them, and gives the first failure. The engine stays
    /// attended from their start, so its helper is not called.
    #[inline(always)]
    pub fn wait_for_all(&self, engine: Guard<'_>, requests: &[RequestId]) -> Result<(), Failure> {
        if requests.is_empty() { Ok(()) } else { self.wait_for_some(engine, requests) }
    }

    #[inline(never)]
    fn wait_for_some(&self, engine: Guard<'_>, mut rest: &[RequestId]) -> Result<(), Failure> {
        let mut failure = None;
        self.wait_locked(engine, |engine| {
            while let [first, others @ ..] = rest {
                let error = engine.take(*first)?.error;
                (failure, rest) = (failure.take().or(error), others);
            }
            Some(())
        });
        failure.map_or(Ok(()), Err)
    }

    /// Has the waiting threads look again, after a change to memory that their `ready` reads. It
    /// takes no lock, so a passing thread does not cost the application its bias.
    pub fn rouse(&self) {
        self.porch.application_bell().insist();
    }

    /// How many desks each rank of this job and host has.
    pub fn desks_per_rank(&self) -> u32 {
        self.porch.desks_per_rank()
    }

    /// The desks that these ranks of this job and host have under these numbers.
    pub fn desks(&self, ranks_and_numbers: impl IntoIterator<Item = (u32, u32)>) -> Desks {
        self.porch.desks(ranks_and_numbers)
    }

    /// Has waits take these lines from other CPUs' caches, while they have nothing else to do.
    #[inline]
    pub fn expect_to_write(&self, start: *const u8, len: usize) {
        self.lock().warmup = Warmup::of(start, len);
    }

    /// Whether this job has other ranks on this host.
    pub fn has_neighbours(&self) -> bool {
        self.porch.has_neighbours()
    }

    /// Memory for the program that the other ranks of this job and host can reach.
    #[inline]
    pub fn heap(&self) -> &Heap {
        self.porch.heap()
    }

    /// Runs a task to its end, without moving it to the heap.
    pub fn run(&self, task: &mut impl Task) -> Status {
        self.run_for(task, |status| status)
    }

    /// The same for a task that only succeeds or fails, which spares copying its status.
    pub fn complete(&self, task: &mut impl Task) -> Result<(), Failure> {
        self.run_for(task, |status| status.error.map_or(Ok(()), Err))
    }

    #[inline(always)]
    fn run_for<T>(&self, task: &mut impl Task, outcome: impl Fn(Status) -> T) -> T {
        loop {
            let mut awaited = RequestId::DONE;
            let ending = self.wait_until(|engine| {
                while engine.is_done(awaited) {
                    match task.advance(engine) {
                        Step::Await(request) => awaited = request,
                        Step::CallOut => return Some(None),
                        Step::Done(status) => return Some(Some(outcome(status))),
                    }
                }
                None
            });
            match ending {
                Some(outcome) => return outcome,
                None => task.call_out(),
            }
        }
    }

    /// Waits until all that was sent would arrive even if the process exited.
    pub fn flush(&self) {
        self.wait_until(|engine| (!engine.has_backlog()).then_some(()));
        while self.lock().transport.has_unacknowledged() {
            self.test(|_| None::<()>);
            std::thread::sleep(ACKNOWLEDGEMENT_PAUSE);
        }
    }

    /// Sends what still waits for room, stops the helper thread and closes the mailbox for good.
    /// Peers get no answer after this, so all should first agree that they are finished.
    pub fn shut_down(&self) {
        self.flush();
        self.helper.stop(&self.porch);
        self.lock().close();
    }

    #[inline(always)]
    fn beat(&self) {
        // The engine's lock orders the writers.
        let beats = self.heartbeat.load(Ordering::Relaxed);
        self.heartbeat.store(beats.wrapping_add(1), Ordering::Relaxed);
    }

    /// Wakes the threads that must know what was done under the lock.
    #[cold]
    fn alert(&self, engine: &mut Engine) {
        if engine.attendance.sentry && std::mem::take(&mut engine.news) {
            self.porch.application_bell().insist();
        }
        if engine.is_unattended() && !std::mem::replace(&mut engine.attendance.helper_on_duty, true)
        {
            self.call_helper();
        }
    }
}

impl Drop for Guard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let unattended = self.engine.is_unattended();
        let attendance = &self.engine.attendance;
        if attendance.sentry || (unattended && !attendance.helper_on_duty) {
            self.pml.alert(&mut self.engine);
        }
        self.pml.porch.set_unattended(unattended);
    }
}

impl Deref for Guard<'_> {
    type Target = Engine;

    #[inline(always)]
    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl DerefMut for Guard<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}
