//! Random delays at the places where a race would show, and random choices, for tests.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The seed of the next draw, or zero for no delays.
static STATE: AtomicU64 = AtomicU64::new(0);

/// Has every later [`point`] of this process draw a delay.
pub fn start(seed: u32, rank: u32) {
    STATE.store(1 << 63 | u64::from(seed) << 32 ^ u64::from(rank) << 24, Relaxed);
}

/// A place between two steps of a protocol, at which another process or thread may get in.
#[inline(always)]
pub fn point() {
    if STATE.load(Relaxed) != 0 {
        delay();
    }
}

/// Whether to take a way that this CPU or its timing would not choose. With no seed it never is.
#[inline(always)]
pub fn strays() -> bool {
    STATE.load(Relaxed) != 0 && draw().bool()
}

#[cold]
fn draw() -> fastrand::Rng {
    fastrand::Rng::with_seed(STATE.fetch_add(1, Relaxed))
}

#[cold]
#[inline(never)]
fn delay() {
    let mut random = draw();
    match random.u32(..1024) {
        // Long enough for a peer to stop yielding and sleep.
        0 => std::thread::sleep(Duration::from_millis(3)),
        1..16 => std::thread::sleep(Duration::from_micros(random.u64(..200))),
        16..128 => std::thread::yield_now(),
        128..512 => (0..random.u32(..100)).for_each(|_| std::hint::spin_loop()),
        _ => {}
    }
}
