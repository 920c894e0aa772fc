//! Temporary memory for one schedule, kept from one collective to the next so that its pages stay
//! mapped.

use std::mem::MaybeUninit;

/// The alignment of every temporary: a cache line, which suits every element type too.
pub(crate) const ALIGNMENT: usize = 64;
/// The least that is taken from the heap at a time.
const SMALLEST_CHUNK: usize = 4 << 10;
/// The most that is kept for the next collective.
const KEPT_BYTES: usize = 8 << 20;

type Line = MaybeUninit<Aligned>;

#[repr(align(64))]
struct Aligned(#[expect(dead_code, reason = "it only gives the type its size")] [u8; ALIGNMENT]);

/// A bump allocator. Memory never moves, and is all released at once.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Its length is the part in use.
    current: Vec<Line>,
    outgrown: Vec<Vec<Line>>,
}

impl Scratch {
    /// `len` uninitialised bytes, or `None` if the heap has no room.
    #[inline]
    pub fn allocate(&mut self, len: usize) -> Option<*mut u8> {
        let lines = len.div_ceil(ALIGNMENT);
        if self.current.capacity() - self.current.len() < lines {
            self.grow(lines)?;
        }
        let start = self.current.len();
        // SAFETY: the capacity was checked above, and a `Line` needs no initialisation.
        unsafe { self.current.set_len(start + lines) };
        Some(self.current.as_mut_ptr().wrapping_add(start).cast())
    }

    /// Doubling means that after a few collectives one chunk serves them all.
    #[cold]
    fn grow(&mut self, lines: usize) -> Option<()> {
        let doubled =
            (2 * self.current.capacity()).clamp(SMALLEST_CHUNK / ALIGNMENT, KEPT_BYTES / ALIGNMENT);
        let mut chunk = Vec::new();
        chunk.try_reserve_exact(lines.max(doubled)).ok()?;
        self.outgrown.push(std::mem::replace(&mut self.current, chunk));
        Some(())
    }

    /// Ends every temporary.
    #[inline]
    pub fn clear(&mut self) {
        self.outgrown.clear();
        self.current.clear();
        if self.current.capacity() > KEPT_BYTES / ALIGNMENT {
            self.current = Vec::new();
        }
    }
}
