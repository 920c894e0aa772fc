//! Where a profiler hears of messages.

use super::Engine;
use crate::{Envelope, Route};

/// Is told of every message, under the engine's lock and perhaps on the helper thread.
pub trait Tap: Send {
    /// A message or an active message is being sent.
    fn sent(&mut self, route: Route, bytes: usize);

    /// A message has been bound to a receive.
    fn matched(&mut self, envelope: Envelope, bytes: usize);
}

impl Engine {
    /// Has `tap` told from now on.
    pub fn set_tap(&mut self, tap: Box<dyn Tap>) {
        self.tap = Some(tap);
    }

    #[inline(always)]
    pub(super) fn tap_sent(&mut self, route: Route, bytes: usize) {
        if let Some(tap) = &mut self.tap {
            let Route { to, envelope: Envelope { context, source, tag } } = route;
            // A fresh copy, so that the caller's can stay in registers.
            tap.sent(Route { to, envelope: Envelope { context, source, tag } }, bytes);
        }
    }
}
