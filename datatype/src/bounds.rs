//! Where a type begins and ends.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::narrow;

/// A lower or upper bound.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Bound {
    pub at: isize,
    /// Set by a marker or by resizing. It then overrides all unmarked bounds in every type that is
    /// built from this one.
    pub marked: bool,
}

/// The two ends of a type map that is not empty. Their difference fits an `isize`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub lower: Bound,
    pub upper: Bound,
}

impl Bounds {
    pub fn new(lower: i128, upper: i128) -> Result<Self> {
        Self::default().moved(lower, upper)
    }

    pub fn marked(mut self, lower: bool, upper: bool) -> Self {
        (self.lower.marked, self.upper.marked) = (lower, upper);
        self
    }

    pub fn extent(self) -> isize {
        self.upper.at - self.lower.at
    }

    /// Moves each end by its own distance.
    pub fn moved(mut self, lower: i128, upper: i128) -> Result<Self> {
        self.lower.at = narrow(self.lower.at as i128 + lower)?;
        self.upper.at = narrow(self.upper.at as i128 + upper)?;
        narrow(self.upper.at as i128 - self.lower.at as i128)?;
        Ok(self)
    }

    /// The bounds of both type maps together.
    pub fn join(self, other: Option<Self>) -> Result<Self> {
        let Some(other) = other else { return Ok(self) };
        let outer = |a: Bound, b: Bound, pick: fn(isize, isize) -> isize| match (a.marked, b.marked)
        {
            (true, false) => a,
            (false, true) => b,
            _ => Bound { at: pick(a.at, b.at), ..a },
        };
        let lower = outer(self.lower, other.lower, isize::min);
        let upper = outer(self.upper, other.upper, isize::max);
        Self { lower, upper }.moved(0, 0)
    }

    /// The bounds of markers with no data between them: as in MPICH, an unmarked end is zero.
    pub fn of_markers_alone(self) -> Result<Self> {
        let to_zero = |bound: Bound| if bound.marked { 0 } else { -(bound.at as i128) };
        self.moved(to_zero(self.lower), to_zero(self.upper))
    }

    /// Rounds the extent up as a C compiler pads a structure, unless the upper bound is marked.
    pub fn padded(self, alignment: usize) -> Result<Self> {
        if self.upper.marked {
            return Ok(self);
        }
        self.moved(0, (-(self.extent() as i128)).rem_euclid(alignment as i128))
    }
}
