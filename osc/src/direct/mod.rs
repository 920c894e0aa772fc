//! The path of windows that lie in one shared segment.
//!
//! ```text
//! | whole-window lock | a Station for each rank | a wish for each rank | part 0 | part 1 | …
//! ```
//!
//! All zeros is the right start for everything before the parts.

mod element;
mod gate;
mod locks;
mod segment;
mod turnstile;

use std::slice;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use crossbeam_utils::CachePadded;
use datatype::Cursor;
use os::Segment;
use pml::{Channel, Group, Pml};

pub(crate) use self::element::Single;
use self::gate::{Gate, Presence};
use self::locks::{Holdings, Locks};
use self::turnstile::Turnstile;
use crate::create::Wish;
use crate::{Part, Result, Update};

/// The most bytes that are updated in one turn at a gate, so that nobody waits there for long.
const PIECE: usize = 32 << 10;

/// What the segment holds for each rank, apart from its memory.
#[repr(C)]
struct Station {
    lock: CachePadded<Turnstile>,
    gate: CachePadded<Gate>,
    presence: CachePadded<Presence>,
}

const STATIONS_AT: usize = size_of::<CachePadded<Turnstile>>();

fn wishes_at(ranks: usize) -> usize {
    STATIONS_AT + ranks * size_of::<Station>()
}

pub(crate) struct Direct {
    pml: &'static Pml,
    group: Group,
    rank: u32,
    segment: Segment,
    holdings: Mutex<Holdings>,
}

impl Direct {
    pub(crate) fn new(
        pml: &'static Pml,
        channel: &Channel,
        wishes: &[Wish],
        contiguous: bool,
    ) -> Result<(Self, Box<[Part]>)> {
        let control = wishes_at(wishes.len()) + wishes.len() * size_of::<AtomicU64>();
        let (segment, parts) = segment::build(pml, channel, control, wishes, contiguous)?;
        let (group, rank) = (channel.group().clone(), channel.rank());
        Ok((Self { pml, group, rank, segment, holdings: Mutex::default() }, parts))
    }

    #[inline(always)]
    fn stations(&self) -> &[Station] {
        // SAFETY: the segment has them here, aligned, and they are all atomics.
        unsafe {
            slice::from_raw_parts(
                self.segment.base().add(STATIONS_AT).cast(),
                self.group.size() as usize,
            )
        }
    }

    pub(crate) fn locks(&self) -> Locks<'_> {
        let (base, ranks) = (self.segment.base(), self.group.size() as usize);
        // SAFETY: as in `stations`.
        let (whole, wishes) = unsafe {
            (&*base.cast(), slice::from_raw_parts(base.add(wishes_at(ranks)).cast(), ranks))
        };
        Locks { direct: self, whole, wishes }
    }

    /// Applies `update` to all of `target`, which lies in the part of `rank`.
    #[inline(always)]
    pub(crate) fn accumulate(&self, rank: u32, target: Cursor, update: &mut Update) {
        match Single::of(&target, update) {
            Some(single) => self.apply(rank, single),
            None => self.accumulate_in_pieces(rank, target, update),
        }
    }

    /// Applies `single`, whose target lies in the part of `rank`.
    #[inline(always)]
    pub(crate) fn apply(&self, rank: u32, single: Single) {
        let stations = self.stations();
        stations[rank as usize].gate.pass(
            &stations[self.rank as usize].presence,
            #[inline(always)]
            move || single.apply(),
        );
    }

    #[inline(never)]
    fn accumulate_in_pieces(&self, rank: u32, mut target: Cursor, update: &mut Update) {
        let gate = &self.stations()[rank as usize].gate;
        while target.remaining() > 0 {
            let len = Update::piece(update.element, target.remaining(), PIECE);
            let everyone = self.stations().iter().map(|station| &*station.presence);
            gate.alone(everyone, || update.apply(&mut target, len));
        }
    }
}
