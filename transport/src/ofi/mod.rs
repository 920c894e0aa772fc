//! Frames and parcels through libfabric, between the ranks of one job.
//!
//! Many providers do nothing, not even acknowledge, unless they are polled. So when the holder of
//! the transport stops polling, a lookout thread takes over. It sleeps on the provider's wait
//! object if there is one, and in any case looks again after a pause that grows while nothing
//! happens. A second thread asks switchboards for the peers' addresses.

mod exchange;
mod fabric;
mod slots;
#[allow(dead_code, missing_docs, non_camel_case_types, non_upper_case_globals, clippy::all)]
#[rustfmt::skip]
mod sys;

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread::Thread;
use std::time::{Duration, Instant};

use bootstrap::ProcessId;
use os::thread::spawn_attendant;
use rustc_hash::FxHashMap;

use self::exchange::{Arrival, Exchange};
use crate::net::Station;
use crate::{Frame, Label, Parcel, lock};

/// The lookout's pause is an eighth of the time since anything happened, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// The upper bound while transfers are under way.
const LONGEST_BUSY_PAUSE: Duration = Duration::from_millis(1);

/// The most completions that the lookout takes in before it lets go of the lock.
const BATCH: usize = 32;

struct Shared {
    station: Arc<Station>,
    /// `None` once closed.
    exchange: Mutex<Option<Exchange>>,
    /// Whether the holder of the transport has polled since the lookout last looked, and is awake.
    is_attended: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Lookout {
    shared: Arc<Shared>,
    thread: Thread,
}

impl Lookout {
    pub(crate) fn ring_on_news(&self) {
        self.shared.is_attended.store(false, Relaxed);
        self.thread.unpark();
    }
}

pub(crate) struct Endpoint {
    lookout: Lookout,
    found: Option<Arrival>,
}

impl Endpoint {
    /// Also gives the name by which peers reach it.
    pub(crate) fn open(station: Arc<Station>) -> io::Result<(Self, Vec<u8>)> {
        let (locator, orders) = channel();
        // Providers start threads, on which the application's handlers must not run.
        let (exchange, name) =
            os::thread::without_signals(|| Exchange::new(station.clone(), locator))
                .map_err(|error| io::Error::other(format!("libfabric: {error}")))?;
        let (exchange, is_attended) = (Mutex::new(Some(exchange)), AtomicBool::new(false));
        let shared = Arc::new(Shared { station, exchange, is_attended });
        let (one, other) = (shared.clone(), shared.clone());
        spawn_attendant("oxmpi-locator", move || one.locate(&orders))?;
        let thread = spawn_attendant("oxmpi-fabric", move || other.look_out())?;
        Ok((Self { lookout: Lookout { shared, thread }, found: None }, name))
    }

    pub(crate) fn lookout(&self) -> Lookout {
        self.lookout.clone()
    }

    fn with<T>(&self, action: impl FnOnce(&mut Exchange) -> T) -> Option<T> {
        lock(&self.lookout.shared.exchange).as_mut().map(action)
    }

    pub(crate) fn try_send(
        &mut self,
        to: u32,
        label: Label,
        len: usize,
        fill: impl FnOnce(*mut u8),
    ) -> bool {
        self.with(|exchange| exchange.try_send(to, label, len, fill)).unwrap_or(true)
    }

    pub(crate) fn expect(&mut self, parcel: Parcel) {
        self.with(|exchange| exchange.expect(parcel));
    }

    pub(crate) fn dispatch(&mut self, parcel: Parcel) {
        self.with(|exchange| exchange.dispatch(parcel));
    }

    pub(crate) fn poll(&mut self) -> bool {
        let shared = &self.lookout.shared;
        // A poll between arming a bell and sleeping on it does not count.
        shared.is_attended.store(!shared.station.has_sleeper(), Relaxed);
        let next = |exchange: &mut Exchange| {
            let had_unfinished = exchange.unfinished > 0;
            while exchange.arrivals.is_empty() && exchange.progress(false) {}
            if had_unfinished && exchange.unfinished == 0 {
                // Another thread may be asleep until nothing is unsent.
                shared.station.stir();
            }
            exchange.arrivals.pop_front()
        };
        self.found = self.found.take().or_else(|| self.with(next).flatten());
        self.found.is_some()
    }

    pub(crate) fn frame(&self) -> Frame {
        self.found.as_ref().expect("a frame has been found").frame
    }

    pub(crate) fn release(&mut self) {
        if let Some(arrival) = self.found.take() {
            self.with(|exchange| exchange.release(arrival));
        }
    }

    pub(crate) fn has_unsent(&self) -> bool {
        self.with(|exchange| exchange.unfinished > 0).unwrap_or(false)
    }

    pub(crate) fn close(&mut self) {
        self.found = None;
        lock(&self.lookout.shared.exchange).take().into_iter().for_each(Exchange::close);
    }
}

impl Shared {
    fn locate(&self, orders: &Receiver<u32>) {
        let Station { me, network, .. } = &*self.station;
        // These remember which of their addresses has answered.
        let mut sites = FxHashMap::default();
        for rank in orders {
            let site = network.site_of(rank);
            let site = sites.entry(site.key).or_insert_with(|| site.clone());
            let answer = site.locate(network.site_of(me.rank).machine, ProcessId { rank, ..*me });
            if answer.as_ref().is_ok_and(|name| name.as_ref().is_some_and(Vec::is_empty)) {
                // It has yet to join, and will be asked after again as soon as that is known.
                std::thread::sleep(LONGEST_PAUSE);
            }
            if let Some(exchange) = &mut *lock(&self.exchange) {
                exchange.located(rank, answer);
                exchange.progress(true);
            }
            self.station.stir();
        }
    }

    fn look_out(&self) {
        let (mut quiet_since, mut reviewed) = (Instant::now(), Instant::now());
        loop {
            let (mut guard, now) = (lock(&self.exchange), Instant::now());
            let Some(exchange) = &mut *guard else { return };
            if now - reviewed > LONGEST_PAUSE {
                reviewed = now;
                exchange.review(now);
            }
            if self.is_attended.swap(false, Relaxed) {
                drop(guard);
                std::thread::park_timeout(LONGEST_PAUSE);
                quiet_since = Instant::now();
                continue;
            }
            if (0..BATCH).take_while(|_| exchange.progress(true)).count() > 0 {
                drop(guard);
                self.station.stir();
                quiet_since = now;
                continue;
            }
            let longest = if exchange.is_under_way() { LONGEST_BUSY_PAUSE } else { LONGEST_PAUSE };
            let pause =
                (now.saturating_duration_since(quiet_since) / 8).clamp(SHORTEST_PAUSE, longest);
            let wait = exchange.fabric.try_wait();
            drop(guard);
            os::jitter::point();
            match wait {
                Some(fd) => {
                    // SAFETY: it is the completion queue's, which is never closed.
                    let fd = unsafe { BorrowedFd::borrow_raw(fd) };
                    // A wait that fails is a short pause.
                    let _ = os::poller::wait_readable([fd], Some(now + pause));
                }
                None => std::thread::park_timeout(pause),
            }
        }
    }
}
