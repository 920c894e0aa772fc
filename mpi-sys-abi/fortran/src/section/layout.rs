//! Where the elements of an array section are.

use std::ffi::c_int;

use crate::Address;

/// The start of an array descriptor of gfortran 8 and later. One [`Bounds`] a dimension follows.
#[repr(C)]
struct Descriptor {
    start: Address,
    offset: isize,
    element_size: usize,
    version: c_int,
    rank: u8,
    type_and_attributes: [u8; 3],
    /// The unit of strides: more than an element, for a component of an array of structures.
    span: isize,
}

#[repr(C)]
struct Bounds {
    stride: isize,
    lower: isize,
    upper: isize,
}

/// A dimension: how many, and how many bytes apart.
#[derive(Clone, Copy)]
pub struct Axis {
    pub len: usize,
    pub step: isize,
}

/// Runs of contiguous bytes, repeated along axes. The first axis varies fastest.
pub struct Layout {
    pub run: usize,
    pub axes: Vec<Axis>,
}

impl Layout {
    /// The layout that a descriptor gives, unless its elements are contiguous.
    #[inline]
    pub unsafe fn with_gaps(descriptor: Address) -> Option<Self> {
        let descriptor = descriptor.cast::<Descriptor>();
        // SAFETY: the crate's contract. A scalar's span may be unset, and is not read.
        let (size, rank) = unsafe { ((*descriptor).element_size, (*descriptor).rank) };
        let mut layout = Self { run: size, axes: Vec::new() };
        for dimension in 0..usize::from(rank) {
            // SAFETY: the crate's contract.
            let (span, bounds) = unsafe {
                ((*descriptor).span, &*descriptor.add(1).cast::<Bounds>().add(dimension))
            };
            // An empty array has no gaps. Nor has one of assumed size, whose last bound is -1.
            let len @ 1.. = usize::try_from(bounds.upper - bounds.lower + 1).ok()? else {
                return None;
            };
            let step = bounds.stride * span.max(size.cast_signed());
            if layout.axes.is_empty() && step == layout.run.cast_signed() {
                layout.run *= len;
            } else if len > 1 {
                layout.axes.push(Axis { len, step });
            }
        }
        (size > 0 && !layout.axes.is_empty()).then_some(layout)
    }

    /// The number of runs.
    pub fn runs(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    /// How far a run is from the first.
    pub fn offset(&self, mut run: usize) -> isize {
        let mut offset = 0;
        for Axis { len, step } in &self.axes {
            offset += (run % len).cast_signed() * step;
            run /= len;
        }
        offset
    }
}
