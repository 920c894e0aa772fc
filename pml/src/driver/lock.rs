//! A lock that costs its first user two plain stores, until a second one appears.
//!
//! The owner raises `inside` and then reads `contested`. Anyone else takes the mutex, raises
//! `contested`, has the kernel fence the owner, and then reads `inside`. A visitor lowers
//! `contested` again when it leaves. A second regular user leaves it raised for good, and from then
//! on everyone takes the mutex.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};

use os::RemoteFence;
use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

pub(super) struct BiasedLock<T> {
    owner: usize,
    inside: AtomicBool,
    contested: AtomicBool,
    mutex: RawMutex,
    /// The means to fence the owner, for as long as the bias lasts. The mutex guards it.
    bias: Cell<Option<RemoteFence>>,
    /// Whether the lock's holder came in through the mutex. The lock guards it.
    through_mutex: Cell<bool>,
    value: UnsafeCell<T>,
}

// SAFETY: each cell is used only by the one thread that holds what guards it.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

pub(super) struct Held<'a, T>(&'a BiasedLock<T>);

impl<T> BiasedLock<T> {
    /// The calling thread is the owner.
    pub(super) fn new(value: T) -> Self {
        let bias = RemoteFence::for_process();
        Self {
            owner: os::thread::identity(),
            inside: AtomicBool::new(false),
            contested: AtomicBool::new(bias.is_none()),
            mutex: RawMutex::INIT,
            bias: Cell::new(bias),
            through_mutex: Cell::new(false),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub(super) fn lock(&self) -> Held<'_, T> {
        if self.owner == os::thread::identity() {
            self.inside.store(true, Relaxed);
            // Pairs with the remote fence in `contest`.
            compiler_fence(SeqCst);
            // Pairs with the Release store in `leave_mutex`.
            if !self.contested.load(Acquire) {
                return Held(self);
            }
            self.inside.store(false, Release);
        }
        self.enter_mutex()
    }

    #[cold]
    fn enter_mutex(&self) -> Held<'_, T> {
        self.mutex.lock();
        if self.owner != os::thread::identity()
            && let Some(fence) = self.bias.take()
        {
            self.contest(fence);
            while self.owner_is_inside() {
                std::thread::yield_now();
            }
        }
        self.through_mutex.set(true);
        Held(self)
    }

    /// Takes the lock if it is free, without ending the bias.
    pub(super) fn try_visit(&self) -> Option<Held<'_, T>> {
        if self.owner_is_inside() || !self.mutex.try_lock() {
            return None;
        }
        if let Some(fence) = self.bias.get() {
            self.contest(fence);
            if self.owner_is_inside() {
                self.leave_mutex();
                return None;
            }
        }
        self.through_mutex.set(true);
        Some(Held(self))
    }

    #[cold]
    fn leave_mutex(&self) {
        if self.bias.get().is_some() {
            // Pairs with the Acquire load in `lock`.
            self.contested.store(false, Release);
        }
        // SAFETY: both callers hold the mutex.
        unsafe { self.mutex.unlock() };
    }

    fn contest(&self, fence: RemoteFence) {
        self.contested.store(true, Relaxed);
        os::jitter::point();
        fence.run();
        os::jitter::point();
    }

    fn owner_is_inside(&self) -> bool {
        // Pairs with the Release store in `Held::drop`.
        self.inside.load(Acquire)
    }
}

impl<T> Held<'_, T> {
    /// Whether another thread may want the lock.
    #[inline(always)]
    pub(super) fn is_contested(&self) -> bool {
        self.0.contested.load(Relaxed)
    }
}

impl<T> Drop for Held<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.through_mutex.get() {
            self.0.through_mutex.set(false);
            self.0.leave_mutex();
        } else {
            // Pairs with the Acquire load in `BiasedLock::owner_is_inside`.
            self.0.inside.store(false, Release);
        }
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: we hold the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: we hold the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::thread::{scope, yield_now};

    use super::*;

    const ROUNDS: u64 = 2000;

    /// Slow enough that two threads inside at once would lose a count.
    fn count(mut held: Held<'_, u64>) {
        let before = black_box(*held);
        (0..50).for_each(|_| std::hint::spin_loop());
        *held = before + 1;
    }

    #[test]
    fn the_owner_a_visitor_and_a_late_second_user_exclude_one_another() {
        let lock = BiasedLock::new(0);
        let visit = || loop {
            match lock.try_visit() {
                Some(held) => return count(held),
                None => yield_now(),
            }
        };
        for second_user in [false, true] {
            scope(|threads| {
                threads.spawn(|| (0..ROUNDS).for_each(|_| visit()));
                if second_user {
                    threads.spawn(|| (0..ROUNDS).for_each(|_| count(lock.lock())));
                }
                (0..ROUNDS).for_each(|_| count(lock.lock()));
            });
            assert!(!second_user || lock.contested.load(Relaxed));
        }
        assert_eq!(*lock.lock(), 5 * ROUNDS);
    }
}
