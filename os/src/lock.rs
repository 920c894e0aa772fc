//! Locking without a thought for poison.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. A panic ends the job, so poisoning tells nothing.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
