//! Where a profiler hears of messages.

use bootstrap::ProcessId;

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
        /// It takes the route in parts, so that the caller's can stay in registers.
        #[cold]
        #[inline(never)]
        fn tell(tap: &mut dyn Tap, to: ProcessId, envelope: Envelope, bytes: usize) {
            tap.sent(Route { to, envelope }, bytes);
        }
        if let Some(tap) = self.tap.as_deref_mut() {
            tell(tap, route.to, route.envelope, bytes);
        }
    }
}
