//! Views: where in the file each byte of a rank's stream lies.

use std::ops::Range;
use std::ptr;

use datatype::{Cursor, Datatype, Predefined, Sequence};

use crate::error::fail;
use crate::{Error, Kind, Result};

/// The largest offset that the kernel and `MPI_Offset` can hold.
pub(crate) const LAST_OFFSET: u64 = i64::MAX as u64;

/// A filetype, tiled over the file from a displacement on.
#[derive(Clone, Debug)]
pub struct View {
    pub(crate) displacement: u64,
    /// The bytes of data in an etype.
    unit: u64,
    filetype: Datatype,
    /// Whether the blocks of one tile overlap.
    overlaps: bool,
    /// The mean length of a tile's blocks.
    grain: u64,
}

/// The part of the file that one access touches.
pub(crate) struct Region {
    pub spans: Spans,
    /// Covers all the spans. It is empty if there are none.
    pub hull: Range<u64>,
    /// Whether each span starts at or after the end of the one before.
    pub ascending: bool,
    /// The mean length of the spans, or `None` if there is at most one.
    pub grain: Option<u64>,
}

/// Ranges of the file in the order of the stream. Neighbours that touch are joined.
#[derive(Clone, Default)]
pub(crate) struct Spans {
    /// Its addresses are offsets in the file.
    rest: Cursor,
    current: Range<u64>,
    /// Taken from the cursor already.
    following: Range<u64>,
}

impl Default for View {
    /// The whole file as bytes.
    fn default() -> Self {
        let filetype = Datatype::predefined(Predefined::Byte).clone();
        Self { displacement: 0, unit: 1, filetype, overlaps: false, grain: 1 }
    }
}

/// Checks the standard's rules for an etype or a filetype. The class is the one that ROMIO gives.
fn check_order(name: &str, datatype: &Datatype, sequence: Sequence, writable: bool) -> Result<()> {
    match sequence {
        _ if datatype.true_lb() < 0 => {
            fail!(Io, "the {name} has the negative displacement {}", datatype.true_lb())
        }
        Sequence::Unordered => fail!(Io, "the displacements of the {name} decrease"),
        Sequence::Overlapping if writable => {
            fail!(Io, "the {name} overlaps itself, and the file is open for writing")
        }
        _ => Ok(()),
    }
}

fn too_far() -> Error {
    Error::new(Kind::Arg, format_args!("the position is outside the offsets 0 to {LAST_OFFSET}"))
}

impl View {
    /// Checks two types that are laid out as in the file. The displacement starts as 0.
    pub fn new(etype: &Datatype, filetype: Datatype, writable: bool) -> Result<Self> {
        let arrangement = filetype.arrangement();
        check_order("etype", etype, etype.arrangement().sequence, writable)?;
        check_order("filetype", &filetype, arrangement.sequence, writable)?;
        let (unit, size) = (etype.size(), filetype.size());
        if !size.is_multiple_of(unit) {
            return fail!(Type, "a filetype of {size} bytes is not made of etypes of {unit} bytes");
        }
        Ok(Self {
            displacement: 0,
            unit: unit.max(1) as u64,
            overlaps: arrangement.sequence != Sequence::Ascending,
            grain: (size / arrangement.blocks.max(1)) as u64,
            filetype,
        })
    }

    /// Whether it shows nothing of the file.
    pub(crate) fn is_empty(&self) -> bool {
        self.filetype.size() == 0
    }

    /// The etypes in so many bytes.
    pub(crate) fn etypes_in(&self, len: usize) -> Result<u64> {
        let (len, unit) = (len as u64, self.unit);
        if !len.is_multiple_of(unit) {
            return fail!(
                Type,
                "{len} bytes of data are no whole number of etypes of {unit} bytes"
            );
        }
        Ok(len / unit)
    }

    /// The offset in the file of a tile's byte.
    fn place(&self, tile: u64, within: isize) -> Result<u64> {
        let origin =
            i128::from(self.displacement) + i128::from(tile) * self.filetype.extent() as i128;
        let offset = u64::try_from(origin + within as i128).ok();
        offset.filter(|&offset| offset <= LAST_OFFSET).ok_or_else(too_far)
    }

    /// The offset in the file of one byte of the stream, which is not empty.
    fn locate(&self, position: u64) -> Result<u64> {
        let size = self.filetype.size() as u64;
        // SAFETY: the cursor never copies.
        let mut tile = unsafe { Cursor::new(ptr::null_mut(), 1, &self.filetype) };
        tile.skip((position % size) as usize);
        let (within, _) = tile.next_span(1).expect("the position is inside the tile");
        self.place(position / size, within.addr().cast_signed())
    }

    fn position_of(&self, offset: u64) -> Result<u64> {
        offset.checked_mul(self.unit).filter(|&bytes| bytes <= LAST_OFFSET).ok_or_else(too_far)
    }

    /// The offset in the file of the etype with this index.
    pub(crate) fn byte_offset(&self, offset: u64) -> Result<u64> {
        if self.is_empty() { Ok(self.displacement) } else { self.locate(self.position_of(offset)?) }
    }

    /// The index of the first etype that starts after the last byte of a file of this size.
    pub(crate) fn end(&self, file_size: u64) -> u64 {
        let (mut low, mut high) = (0, if self.is_empty() { 0 } else { LAST_OFFSET });
        while low < high {
            let middle = low + (high - low) / 2;
            match self.byte_offset(middle) {
                Ok(start) if start < file_size => low = middle + 1,
                _ => high = middle,
            }
        }
        low
    }

