//! A lock that costs its first user two plain stores, until a second one appears.
//!
//! The owner raises `inside` and then reads `contested`. Anyone else takes the mutex, raises
//! `contested`, has the kernel fence the owner, and then reads `inside`. A visitor lowers
//! `contested` again when it leaves. A second regular user leaves it raised for good, and from then
//! on everyone takes the mutex.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};
use std::sync::{Mutex, MutexGuard, PoisonError};

use os::RemoteFence;

pub(super) struct BiasedLock<T> {
    owner: usize,
    inside: AtomicBool,
    contested: AtomicBool,
    /// Holds the means to fence the owner for as long as the bias lasts.
    mutex: Mutex<Option<RemoteFence>>,
    value: UnsafeCell<T>,
}

// SAFETY: a `Held` gives the only access to the value, and there is one at a time.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

pub(super) struct Held<'a, T> {
    lock: &'a BiasedLock<T>,
    /// The owner has none.
    mutex: Option<MutexGuard<'a, Option<RemoteFence>>>,
}

impl<T> BiasedLock<T> {
    /// The calling thread is the owner.
    pub(super) fn new(value: T) -> Self {
        let fence = RemoteFence::for_process();
        Self {
            owner: os::thread::identity(),
            inside: AtomicBool::new(false),
            contested: AtomicBool::new(fence.is_none()),
            mutex: Mutex::new(fence),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub(super) fn lock(&self) -> Held<'_, T> {
        if self.owner == os::thread::identity() {
            self.inside.store(true, Relaxed);
            // Pairs with the remote fence in `contest`.
            compiler_fence(SeqCst);
            // Pairs with the Release store in `Held::leave_mutex`.
            if !self.contested.load(Acquire) {
                return Held { lock: self, mutex: None };
            }
            self.inside.store(false, Release);
        }
        self.lock_mutex()
    }

    #[cold]
    fn lock_mutex(&self) -> Held<'_, T> {
        let mut mutex = self.mutex.lock().unwrap_or_else(PoisonError::into_inner);
        if self.owner != os::thread::identity()
            && let Some(fence) = mutex.take()
        {
            self.contest(fence);
            while self.owner_is_inside() {
                std::thread::yield_now();
            }
        }
        Held { lock: self, mutex: Some(mutex) }
    }

    /// Takes the lock if it is free, without ending the bias.
    pub(super) fn try_visit(&self) -> Option<Held<'_, T>> {
        let mutex = self.mutex.try_lock().ok()?;
        if let Some(fence) = *mutex {
            if self.owner_is_inside() {
                return None;
            }
            self.contest(fence);
            if self.owner_is_inside() {
                self.contested.store(false, Release);
                return None;
            }
        }
        Some(Held { lock: self, mutex: Some(mutex) })
    }

    fn contest(&self, fence: RemoteFence) {
        self.contested.store(true, Relaxed);
        fence.run();
    }

    fn owner_is_inside(&self) -> bool {
        // Pairs with the Release store in `Held::drop`.
        self.inside.load(Acquire)
    }
}

impl<T> Held<'_, T> {
    #[cold]
    fn leave_mutex(&mut self) {
        if let Some(mutex) = self.mutex.take()
            && mutex.is_some()
        {
            // Pairs with the Acquire load in `BiasedLock::lock`.
            self.lock.contested.store(false, Release);
        }
    }
}

impl<T> Drop for Held<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.mutex {
            // Pairs with the Acquire load in `BiasedLock::owner_is_inside`.
            None => self.lock.inside.store(false, Release),
            Some(_) => self.leave_mutex(),
        }
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: we hold the lock.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: we hold the lock.
        unsafe { &mut *self.lock.value.get() }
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
