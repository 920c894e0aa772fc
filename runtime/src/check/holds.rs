//! Keeps standard sends from completing before they are received, as MPI allows.
//!
//! The message leaves at once, and the send then waits for a receipt. A program that needs its
//! sends buffered comes to a standstill, which the launcher proves and then ends by allowing
//! buffering. Where it can prove nothing, as among threads or polling ranks, patience runs out
//! instead, and the sends that wait are let go.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::time::{Duration, Instant};

use bootstrap::protocol::Gravity;
use datatype::Cursor;
use pml::{Context, Engine, Envelope, Mode, Pattern, ProcessId, RequestId, Route};
use slab::Slab;

use super::{Site, instance, name_process, report};
use crate::context::Purpose;
use crate::lock;

/// Well over the time that the launcher needs for its proof.
const PATIENCE: Duration = Duration::from_secs(5);

/// How often patience may run out before no more sends are held. Each time may have been for
/// nothing.
const LAPSES: u32 = 3;

/// The most held sends that a stall lists.
const LISTED: usize = 16;

/// It may be locked under the engine lock, never the other way round.
static HOLDS: Mutex<Holds> = Mutex::new(Holds { open: Slab::new(), since: None });
/// Whether `HOLDS` has any that are open.
static ANY_OPEN: AtomicBool = AtomicBool::new(false);
/// How often patience has run out.
static LAPSED: AtomicU32 = AtomicU32::new(0);

struct Holds {
    /// The receive of each one's receipt, and where its message went.
    open: Slab<(RequestId, Route)>,
    /// The first review since the last receipt. A blocking send that is soon received has none.
    since: Option<Instant>,
}

/// The wait for one receipt.
pub struct Hold {
    key: usize,
    pub receipt: RequestId,
}

fn context() -> Context {
    Purpose::Receipts.of(Context::default())
}

/// The tag of the receipt for a send that is about to leave, unless sends may be buffered by now.
///
/// It takes no lock of its own, because that would first wait for the frames that have just been
/// written.
#[inline]
pub fn next_tag(_locked: &mut Engine) -> Option<i32> {
    /// A receipt may come after its send was let go, so a tag is not soon used again.
    static NEXT: AtomicI32 = AtomicI32::new(0);
    let tag = NEXT.load(Relaxed);
    NEXT.store(tag.wrapping_add(1) & i32::MAX, Relaxed);
    (LAPSED.load(Relaxed) < LAPSES && !may_buffer()).then_some(tag)
}

impl Hold {
    /// Starts to wait for the receipt with `tag`.
    pub fn begin(engine: &mut Engine, route: Route, tag: i32) -> Self {
        let receipt = engine.irecv(Pattern::new(context(), Some(0), Some(tag)), Cursor::empty());
        ANY_OPEN.store(true, Relaxed);
        Self { key: lock(&HOLDS).open.insert((receipt, route)), receipt }
    }

    /// Whether the wait is over. If so, that was the last use of the hold.
    pub fn end(&self, engine: &mut Engine) -> bool {
        let is_over = engine.take(self.receipt).is_some();
        if is_over {
            let mut holds = lock(&HOLDS);
            holds.open.remove(self.key);
            holds.since = None;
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

/// Where the first few held sends go.
pub fn routes() -> Vec<Route> {
    lock(&HOLDS).open.iter().take(LISTED).map(|(_, (_, route))| *route).collect()
}

fn may_buffer() -> bool {
    instance().membership().board().is_none_or(|board| board.may_buffer())
}

/// Lets all sends go if the time has come. No lock may be held.
pub fn review() {
    if !ANY_OPEN.load(Relaxed) {
        return;
    }
    let is_allowed = may_buffer();
    let mut engine = instance().pml().lock();
    let mut holds = lock(&HOLDS);
    let now = Instant::now();
    if !is_allowed && now - *holds.since.get_or_insert(now) < PATIENCE {
        return;
    }
    holds.since = None;
    let mut open = holds.open.iter().map(|(_, open)| *open);
    let Some((_, Route { to, envelope })) = open.find(|(receipt, _)| !engine.is_done(*receipt))
    else {
        return;
    };
    holds.open.iter().for_each(|(_, (receipt, _))| engine.cancel(*receipt));
    if !is_allowed {
        let lapses = LAPSED.fetch_add(1, Relaxed) + 1;
        let (to, tag, seconds) = (name_process(to), envelope.tag, PATIENCE.as_secs());
        let which = if lapses == LAPSES { "it and later ones need" } else { "it needs" };
        let text = format!(
            "a send to {to} with tag {tag} was not received in {seconds} s, and whether {which} a buffer was not checked"
        );
        report(Gravity::Warning, Site::Unknown, ("patience", lapses), text);
    }
}
