//! The memory that a target serves.

use std::collections::BTreeMap;
use std::sync::Mutex;

use datatype::Cursor;

use crate::access::Place;
use crate::{Error, Result, lock};

pub(crate) enum Exposed {
    /// The address of the application's memory.
    Lent(usize),
    Owned {
        base: usize,
        _memory: os::memory::Pages,
    },
    /// Offsets are addresses, which only the target can check.
    Attached(Mutex<Regions>),
}

impl Exposed {
    /// The first `len` bytes at `place`, or `None` if any of its data is not attached.
    pub(super) fn open(&self, place: Place<'_>, len: usize) -> Option<Cursor> {
        let base = match self {
            Self::Lent(base) | Self::Owned { base, .. } => *base,
            Self::Attached(regions) => lock(regions).holds(place).then_some(0)?,
        };
        // SAFETY: the place is attached, or its origin has checked it against the size of our part.
        Some(unsafe { place.cursor(base, len) })
    }
}

/// The memory attached to a dynamic window.
#[derive(Default)]
pub(crate) struct Regions {
    /// The end of each region, by its start.
    ends: BTreeMap<usize, usize>,
    /// The addresses of regions with no bytes, which may repeat or lie within others.
    empty: Vec<usize>,
}

impl Regions {
    pub(crate) fn attach(&mut self, start: usize, size: usize) -> Result<()> {
        let refuse =
            |why: &str| Err(Error::Attach(format!("the {size} bytes at {start:#x} {why}")));
        let Some(end) = start.checked_add(size) else { return refuse("pass the end of memory") };
        match self.ends.range(..end).next_back() {
            _ if size == 0 => self.empty.push(start),
            Some((other, &other_end)) if other_end > start => {
                return refuse(&format!("overlap the memory attached at {other:#x}"));
            }
            _ => _ = self.ends.insert(start, end),
        }
        Ok(())
    }

    pub(crate) fn detach(&mut self, start: usize) -> Result<()> {
        if let Some(place) = self.empty.iter().position(|&empty| empty == start) {
            self.empty.swap_remove(place);
        } else if self.ends.remove(&start).is_none() {
            return Err(Error::Attach(format!("no memory is attached at {start:#x}")));
        }
        Ok(())
    }

    /// Whether one region, or several that touch, hold all of `start..end`.
    fn covers(&self, mut start: usize, end: usize) -> bool {
        while start < end {
            match self.ends.range(..=start).next_back() {
                Some((_, &region_end)) if region_end > start => start = region_end,
                _ => return false,
            }
        }
        true
    }

    fn holds(&self, place: Place<'_>) -> bool {
        let Some((low @ 0.., high)) = place.bounds() else { return false };
        if self.covers(low as usize, high as usize) {
            return true;
        }
        // The gaps in a type may be gaps between regions.
        // SAFETY: the cursor copies nothing.
        let mut data = unsafe { place.cursor(0, usize::MAX) };
        std::iter::from_fn(|| data.next_span(usize::MAX))
            .all(|(start, len)| self.covers(start.addr(), start.addr() + len))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_may_touch_but_not_overlap() {
        let mut regions = Regions::default();
        for (start, size) in [(100, 10), (110, 10), (130, 10), (105, 0), (105, 0)] {
            regions.attach(start, size).unwrap();
        }
        for (start, size) in [(100, 10), (91, 10), (119, 2), (90, 100), (usize::MAX, 2)] {
            assert!(regions.attach(start, size).is_err(), "{size} at {start}");
        }
        assert!(regions.covers(100, 120) && regions.covers(139, 140));
        assert!(!regions.covers(99, 101) && !regions.covers(110, 131) && !regions.covers(139, 141));
        for start in [105, 105, 110] {
            regions.detach(start).unwrap();
            assert!(regions.covers(100, 110));
        }
        assert!(regions.detach(105).is_err() && !regions.covers(100, 111));
    }
}