    /// Where `len` bytes lie, from the etype with the index `offset` on.
    pub(crate) fn region(&self, offset: u64, len: usize) -> Result<Region> {
        if len == 0 || self.is_empty() {
            return Ok(Region::empty());
        }
        let (filetype, size) = (&self.filetype, self.filetype.size() as u64);
        let first = self.position_of(offset)?;
        let last = Some(first + (len as u64 - 1))
            .filter(|&last| last < LAST_OFFSET)
            .ok_or_else(too_far)?;
        let (first_tile, last_tile) = (first / size, last / size);
        let tiles_overlap = first_tile != last_tile && filetype.extent() < filetype.true_extent();
        let ascending = !self.overlaps && !tiles_overlap;
        let hull = if ascending {
            self.locate(first)?..self.locate(last)? + 1
        } else {
            let (low, high) = (filetype.true_lb(), filetype.true_lb() + filetype.true_extent());
            let start = self.place(first_tile, low)?.min(self.place(last_tile, low)?);
            start..self.place(first_tile, high)?.max(self.place(last_tile, high)?)
        };
        if hull.end > LAST_OFFSET {
            return Err(too_far());
        }
        let shift = (first_tile as usize).wrapping_mul(filetype.extent().cast_unsigned());
        let origin = ptr::without_provenance_mut(shift.wrapping_add(self.displacement as usize));
        // SAFETY: the cursor never copies, and the tiles hold less than twice `LAST_OFFSET` bytes.
        let mut rest =
            unsafe { Cursor::new(origin, (last_tile - first_tile + 1) as usize, filetype) };
        rest.skip((first % size) as usize);
        rest.truncate(len);
        let is_one_span = ascending && hull.end - hull.start == len as u64;
        let grain = (!is_one_span).then_some(self.grain);
        Ok(Region { spans: Spans { rest, ..Spans::default() }, hull, ascending, grain })
    }
}

impl Region {
    pub fn empty() -> Self {
        Self { spans: Spans::default(), hull: 0..0, ascending: true, grain: None }
    }
}

impl Spans {
    /// What is left of the span in hand.
    #[inline]
    pub fn peek(&mut self) -> Option<Range<u64>> {
        if self.current.is_empty() {
            self.current = std::mem::take(&mut self.following);
            while let Some((at, len)) = self.rest.next_span(usize::MAX) {
                let span = at.addr() as u64..(at.addr() + len) as u64;
                if self.current.is_empty() {
                    self.current = span;
                } else if self.current.end == span.start {
                    self.current.end = span.end;
                } else {
                    self.following = span;
                    break;
                }
            }
        }
        (!self.current.is_empty()).then(|| self.current.clone())
    }

    /// Passes over the next span, or its first `most` bytes, and gives its offset and length.
    #[inline]
    pub fn take(&mut self, most: usize) -> Option<(u64, usize)> {
        let span = self.peek().filter(|_| most > 0)?;
        let len = most.min((span.end - span.start) as usize);
        self.current.start += len as u64;
        Some((span.start, len))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn int() -> &'static Datatype {
        Datatype::predefined(Predefined::Int)
    }

    #[test]
    fn regions_and_ends_agree_with_a_list_of_offsets() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let tile: Vec<u64> = (0..12).filter(|&slot| slot == 5 || random.bool()).collect();
            let blocks = int().indexed(tile.iter().map(|&slot| (1, slot as isize))).unwrap();
            let view = View::new(int(), blocks.resized(0, 48).unwrap(), true).unwrap();
            let view = View { displacement: 1 << 40, ..view };
            let start = |index: usize| {
                view.displacement + (index / tile.len()) as u64 * 48 + tile[index % tile.len()] * 4
            };
            let (offset, count) = (random.usize(..30), random.usize(1..30));
            let expected: Vec<u64> =
                (offset..offset + count).flat_map(|index| start(index)..start(index) + 4).collect();

            let mut region = view.region(offset as u64, count * 4).unwrap();
            let spans: Vec<_> = std::iter::from_fn(|| region.spans.take(usize::MAX)).collect();
            assert!(spans.iter().flat_map(|&(at, len)| at..at + len as u64).eq(expected.clone()));
            assert!(spans.windows(2).all(|two| two[0].0 + (two[0].1 as u64) < two[1].0));
            assert_eq!(region.hull, expected[0]..expected[count * 4 - 1] + 1);
            assert_eq!(region.grain.is_none(), spans.len() == 1);
            assert_eq!(view.end(start(offset)), offset as u64);
            assert_eq!(view.end(start(offset) + 1), offset as u64 + 1);
        }
    }

    #[test]
    fn an_access_outside_the_offsets_is_refused() {
        let sparse = View::new(int(), int().resized(0, 1 << 40).unwrap(), true).unwrap();
        assert!(sparse.region((1 << 23) - 1, 4).is_ok());
        assert!(sparse.region((1 << 23) - 1, 8).is_err());
        assert!(View::default().region(LAST_OFFSET, 1).is_err());
        let backwards = View::new(int(), int().resized(0, -4).unwrap(), true).unwrap();
        assert!(backwards.region(0, 8).is_err());
    }
}
