//! Once the pool is warm, writing a small schedule takes nothing from the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use datatype::{Builtin, Datatype, Operation, Predefined};
use oxmpi_coll::Buffer;
use pml::sim::Sim;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn small_schedules_reuse_their_memory() {
    let channel = Sim::new(13, 0).world(4);
    let datatype = Datatype::predefined(Predefined::Double);
    let value = Buffer { base: std::ptr::dangling_mut(), count: 1, datatype };
    let allocations = || {
        let before = ALLOCATIONS.get();
        drop(oxmpi_coll::barrier(&channel));
        // SAFETY: the schedule never runs.
        drop(unsafe {
            oxmpi_coll::allreduce(&channel, None, value, &Operation::Builtin(Builtin::Sum))
        });
        ALLOCATIONS.get() - before
    };
    assert!(allocations() > 0);
    assert_eq!(allocations(), 0);
}
