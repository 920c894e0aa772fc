//! Descriptions of the caller's data. None of them is dereferenced before a schedule runs.

use std::ops::Range;

use datatype::{Cursor, Datatype, Predefined};

/// `count` elements of `datatype`, starting at `base`.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    /// The origin of the first element. It is null for `MPI_BOTTOM`.
    pub base: *mut u8,
    /// The number of elements.
    pub count: usize,
    /// The layout of one element.
    pub datatype: &'a Datatype,
}

/// The block that belongs to each peer, by rank. It is consulted only while a schedule is being
/// written.
pub type Blocks<'f, 'a> = &'f dyn Fn(u32) -> Buffer<'a>;

impl Buffer<'_> {
    /// `len` plain bytes.
    #[inline]
    pub fn bytes(base: *mut u8, len: usize) -> Buffer<'static> {
        Buffer { base, count: len, datatype: Datatype::predefined(Predefined::Byte) }
    }

    /// The size of the data without its gaps, which is what all members agree on.
    #[inline]
    pub fn packed_len(&self) -> usize {
        self.count * self.datatype.size()
    }

    /// The block of `rank`, when this is the first of equal blocks that lie end to end.
    #[inline]
    pub fn block(self, rank: u32) -> Self {
        let offset =
            (rank as usize * self.count).cast_signed().wrapping_mul(self.datatype.extent());
        Buffer { base: self.base.wrapping_offset(offset), ..self }
    }

    /// The blocks of `ranks` as one buffer, when this is the first of equal blocks that lie end to
    /// end.
    #[inline]
    pub(crate) fn blocks(self, ranks: Range<u32>) -> Self {
        self.slice(ranks.start as usize * self.count..ranks.end as usize * self.count)
    }

    /// The elements at these indexes.
    #[inline]
    pub(crate) fn slice(self, elements: Range<usize>) -> Self {
        let offset = (elements.start as isize).wrapping_mul(self.datatype.extent());
        Buffer { base: self.base.wrapping_offset(offset), count: elements.len(), ..self }
    }

    /// Whether both put their data in the same places, as far as both go.
    #[inline]
    pub(crate) fn is_same_as(self, other: Buffer) -> bool {
        self.base == other.base && std::ptr::eq(self.datatype, other.datatype)
    }

    /// The same shape at another address.
    #[inline]
    pub(crate) fn at(self, base: *const u8) -> Self {
        Buffer { base: base.cast_mut(), ..self }
    }

    /// The offsets from `base` between which all the data lies, or `None` if they overflow.
    pub(crate) fn span(&self) -> Option<Range<isize>> {
        if self.packed_len() == 0 {
            return Some(0..0);
        }
        let last = isize::try_from(self.count - 1).ok()?.checked_mul(self.datatype.extent())?;
        let first_end = self.datatype.true_lb().checked_add(self.datatype.true_extent())?;
        Some(
            self.datatype.true_lb().checked_add(last.min(0))?
                ..first_end.checked_add(last.max(0))?,
        )
    }

    /// A cursor over these packed bytes of the buffer, which need not fall on element boundaries.
    pub(crate) fn packed_range(self, bytes: Range<usize>) -> Cursor {
        let mut cursor = Cursor::from(self);
        cursor.skip(bytes.start);
        cursor.truncate(bytes.len());
        cursor
    }
}

impl From<Buffer<'_>> for Cursor {
    #[inline]
    fn from(buffer: Buffer) -> Cursor {
        // SAFETY: a buffer describes memory that is valid under the crate's rules, as whoever
        // started the collective has promised.
        unsafe { Cursor::new(buffer.base, buffer.count, buffer.datatype) }
    }
}

/// The start of piece `index` of `0..len` cut into `pieces` nearly equal ones. Piece `pieces`
/// starts at `len`.
pub(crate) fn piece_start(len: usize, pieces: u32, index: u32) -> usize {
    let (pieces, index) = (pieces as usize, index as usize);
    len / pieces * index + index.min(len % pieces)
}

/// `0..len` in consecutive ranges of at most `most`.
pub(crate) fn segments(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let next = move |start: usize| (start < len).then(|| start..len.min(start + most));
    std::iter::successors(next(0), move |previous| next(previous.end))
}

/// Where each of `ranks` blocks starts when they lie end to end, and last of all their total.
pub(crate) fn offsets(ranks: u32, len: impl Fn(u32) -> usize) -> smallvec::SmallVec<[usize; 32]> {
    let mut offsets = smallvec::smallvec![0];
    let mut total = 0;
    offsets.extend((0..ranks).map(|rank| {
        total += len(rank);
        total
    }));
    offsets
}
