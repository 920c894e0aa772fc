//! The compiled form of a type: a list of strided runs.
//!
//! Neighbouring blocks merge, evenly spaced ones become one run, and short children are copied
//! into their parents. Only a loop over several runs, or a long child, costs a level of nesting,
//! and such a child is shared, not copied. Nothing that visits a program recurses.

use std::sync::Arc;

use crate::error::narrow;
use crate::{Error, Predefined, Result};

/// How many levels of nesting a compiled type may have. A constructor adds at most two, or two for
/// each dimension of an array, and none if its loop merges with its child's.
pub const MAX_DEPTH: usize = 16_384;

/// A child with at most this many runs is copied into its parent.
const INLINE_RUNS: usize = 8;

/// What a run repeats.
#[derive(Clone)]
pub(crate) enum Body {
    /// Adjacent elements. A layout has only bytes, so that all neighbours merge.
    Block(Predefined),
    Nested(Arc<Program>),
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Block(a), Self::Block(b)) => a == b,
            (Self::Nested(a), Self::Nested(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// `count` bodies of `len` packed bytes each, the first at `offset` and the rest `stride` apart.
/// Neither `count` nor `len` is zero. Offsets wrap, as addresses do.
#[derive(Clone)]
pub(crate) struct Run {
    pub offset: isize,
    pub count: usize,
    pub stride: isize,
    pub len: usize,
    /// The packed bytes before this run in its program.
    pub start: usize,
    pub body: Body,
}

impl Run {
    /// `count` copies of a program that is not empty. Their total size must not overflow.
    pub fn repeat(program: &Arc<Program>, count: usize, stride: isize) -> Self {
        match &*program.runs {
            [only] if count == 1 => only.clone(),
            [only] if only.is_one_block() && stride == only.len as isize => {
                Self { len: only.len * count, ..only.clone() }
            }
            [only] if only.count == 1 => Self { count, stride, ..only.clone() },
            [only] if only.span() == stride => Self { count: only.count * count, ..only.clone() },
            _ => {
                let body = Body::Nested(program.clone());
                Self { offset: 0, count, stride, len: program.size, start: 0, body }
            }
        }
    }

    pub fn size(&self) -> usize {
        self.count * self.len
    }

    pub fn is_one_block(&self) -> bool {
        self.count == 1 && matches!(self.body, Body::Block(_))
    }

    /// The distance from the first body to where one more would lie.
    fn span(&self) -> isize {
        self.stride.wrapping_mul(self.count as isize)
    }

    /// Grows to cover `next` as well, if one run can describe both.
    fn absorb(&mut self, next: &Self) -> bool {
        if self.body != next.body {
            return false;
        }
        let distance = next.offset.wrapping_sub(self.offset);
        if self.is_one_block() && next.count == 1 && distance == self.len as isize {
            self.len += next.len;
            return true;
        }
        let stride = if self.count == 1 { distance } else { self.stride };
        let continues = self.len == next.len
            && distance == stride.wrapping_mul(self.count as isize)
            && (next.count == 1 || next.stride == stride);
        if continues {
            self.stride = stride;
            self.count += next.count;
        }
        continues
    }
}

/// Runs in packing order.
#[derive(Default)]
pub(crate) struct Program {
    pub runs: Vec<Run>,
    /// Packed bytes: at most `isize::MAX`.
    pub size: usize,
    /// Levels of nesting below this one.
    pub depth: usize,
    /// The sum of the runs' counts.
    pub bodies: usize,
    pub elements: usize,
    /// The size in external32.
    pub external_size: usize,
}

impl Program {
    /// One element at offset zero.
    pub fn of(element: Predefined, len: usize) -> Result<Self> {
        let mut program = Self::default();
        let body = Body::Block(element);
        program.push(Run { offset: 0, count: 1, stride: 0, len, start: 0, body })?;
        Ok(program)
    }

    /// Appends `count` copies of `child`, the first at `offset` and the rest `stride` apart.
    pub fn append(
        &mut self,
        child: &Arc<Self>,
        offset: isize,
        count: usize,
        stride: isize,
    ) -> Result<()> {
        let shifted = |run: Run| Run { offset: run.offset.wrapping_add(offset), ..run };
        if narrow(count as i128 * child.size as i128)? == 0 {
            Ok(())
        } else if count == 1 && child.runs.len() <= INLINE_RUNS {
            child.runs.iter().try_for_each(|run| self.push(shifted(run.clone())))
        } else {
            self.push(shifted(Run::repeat(child, count, stride)))
        }
    }

    /// Appends a run whose own size does not overflow.
    pub fn push(&mut self, mut run: Run) -> Result<()> {
        run.start = self.size;
        self.size = narrow(self.size as i128 + run.size() as i128)? as usize;
        // Neither total can exceed the size.
        let (elements, external_size) = match &run.body {
            Body::Block(element) => {
                let elements = run.len / element.size();
                (elements, elements * element.external_size())
            }
            Body::Nested(child) if child.depth >= MAX_DEPTH => return Err(Error::TooDeep),
            Body::Nested(child) => {
                self.depth = self.depth.max(child.depth + 1);
                (child.elements, child.external_size)
            }
        };
        self.elements += run.count * elements;
        self.external_size += run.count * external_size;
        if !self.runs.last_mut().is_some_and(|last| last.absorb(&run)) {
            self.runs.push(run);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Arc<Self> {
        self.runs.shrink_to_fit();
        self.bodies = self.runs.iter().map(|run| run.count).sum();
        Arc::new(self)
    }

    /// The index of the run that holds this packed byte.
    pub fn run_at(&self, position: usize) -> usize {
        self.runs.partition_point(|run| run.start <= position) - 1
    }
}

impl Drop for Program {
    /// Takes over the runs of each child that dies with it, so that no drop nests.
    fn drop(&mut self) {
        while let Some(run) = self.runs.pop() {
            if let Body::Nested(child) = run.body
                && let Some(mut child) = Arc::into_inner(child)
            {
                self.runs.append(&mut child.runs);
            }
        }
    }
}
