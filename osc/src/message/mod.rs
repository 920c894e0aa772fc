//! The path that needs no shared memory: the target's engine does the work.
//!
//! | Module | Its job |
//! |---|---|
//! | `wire` | the notices |
//! | `origin`, `settle` | sending operations, and waiting for them and for locks |
//! | `ledger` | what an origin has outstanding |
//! | `server`, `queue`, `memory` | the target's side: operations, its lock, its memory |
//!
//! The mutexes here are taken after the engine's lock, never before it, and are not held across an
//! engine call that can run a handler or a task.

mod ledger;
mod memory;
mod origin;
mod queue;
mod server;
mod settle;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard};

use pml::{Channel, Pml};

use self::ledger::Ledger;
pub(crate) use self::memory::{Exposed, Regions};
use self::server::Server;
pub(crate) use self::settle::{Depth, Whom};
use self::wire::Wire;
use crate::lock;

/// What the application's calls share with the handler.
struct Shared {
    wire: Wire,
    memory: Exposed,
    ledger: Mutex<Ledger>,
}

pub(crate) struct Messenger {
    pml: &'static Pml,
    shared: Arc<Shared>,
}

impl Messenger {
    /// Starts to serve `memory`. Operations that came early have waited in the engine.
    pub(crate) fn new(pml: &'static Pml, channel: &Channel, memory: Exposed) -> Self {
        let shared =
            Arc::new(Shared { wire: Wire::new(channel), memory, ledger: Mutex::default() });
        pml.lock().listen(shared.wire.context(), Box::new(Server::new(shared.clone())));
        Self { pml, shared }
    }

    /// Stops serving. No member may have anything outstanding.
    pub(crate) fn close(&self) {
        self.pml.lock().unlisten(self.shared.wire.context());
    }

    pub(crate) fn regions(&self) -> Option<MutexGuard<'_, Regions>> {
        match &self.shared.memory {
            Exposed::Attached(regions) => Some(lock(regions)),
            _ => None,
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.shared.ledger)
    }
}
