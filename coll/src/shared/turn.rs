//! Where data lies on its way through a huddle.
//!
//! A *turn* moves one piece of each block: members write, meet and read. Turns use the two halves
//! of the areas in alternation. Nobody gets past a turn's meeting while another is still reading
//! the turn before, so the half after that is free. What is short enough goes in the meeting's own
//! reports.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use os::cache::LINE;
use pml::{Failure, Pml};

use super::Huddle;
use super::note::NOTE;
use super::terms::Terms;
use crate::buffer::segments;
use crate::tuning::{CROWDED_TURN_BYTES, TURN_BYTES};

/// The start of each area, which is for turns.
pub(super) const TURN_ROOM: usize = 512 << 10;
const HALF: usize = TURN_ROOM / 2;
const _: () = assert!(TURN_BYTES <= HALF && CROWDED_TURN_BYTES <= HALF);

/// The most ranks for which a turn has a cache line for each.
pub(super) const MOST_RANKS: u32 = (HALF / LINE) as u32;

#[derive(Clone, Copy)]
enum Place {
    Reports {
        meeting: u64,
        len: usize,
    },
    /// Where short data can be read after a meeting that hardly waited.
    Previews {
        meeting: u64,
        which: usize,
    },
    /// If it `is_swapped`, a rank writes to the lines that it read two turns ago. They are in its
    /// cache, which halves the traffic between caches.
    Areas {
        offset: usize,
        is_swapped: bool,
    },
}

pub(super) struct Turn<'a> {
    huddle: &'a Huddle,
    place: Place,
    /// The distance between the slots of one desk.
    pitch: usize,
}

impl Huddle {
    /// The longest piece of which a rank can write one to each of `slots` slots in a turn. It is
    /// whole lines.
    #[inline]
    pub(super) fn longest_piece(&self, slots: u32) -> usize {
        let bytes = if self.tiers.is_some() { TURN_BYTES } else { CROWDED_TURN_BYTES };
        (bytes / LINE / slots as usize).max(1) * LINE
    }

    /// A turn for each piece of a block of `len` bytes. Each must have its meeting before the next
    /// is taken.
    #[inline]
    pub(super) fn turns(
        &self,
        len: usize,
        slots: u32,
    ) -> impl Iterator<Item = (Range<usize>, Turn<'_>)> {
        segments(len, self.longest_piece(slots)).map(move |piece| {
            let len = piece.len() * slots as usize;
            let turn = if len <= NOTE {
                let meeting = self.next_meeting();
                if self.tiers.is_some() {
                    // The copy would ask for its lines only a few at a time.
                    self.head(self.me).report(meeting).reclaim(len);
                }
                Turn { huddle: self, place: Place::Reports { meeting, len }, pitch: piece.len() }
            } else {
                self.turn_in_areas(piece.len(), true)
            };
            (piece, turn)
        })
    }

    /// A turn for pieces of up to `len` bytes, whose data may stay for more than one meeting.
    #[inline]
    pub(super) fn turn_in_areas(&self, len: usize, may_swap: bool) -> Turn<'_> {
        let number = self.turn.load(Relaxed);
        self.turn.store(number + 1, Relaxed);
        let (offset, is_swapped) = (number as usize % 2 * HALF, may_swap && number % 4 >= 2);
        Turn {
            huddle: self,
            place: Place::Areas { offset, is_swapped },
            pitch: len.next_multiple_of(LINE),
        }
    }
}

impl Turn<'_> {
    /// Ends the writing. What was written may then lie elsewhere.
    #[inline(always)]
    pub fn meet(&mut self, pml: &Pml, terms: Terms) -> Result<(), Failure> {
        let Place::Reports { meeting, len } = self.place else {
            return self.huddle.meet(pml, terms);
        };
        if let Some(which) = self.huddle.meet_to_share(pml, terms, len)? {
            self.place = Place::Previews { meeting, which };
        }
        Ok(())
    }

    #[inline(always)]
    fn start(&self, rank: u32) -> *mut u8 {
        match self.place {
            Place::Reports { meeting, .. } => self.huddle.head(rank).report(meeting).bytes(),
            Place::Previews { meeting, which } => {
                self.huddle.head(rank).previews(meeting)[which].bytes()
            }
            Place::Areas { offset, .. } => self.huddle.desks.area(rank).wrapping_add(offset),
        }
    }

    #[inline(always)]
    fn is_swapped(&self) -> bool {
        matches!(self.place, Place::Areas { is_swapped: true, .. })
    }

    /// In a turn with one slot a rank, the piece that `from` has for all.
    #[inline(always)]
    pub fn for_all(&self, from: u32) -> *mut u8 {
        self.start(if self.is_swapped() && from ^ 1 < self.huddle.size { from ^ 1 } else { from })
    }

    /// In a turn with a slot for every other rank, the piece that `from` has for `to`.
    #[inline(always)]
    pub fn between(&self, from: u32, to: u32) -> *mut u8 {
        let (owner, other) = if self.is_swapped() { (to, from) } else { (from, to) };
        let slot = other - u32::from(other > owner);
        self.start(owner).wrapping_add(slot as usize * self.pitch)
    }
}
