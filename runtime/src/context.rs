//! The contexts of the runtime's own traffic, which never meets the program's.

use pml::Context;

/// Why a context is derived from another.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// To be handed out by one process.
    Minted,
    /// The members of a group agree on a new communicator.
    Agreement,
    /// The leaders of two groups talk.
    Leaders,
    /// Partitioned messages.
    Partitioned,
    /// Requests that belong to no communicator.
    Unowned,
    /// The barriers of processes that are taking their leave.
    Farewell,
    /// Receivers tell senders that `--check` holds.
    Receipts,
}

impl Purpose {
    /// The context for this purpose under `parent`.
    pub fn of(self, parent: Context) -> Context {
        // Far from the sequence numbers and colours that other contexts are derived by.
        parent.derive(0xA5 << 56 | self as u64)
    }
}

/// A context that depends on each byte of a string tag.
pub(crate) fn named(parent: Context, name: &str) -> Context {
    let seed = parent.derive(name.len() as u64);
    name.bytes().fold(seed, |context, byte| context.derive(byte.into()))
}
