//! Buffers of words in several layouts, with guards around and between the words.

use std::cell::Cell;
use std::sync::LazyLock;

use datatype::{Builtin, Datatype, Operation, Predefined};
use oxmpi_coll::Buffer;

/// What a word holds until something is written to it.
pub const UNTOUCHED: u64 = 0xdead_beef_dead_beef;

/// Word `i` of a buffer is `first + i * stride` words from its base.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    index: usize,
    first: isize,
    stride: isize,
}

pub const DENSE: Layout = Layout { index: 0, first: 0, stride: 1 };
pub const LAYOUTS: [Layout; 4] = [
    DENSE,
    Layout { index: 1, first: 1, stride: 3 },
    Layout { index: 2, first: -1, stride: -2 },
    Layout { index: 3, first: 2, stride: 1 },
];

impl Layout {
    /// Ranks describe the same words with different types.
    pub fn of_rank(rank: u32) -> Layout {
        LAYOUTS[rank as usize % LAYOUTS.len()]
    }

    fn datatype(self) -> &'static Datatype {
        static TYPES: LazyLock<[Datatype; 4]> = LazyLock::new(|| {
            let word = Datatype::predefined(Predefined::Uint64);
            LAYOUTS.map(|layout| {
                word.indexed([(1, layout.first)]).unwrap().resized(0, 8 * layout.stride).unwrap()
            })
        });
        &TYPES[self.index]
    }

    fn offset(self, word: usize) -> isize {
        self.first + word as isize * self.stride
    }
}

pub struct Memory {
    cells: Vec<Cell<u64>>,
    origin: usize,
    len: usize,
    layout: Layout,
}

impl Memory {
    pub fn blank(layout: Layout, len: usize) -> Memory {
        let reach = len * layout.stride.unsigned_abs();
        let origin = 4 + if layout.stride < 0 { reach } else { 0 };
        Memory { cells: vec![Cell::new(UNTOUCHED); reach + 8], origin, len, layout }
    }

    pub fn new(layout: Layout, words: &[u64]) -> Memory {
        let memory = Memory::blank(layout, words.len());
        memory.write(0, words);
        memory
    }

    fn cell(&self, word: usize) -> &Cell<u64> {
        &self.cells[self.origin.wrapping_add_signed(self.layout.offset(word))]
    }

    pub fn write(&self, start: usize, words: &[u64]) {
        words.iter().enumerate().for_each(|(index, &word)| self.cell(start + index).set(word));
    }

    pub fn part(&self, start: usize, count: usize) -> Buffer<'static> {
        let origin = self.cells.as_ptr().wrapping_add(self.origin);
        let base = origin.wrapping_offset(start as isize * self.layout.stride).cast_mut().cast();
        Buffer { base, count, datatype: self.layout.datatype() }
    }

    pub fn all(&self) -> Buffer<'static> {
        self.part(0, self.len)
    }

    /// The words, having checked that nothing else was written.
    pub fn read(&self) -> Vec<u64> {
        let words: Vec<u64> = (0..self.len).map(|word| self.cell(word).get()).collect();
        assert!(
            Memory::new(self.layout, &words).cells == self.cells,
            "a gap was written in {:?}",
            self.layout
        );
        words
    }
}

/// `len` words that no other `(from, to)` has.
pub fn words(from: u32, to: u32, len: usize) -> Vec<u64> {
    let key = u64::from(from) << 48 | u64::from(to) << 32;
    (1..=len as u64)
        .map(|index| (key | index).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1 << 32)
        .collect()
}

/// An operation, with its oracle.
#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Sum,
    UserSum,
    /// A word is a map `x -> high * x + low`, and composing maps does not commute.
    Compose,
}

impl Arithmetic {
    pub const ALL: [Arithmetic; 3] = [Arithmetic::Sum, Arithmetic::UserSum, Arithmetic::Compose];

    fn apply(self, left: u64, right: u64) -> u64 {
        let Arithmetic::Compose = self else { return left.wrapping_add(right) };
        let ((a, b), (c, d)) =
            (((left >> 32) as u32, left as u32), ((right >> 32) as u32, right as u32));
        u64::from(a.wrapping_mul(c)) << 32 | u64::from(a.wrapping_mul(d).wrapping_add(b))
    }

    pub fn operation(self, layout: Layout) -> Operation {
        let function = move |input: *const u8, inout: *mut u8, count| {
            for offset in (0..count).map(|word| layout.offset(word)) {
                let (left, right) = (
                    input.cast::<u64>().wrapping_offset(offset),
                    inout.cast::<u64>().wrapping_offset(offset),
                );
                // SAFETY: both buffers hold `count` words in this layout.
                unsafe { *right = self.apply(*left, *right) };
            }
        };
        match self {
            Arithmetic::Sum => Operation::Builtin(Builtin::Sum),
            _ => Operation::user(Box::new(function), matches!(self, Arithmetic::UserSum)),
        }
    }

    /// The reduction of `words(rank, 0, len)` over `ranks`, in order.
    pub fn oracle(self, ranks: impl Iterator<Item = u32>, len: usize) -> Vec<u64> {
        let combine = |left: Vec<u64>, right: Vec<u64>| {
            left.iter().zip(right).map(|(&l, r)| self.apply(l, r)).collect()
        };
        ranks.map(|rank| words(rank, 0, len)).reduce(combine).unwrap_or(vec![UNTOUCHED; len])
    }
}

/// Uneven lengths with zeros among them, the same from either end.
pub fn uneven(one: u32, other: u32, scale: usize) -> usize {
    (one + other + 1) as usize % 4 * scale
}

/// Where each block starts when they lie backwards with a word between them, and the room that they
/// take.
fn scattered(lengths: &[usize]) -> (Vec<usize>, usize) {
    let after = |index: usize| lengths[index..].iter().map(|len| len + 1).sum();
    ((1..=lengths.len()).map(after).collect(), after(0))
}

/// A buffer of separate blocks.
pub struct Varied {
    memory: Memory,
    starts: Vec<usize>,
    lengths: Vec<usize>,
}

impl Varied {
    pub fn blank(layout: Layout, lengths: impl Iterator<Item = usize>) -> Varied {
        let lengths: Vec<usize> = lengths.collect();
        let (starts, room) = scattered(&lengths);
        Varied { memory: Memory::blank(layout, room), starts, lengths }
    }

    pub fn new(layout: Layout, blocks: &[Vec<u64>]) -> Varied {
        let varied = Varied::blank(layout, blocks.iter().map(Vec::len));
        (0..).zip(blocks).for_each(|(rank, block)| varied.write(rank, block));
        varied
    }

    pub fn write(&self, rank: u32, words: &[u64]) {
        self.memory.write(self.starts[rank as usize], words);
    }

    pub fn block(&self, rank: u32) -> Buffer<'static> {
        self.memory.part(self.starts[rank as usize], self.lengths[rank as usize])
    }

    /// The blocks, having checked that nothing else was written.
    pub fn read(&self) -> Vec<Vec<u64>> {
        let all = self.memory.read();
        let block = |(&start, &len): (&usize, &usize)| {
            assert_eq!(all[start + len], UNTOUCHED, "the word after a block was written");
            all[start..start + len].to_vec()
        };
        self.starts.iter().zip(&self.lengths).map(block).collect()
    }
}
