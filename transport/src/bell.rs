//! The sleep and wake handshake.
//!
//! The sleeper arms its bell, fences, looks once more for what it awaits, and sleeps. The waker
//! publishes, fences, and rings. One of the two is bound to see the other's store. A bell has one
//! sleeper at a time and any number of wakers.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use std::time::Duration;

use crate::sync::{AtomicU32, fence, futex};

const AWAKE: u32 = 0;
const RUNG: u32 = 1;

/// What it takes to wake a sleeper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Drowse {
    /// Any frame.
    Light = 2,
    /// Only [`Bell::insist`].
    Deep = 3,
}

/// A word of shared memory that a thread sleeps on. All zeros is a bell with no sleeper.
#[derive(Default)]
#[repr(transparent)]
pub struct Bell(AtomicU32);

impl Bell {
    /// Announces the intent to sleep. Returns whether the bell was rung since it was last disarmed.
    pub fn arm(&self, drowse: Drowse) -> bool {
        os::jitter::point();
        let before = self.0.swap(drowse as u32, AcqRel);
        // Pairs with the fence that a waker runs before `ring`.
        fence(SeqCst);
        before == RUNG
    }

    /// Sleeps unless the bell has rung since [`Bell::arm`]. It may return early.
    pub fn sleep(&self, drowse: Drowse, limit: Option<Duration>) {
        os::jitter::point();
        futex::wait(&self.0, drowse as u32, limit);
    }

    /// Whether the bell is armed and has not rung since.
    pub fn is_armed(&self) -> bool {
        self.0.load(SeqCst) > RUNG
    }

    /// Whether it is armed for any frame to ring.
    pub(crate) fn awaits_frames(&self) -> bool {
        self.0.load(Relaxed) == Drowse::Light as u32
    }

    /// Withdraws the intent to sleep. Returns whether the bell was rung.
    pub fn disarm(&self) -> bool {
        os::jitter::point();
        self.0.swap(AWAKE, AcqRel) == RUNG
    }

    /// Wakes a light sleeper. The caller has fenced since publishing its news.
    #[inline(always)]
    pub fn ring(&self) {
        if self.0.load(Relaxed) == Drowse::Light as u32 {
            self.insist();
        }
    }

    /// Wakes any sleeper, or leaves word for the next [`Bell::arm`].
    #[cold]
    pub fn insist(&self) {
        // Pairs with the swaps in `arm` and `disarm`.
        if self.0.swap(RUNG, AcqRel) > RUNG {
            os::jitter::point();
            futex::wake(&self.0);
        }
    }
}
