//! Where the elements of an array section are.

use std::ffi::c_int;

use crate::Address;

/// The start of an array descriptor of gfortran 8 and later. One [`Bounds`] a dimension follows.
#[repr(C)]
struct GnuDescriptor {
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

/// The start of the Fortran standard's `CFI_cdesc_t` in gfortran and LLVM Flang. One [`Dimension`]
/// a dimension follows.
#[repr(C)]
struct StandardDescriptor {
    start: Address,
    element_size: usize,
    version: c_int,
    rank: u8,
    /// Never all zero. In gfortran's own descriptor they would be an element's terabytes.
    type_and_attributes: [u8; 3],
}

#[repr(C)]
struct Dimension {
    lower: isize,
    len: isize,
    step: isize,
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
    /// The layout that either kind of descriptor gives, unless its elements are contiguous.
    #[inline]
    pub unsafe fn with_gaps(descriptor: Address) -> Option<Self> {
        let standard = descriptor.cast::<StandardDescriptor>();
        let gnu = descriptor.cast::<GnuDescriptor>();
        // SAFETY: the crate's contract, and the standard descriptor is the shorter one.
        unsafe {
            if (*standard).type_and_attributes != [0; 3] {
                return Self::new((*standard).element_size, (*standard).rank, |index| {
                    let dimension = &*standard.add(1).cast::<Dimension>().add(index);
                    (dimension.len, dimension.step)
                });
            }
            // A scalar's span may be unset, and is not read.
            let size = (*gnu).element_size;
            Self::new(size, (*gnu).rank, |index| {
                let bounds = &*gnu.add(1).cast::<Bounds>().add(index);
                let unit = (*gnu).span.max(size.cast_signed());
                (bounds.upper - bounds.lower + 1, bounds.stride * unit)
            })
        }
    }

    /// `dimension` gives the length of each, and its step in bytes.
    #[inline]
    fn new(size: usize, rank: u8, dimension: impl Fn(usize) -> (isize, isize)) -> Option<Self> {
        let mut layout = Self { run: size, axes: Vec::new() };
        for (len, step) in (0..usize::from(rank)).map(dimension) {
            // An empty array has no gaps. Nor has one of assumed size, whose last length is -1.
            let len @ 1.. = usize::try_from(len).ok()? else { return None };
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
