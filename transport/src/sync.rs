//! The primitives under the ring and the bell, swapped for loom's when those are model-checked.

#[cfg(loom)]
pub(crate) use modelled::*;
#[cfg(not(loom))]
pub(crate) use real::*;

#[cfg(not(loom))]
mod real {
    pub(crate) use os::futex;
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};

    /// std's cell behind loom's interface.
    #[derive(Default)]
    #[repr(transparent)]
    pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        #[inline(always)]
        pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        #[inline(always)]
        pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }
}

#[cfg(loom)]
mod modelled {
    pub(crate) use loom::cell::UnsafeCell;
    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};

    /// A futex with no time-outs, so that a lost wake-up shows as a deadlock.
    pub(crate) mod futex {
        use std::sync::atomic::Ordering;
        use std::time::Duration;

        use loom::sync::{Condvar, Mutex};

        use super::AtomicU32;

        loom::lazy_static! {
            static ref KERNEL: (Mutex<()>, Condvar) = Default::default();
        }

        pub(crate) fn wait(word: &AtomicU32, expected: u32, _limit: Option<Duration>) {
            let queue = KERNEL.0.lock().unwrap();
            if word.load(Ordering::Relaxed) == expected {
                drop(KERNEL.1.wait(queue));
            }
        }

        pub(crate) fn wake(_word: &AtomicU32) {
            let _queue = KERNEL.0.lock().unwrap();
            KERNEL.1.notify_all();
        }
    }
}
