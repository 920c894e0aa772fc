//! A finished type and what can be asked of it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;
use crate::program::Program;
use crate::{Builtin, Kernel, Predefined};

/// An immutable type map. Clones share it.
#[derive(Clone)]
pub struct Datatype(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    size: usize,
    lb: isize,
    extent: isize,
    true_lb: isize,
    /// The largest count whose data is a single span.
    contiguous_up_to: usize,
    /// The named type that any number of items is an array of, with no gaps or padding.
    pub dense: Option<Predefined>,
    pub outline: Outline,
    /// Where the bytes lie in memory.
    pub layout: Arc<Program>,
    /// The basic elements, at their offsets in packed data.
    pub signature: Arc<Program>,
}

/// All that a type passes on to those built from it, apart from its programs.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// `None` when there is neither data nor a marker.
    pub bounds: Option<Bounds>,
    /// `None` when there is no data.
    pub true_bounds: Option<Bounds>,
    /// The strictest alignment of any element is two to this power.
    pub alignment_log: u8,
    /// The one named type that all data has.
    pub basic: Option<Predefined>,
}

static PREDEFINED: LazyLock<[Datatype; Predefined::ALL.len()]> = LazyLock::new(|| {
    Predefined::ALL.map(|named| Datatype::named(named).expect("named types are small"))
});

impl Datatype {
    pub(crate) fn new(outline: Outline, layout: Arc<Program>, signature: Arc<Program>) -> Self {
        let size = layout.size;
        let bounds = outline.bounds.unwrap_or_default();
        let (lb, extent) = (bounds.lower.at, bounds.extent());
        let true_lb = outline.true_bounds.unwrap_or_default().lower.at;
        let contiguous_up_to = match &*layout.runs {
            [] => usize::MAX,
            [only] if only.is_one_block() && extent == size as isize => usize::MAX,
            [only] if only.is_one_block() => 1,
            _ => 0,
        };
        let is_unpadded = |basic: &Predefined| {
            Kernel::find(Builtin::Replace, *basic).is_some_and(|it| it.stride() == basic.size())
        };
        let dense = outline.basic.filter(|it| contiguous_up_to == usize::MAX && is_unpadded(it));
        Self(Arc::new(Compiled {
            size,
            lb,
            extent,
            true_lb,
            contiguous_up_to,
            dense,
            outline,
            layout,
            signature,
        }))
    }

    /// The type map of a named type.
    #[inline]
    pub fn predefined(named: Predefined) -> &'static Self {
        &PREDEFINED[named as usize]
    }

    /// The bytes of data in one item.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The lower bound.
    #[inline]
    pub fn lb(&self) -> isize {
        self.0.lb
    }

    /// The upper bound.
    #[inline]
    pub fn ub(&self) -> isize {
        self.lb() + self.extent()
    }

    /// The distance from one item to the next, which may be zero or negative.
    #[inline]
    pub fn extent(&self) -> isize {
        self.0.extent
    }

    /// The offset of the lowest byte of data.
    #[inline]
    pub fn true_lb(&self) -> isize {
        self.0.true_lb
    }

    /// The distance from the lowest byte of data to just past the highest.
    #[inline]
    pub fn true_extent(&self) -> isize {
        self.0.outline.true_bounds.map_or(0, Bounds::extent)
    }

    /// Whether `count` items are one span in packing order, which then starts at `true_lb`.
    #[inline]
    pub fn is_contiguous(&self, count: usize) -> bool {
        count <= self.0.contiguous_up_to
    }

    /// The one named type that all the data has. A pair such as `MPI_2INT` counts as one type.
    /// `None` for a mixture, or if there is no data.
    #[inline]
    pub fn basic(&self) -> Option<Predefined> {
        self.0.outline.basic
    }
}

impl fmt::Debug for Datatype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Datatype")
            .field("size", &self.size())
            .field("lb", &self.lb())
            .field("extent", &self.extent())
            .field("basic", &self.basic())
            .finish_non_exhaustive()
    }
}
