//! Keeps standard sends from completing before they are received, as MPI allows.
//!
//! The message leaves at once, and the send then waits for a receipt. A program that needs its sends
//! buffered comes to a standstill, which the launcher proves and then ends by allowing buffering.
//! Where it can prove nothing, as among threads or polling ranks, patience runs out instead. Either
//! way no further send is held.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bootstrap::protocol::Gravity;
use datatype::Cursor;
use pml::{Context, Engine, Envelope, Mode, Pattern, ProcessId, RequestId, Route};

use super::{Site, instance, report};
use crate::context::Purpose;
use crate::lock;

/// Well over the time that the launcher needs for its proof.
const PATIENCE: Duration = Duration::from_secs(5);

/// The most held sends that a stall lists.
const LISTED: usize = 16;

/// It may be locked under the engine lock, never the other way round.
static HOLDS: Mutex<Holds> = Mutex::new(Holds { open: BTreeMap::new(), next: 0, is_over: false });
/// Whether `HOLDS` has any that are open.
static ANY_OPEN: AtomicBool = AtomicBool::new(false);

struct Holds {
    /// By their number, so the oldest is first.
    open: BTreeMap<u64, Open>,
    next: u64,
    is_over: bool,
}

struct Open {
    receipt: RequestId,
    route: Route,
    /// When it was first seen to outlast a call or a long sleep. Most never do, and read no clock.
    since: Option<Instant>,
}

/// The wait for one receipt.
pub struct Hold {
    number: u64,
    pub receipt: RequestId,
}

fn context() -> Context {
    Purpose::Receipts.of(Context::default())
}

impl Hold {
    /// Starts to wait, unless sends may be buffered by now.
    pub fn begin(engine: &mut Engine, route: Route) -> Option<Self> {
        let mut holds = lock(&HOLDS);
        if holds.is_over || may_buffer() {
            return None;
        }
        let mut hold = Self { number: holds.next, receipt: RequestId::DONE };
        hold.receipt =
            engine.irecv(Pattern::new(context(), Some(0), Some(hold.tag())), Cursor::empty());
        holds.next += 1;
        holds.open.insert(hold.number, Open { receipt: hold.receipt, route, since: None });
        ANY_OPEN.store(true, Relaxed);
        Some(hold)
    }

    /// What the receiver is to pass to [`send_receipt`].
    pub fn tag(&self) -> i32 {
        self.number as i32 & i32::MAX
    }

    /// Whether the wait is over. If so, that was the last use of the hold.
    pub fn end(&self, engine: &mut Engine) -> bool {
        let is_over = engine.take(self.receipt).is_some();
        if is_over {
            let mut holds = lock(&HOLDS);
            holds.open.remove(&self.number);
            ANY_OPEN.store(!holds.open.is_empty(), Relaxed);
        }
        is_over
    }
}

/// Lets a held send complete.
pub fn send_receipt(engine: &mut Engine, to: ProcessId, tag: i32) {
    let route = Route { to, envelope: Envelope { context: context(), source: 0, tag } };
    let send = engine.isend(route, Cursor::empty(), Mode::Standard);
    engine.release(send);
}

pub fn is_receipt(pattern: Pattern) -> bool {
    pattern.context() == context()
}

/// Where the oldest held sends go.
pub fn routes() -> Vec<Route> {
    lock(&HOLDS).open.values().take(LISTED).map(|open| open.route).collect()
}

fn may_buffer() -> bool {
    instance().membership().board().is_none_or(|board| board.may_buffer())
}

/// Lets all sends go if the time has come. No lock may be held.
pub fn review() {
    if !ANY_OPEN.load(Relaxed) {
        return;
    }
    let mut engine = instance().pml().lock();
    let mut holds = lock(&HOLDS);
    let mut unanswered = holds.open.values_mut().filter(|open| !engine.is_done(open.receipt));
    let Some(oldest) = unanswered.next() else { return };
    let is_allowed = may_buffer();
    if !is_allowed && oldest.since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
        return;
    }
    holds.is_over = true;
    std::mem::take(&mut holds.open).values().for_each(|open| engine.cancel(open.receipt));
    ANY_OPEN.store(false, Relaxed);
    if !is_allowed {
        let text = format!(
            "a send waited {} s for its receive, and later ones were not checked for needing a buffer",
            PATIENCE.as_secs()
        );
        report(Gravity::Warning, Site::Unknown, text);
    }
}
