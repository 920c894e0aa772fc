//! A few spare programs, so that a collective usually allocates nothing.

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::schedule::Program;

static SPARES: [AtomicPtr<Program>; 4] = [const { AtomicPtr::new(null_mut()) }; 4];

/// An empty program.
#[inline]
pub(crate) fn take() -> Box<Program> {
    for slot in SPARES.iter().filter(|slot| !slot.load(Relaxed).is_null()) {
        // Pairs with the Release exchange in `give`.
        let spare = slot.swap(null_mut(), Acquire);
        if !spare.is_null() {
            // SAFETY: `give` made the pointer from a box, and the swap made it ours alone.
            return unsafe { Box::from_raw(spare) };
        }
    }
    Box::default()
}

/// Empties `program`, and keeps it if there is room.
#[inline]
pub(crate) fn give(mut program: Box<Program>) {
    program.clear();
    let program = Box::into_raw(program);
    // Pairs with the Acquire swap in `take`.
    if !SPARES
        .iter()
        .any(|slot| slot.compare_exchange(null_mut(), program, Release, Relaxed).is_ok())
    {
        // SAFETY: no slot took the pointer, so it is still ours.
        drop(unsafe { Box::from_raw(program) });
    }
}
