//! How the blocks of a type follow one another, which decides whether it can be a file's view.

use std::collections::HashMap;
use std::ptr;

use crate::Datatype;
use crate::encoding::reachable;
use crate::program::{Body, Program};

/// The order of a type's blocks, from the strictest to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sequence {
    /// Each starts at or after the end of the one before.
    Ascending,
    /// Each starts at or after the start of the one before.
    Overlapping,
    /// Some block starts before the one before it.
    Unordered,
}

/// The blocks of one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrangement {
    /// Their order.
    pub sequence: Sequence,
    /// Their number. Some may touch.
    pub blocks: usize,
}

/// Some blocks, and where the first starts and the last lies.
#[derive(Clone, Copy)]
struct Stretch {
    arrangement: Arrangement,
    first: i128,
    last: i128,
    end: i128,
}

impl Stretch {
    fn block(len: usize) -> Self {
        let arrangement = Arrangement { sequence: Sequence::Ascending, blocks: 1 };
        Self { arrangement, first: 0, last: 0, end: len as i128 }
    }

    /// The order of these blocks and a further one at `next`.
    fn followed_by(self, next: i128) -> Sequence {
        self.arrangement.sequence.max(match next {
            _ if next >= self.end => Sequence::Ascending,
            _ if next >= self.last => Sequence::Overlapping,
            _ => Sequence::Unordered,
        })
    }

    fn repeated(mut self, offset: i128, count: usize, stride: i128) -> Self {
        if count > 1 {
            self.arrangement.sequence = self.followed_by(self.first + stride);
        }
        self.arrangement.blocks *= count;
        let shift = offset + (count - 1) as i128 * stride;
        Self { first: self.first + offset, last: self.last + shift, end: self.end + shift, ..self }
    }

    fn then(self, next: Self) -> Self {
        let sequence = self.followed_by(next.first).max(next.arrangement.sequence);
        let blocks = self.arrangement.blocks + next.arrangement.blocks;
        Self { arrangement: Arrangement { sequence, blocks }, first: self.first, ..next }
    }
}

impl Datatype {
    /// Surveys one item, in a time that grows with its description and not with its blocks.
    pub fn arrangement(&self) -> Arrangement {
        let mut known: HashMap<*const Program, Stretch> = HashMap::new();
        for program in reachable([&self.0.layout]) {
            let runs = program.runs.iter().map(|run| {
                let body = match &run.body {
                    Body::Block(_) => Stretch::block(run.len),
                    Body::Nested(child) => known[&ptr::from_ref(&**child)],
                };
                body.repeated(run.offset as i128, run.count, run.stride as i128)
            });
            if let Some(whole) = runs.reduce(Stretch::then) {
                known.insert(program, whole);
            }
        }
        let empty = Arrangement { sequence: Sequence::Ascending, blocks: 0 };
        known.get(&ptr::from_ref(&*self.0.layout)).map_or(empty, |whole| whole.arrangement)
    }
}

#[cfg(test)]
mod tests {
    use super::Sequence::{Ascending, Overlapping, Unordered};
    use crate::{Datatype, Predefined};

    #[test]
    fn order_is_seen_within_and_between_nested_blocks() {
        let int = Datatype::predefined(Predefined::Int);
        let pair = int.indexed([(1, 0), (3, 2)]).unwrap();
        let cases = [
            (int.contiguous(0), Ascending, 0),
            (int.vector(1 << 40, 1, 2), Ascending, 1 << 40),
            (int.vector(3, 2, 1), Overlapping, 3),
            (int.vector(3, 1, -2), Unordered, 3),
            (int.indexed([(1, 0), (2, 5), (1, 4)]), Unordered, 3),
            (pair.hvector(9, 1, 20), Ascending, 18),
            (pair.hvector(9, 1, 8), Overlapping, 18),
            (pair.hvector(9, 1, 4), Unordered, 18),
        ];
        for (datatype, sequence, blocks) in cases {
            let found = datatype.unwrap().arrangement();
            assert_eq!((found.sequence, found.blocks), (sequence, blocks));
        }
    }
}
