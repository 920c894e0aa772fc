//! Whether a crowded rank that waits for a peer should keep its CPU a little longer.
//!
//! A yield cannot choose who runs next. If every rank on a CPU is idle, they only take turns, and
//! one that gets news has to wait for its own. So a rank whose message is likely to come soon
//! *lingers*. A wrong guess costs a yield, or a few microseconds. Each guess reads a line of every
//! rank, so only ranks that are few make it.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Host;
use super::layout::{Bells, Mailbox};

impl Bells {
    /// Notes that their rank has news.
    #[inline(always)]
    pub(super) fn end_idleness(&self) {
        if self.is_idle.load(Relaxed) {
            self.is_idle.store(false, Relaxed);
        }
    }
}

impl Mailbox {
    /// Whether the rank is running or has a reason to.
    fn is_active(&self) -> bool {
        let bells = &self.bells;
        !(bells.is_idle.load(Relaxed) || bells.application.is_armed() || bells.closed.load(Relaxed))
    }
}

impl Host {
    /// Tells the job's other ranks that this one waits for news in a blocking call. If it returns
    /// true they did not know, and the caller must poll again or be passed over while it has some.
    pub fn note_idle(&self) -> bool {
        let is_idle = &self.porch.mailbox().bells.is_idle;
        // Pairs with the fence that a waker runs before `Bells::end_idleness`.
        self.is_in_small_crowd(self.porch.me)
            && !is_idle.load(Relaxed)
            && !is_idle.swap(true, SeqCst)
    }

    /// Whether no other rank needs `cpu`, and the one that sent the last frame is active on another.
    pub fn should_linger(&self, cpu: usize) -> bool {
        let (me, home, sender) = (self.porch.me, &self.porch.home, self.feed.sender);
        if !self.is_in_small_crowd(sender) {
            return false;
        }
        let ranks = (0..home.size() as usize).map(|place| home.roster.rank_at(place));
        let mut others = ranks.filter(|&rank| rank != me.rank).map(|rank| home.mailbox(rank));
        let sender = home.mailbox(sender.rank);
        sender.trail.cpu() != cpu
            && sender.is_active()
            && !others.any(|other| other.trail.cpu() == cpu && other.is_active())
    }
}
