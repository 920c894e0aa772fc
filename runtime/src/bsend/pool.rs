//! Room for buffered messages. The books are kept outside the program's buffer, so a message
//! takes its packed size and no more.

use std::collections::BTreeMap;

use datatype::Cursor;

use crate::{Result, fail};

/// A packed copy of a message, on the heap.
pub(crate) struct Packed(Vec<u8>);

impl Packed {
    pub fn of(mut data: Cursor) -> Result<Self> {
        let (mut bytes, len) = (Vec::new(), data.remaining());
        if bytes.try_reserve_exact(len).is_err() {
            return fail!(NoMem, "cannot allocate {len} bytes for a copy of the message");
        }
        // SAFETY: `len` bytes were reserved, and `pack` writes them all.
        unsafe {
            data.pack(bytes.as_mut_ptr(), len);
            bytes.set_len(len);
        }
        Ok(Self(bytes))
    }

    /// # Safety
    /// The cursor is only read from, and only while `self` lives.
    pub unsafe fn cursor(&self) -> Cursor {
        // SAFETY: by the caller's promise.
        unsafe { Cursor::reading(&self.0) }
    }
}

/// Where a message was given room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// At this offset in the program's buffer.
    At(usize),
    /// On the heap: the buffer is automatic, or has enough room but not in one piece. So no
    /// program that fits the standard's model of the buffer can fail.
    Heap,
}

/// Which parts of a buffer are in use.
pub(super) struct Pool {
    /// `None` if automatic.
    size: Option<usize>,
    used: usize,
    /// Lengths by offset.
    spans: BTreeMap<usize, usize>,
}

impl Pool {
    pub fn new(size: Option<usize>) -> Self {
        Self { size, used: 0, spans: BTreeMap::new() }
    }

    /// The bytes not in use.
    pub fn room(&self) -> usize {
        self.size.unwrap_or(usize::MAX) - self.used
    }

    pub fn reserve(&mut self, len: usize) -> Option<Place> {
        if len > self.room() {
            return None;
        }
        self.used += len;
        let Some(offset) = self.gap(len) else { return Some(Place::Heap) };
        self.spans.insert(offset, len);
        Some(Place::At(offset))
    }

    pub fn give_back(&mut self, place: Place, len: usize) {
        self.used -= len;
        if let Place::At(offset) = place {
            self.spans.remove(&offset);
        }
    }

    /// After the last span if that fits, and otherwise the first gap that does.
    fn gap(&self, len: usize) -> Option<usize> {
        let size = self.size.filter(|_| len > 0)?;
        let end = self.spans.last_key_value().map_or(0, |(offset, len)| offset + len);
        if size - end >= len {
            return Some(end);
        }
        let mut start = 0;
        for (&offset, &taken) in &self.spans {
            if offset - start >= len {
                return Some(start);
            }
            start = offset + taken;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_fits_exactly_when_enough_bytes_are_free() {
        let mut pool = Pool::new(Some(100));
        let places = [30, 40, 30].map(|len| pool.reserve(len).unwrap());
        assert_eq!(places, [Place::At(0), Place::At(30), Place::At(70)]);
        assert_eq!(pool.reserve(1), None);
        pool.give_back(places[0], 30);
        pool.give_back(places[2], 30);
        assert_eq!(pool.reserve(61), None);
        assert_eq!(pool.reserve(60), Some(Place::Heap));
        pool.give_back(Place::Heap, 60);
        assert_eq!(
            [25, 25].map(|len| pool.reserve(len)),
            [Some(Place::At(70)), Some(Place::At(0))]
        );
    }
}
