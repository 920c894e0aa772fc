//! Open MPI's handles: a predefined one is the address of an object that the library exports.
//!
//! The loader moves each object that a program names into that program, so the addresses follow no
//! pattern. The library [`register`]s them as it is loaded, and they never change after that. A
//! handle is looked up, never read through, so a wild one is an error and not a crash.
//!
//! Any other handle is its object's number extended with its sign, which is no address in a
//! process.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use crate::Openmpi;
pub use crate::handle::Family;

/// Up to this many addresses are compared one by one.
const FEW: usize = 4;
/// Every predefined object has a lower number.
const PREDEFINED: usize = 128;
const SLOTS: usize = 1 << 10;
/// The number of no object.
const WILD: u64 = u64::MAX;

struct Objects {
    /// Zero where no object has the number.
    by_number: [AtomicUsize; PREDEFINED],
    /// A hash table by address, of each number plus one.
    slots: [AtomicU8; SLOTS],
}

static OBJECTS: [Objects; Family::ALL.len()] = [const {
    Objects {
        by_number: [const { AtomicUsize::new(0) }; PREDEFINED],
        slots: [const { AtomicU8::new(0) }; SLOTS],
    }
}; Family::ALL.len()];

#[inline(always)]
fn first_slot(address: u64) -> usize {
    (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// Records where the predefined object with a number is.
pub fn register(family: Family, number: u8, address: usize) {
    let objects = &OBJECTS[family as usize];
    objects.by_number[usize::from(number)].store(address, Relaxed);
    let mut slot = first_slot(address as u64);
    while objects.slots[slot].load(Relaxed) != 0 {
        slot = (slot + 1) % SLOTS;
    }
    objects.slots[slot].store(number + 1, Relaxed);
}

#[inline(always)]
pub(crate) fn number(family: Family, bits: u64) -> u64 {
    if matches!(family, Family::Key) {
        return bits;
    }
    if (i64::from(i32::MIN)..0).contains(&bits.cast_signed()) {
        return (bits as u32).into();
    }
    let objects = &OBJECTS[family as usize];
    let is_at = |number: usize| objects.by_number[number % PREDEFINED].load(Relaxed) as u64 == bits;
    let count = family.constants::<Openmpi>().len();
    if count <= FEW {
        return (0..count).find(|&number| is_at(number)).map_or(WILD, |number| number as u64);
    }
    let mut slot = first_slot(bits);
    while let Some(number) = objects.slots[slot].load(Relaxed).checked_sub(1) {
        if is_at(number.into()) {
            return number.into();
        }
        slot = (slot + 1) % SLOTS;
    }
    WILD
}

/// A number that names nothing gives a handle that names nothing.
#[inline(always)]
pub(crate) fn handle(family: Family, number: u64) -> u64 {
    if matches!(family, Family::Key) {
        return number;
    }
    match OBJECTS[family as usize].by_number.get(number as usize) {
        Some(address) => address.load(Relaxed) as u64,
        None => i64::from(number as i32).cast_unsigned(),
    }
}
