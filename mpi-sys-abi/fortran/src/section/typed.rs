//! The derived datatype of an array section.

use std::ffi::c_int;

use super::layout::{Axis, Layout};
use crate::generated::{DATATYPE_NULL, Handle, SUCCESS};

unsafe extern "C-unwind" {
    safe fn PMPI_Type_get_extent(ty: Handle, lb: &mut isize, extent: &mut isize) -> c_int;
    safe fn PMPI_Type_get_true_extent(ty: Handle, lb: &mut isize, extent: &mut isize) -> c_int;
    safe fn PMPI_Type_create_hvector_c(
        count: i64,
        blocklength: i64,
        stride: i64,
        old: Handle,
        new: &mut Handle,
    ) -> c_int;
    fn PMPI_Type_create_struct(
        count: c_int,
        blocklengths: *const c_int,
        displacements: *const isize,
        types: *const Derived,
        new: &mut Handle,
    ) -> c_int;
    safe fn PMPI_Type_commit(ty: &mut Handle) -> c_int;
    safe fn PMPI_Type_free(ty: &mut Handle) -> c_int;
}

/// A datatype of our own. An operation that uses it keeps it alive after it is dropped.
#[repr(transparent)]
pub struct Derived(pub Handle);

impl Derived {
    /// The first `count` items of a section. There is none if an item would straddle a gap.
    pub fn new(layout: &Layout, count: i64, item: Handle) -> Option<Self> {
        let extent = self_contained_extent(item).filter(|&e| layout.run.is_multiple_of(e))?;
        let first = Axis { len: layout.run / extent, step: extent.cast_signed() };
        let mut count = usize::try_from(count).ok()?;
        if count > first.len * layout.runs() {
            return None;
        }

        // What one step along each axis covers, as a datatype and as a number of items.
        let mut wholes = Vec::new();
        let mut levels = Vec::new();
        let (mut unit, mut items) = (item, 1);
        for &axis in [first].iter().chain(&layout.axes) {
            levels.push((axis.step, unit, items));
            wholes.push(Self::repeat(unit, axis.len, axis.step)?);
            (unit, items) = (wholes.last()?.0, items * axis.len);
        }

        // The count may end part of the way along each axis.
        let (mut parts, mut offsets, mut offset) = (Vec::new(), Vec::new(), 0);
        for (step, unit, items) in levels.into_iter().rev() {
            let steps = count / items;
            if steps > 0 {
                parts.push(Self::repeat(unit, steps, step)?);
                offsets.push(offset);
                offset += steps.cast_signed() * step;
                count %= items;
            }
        }
        let mut joined = Self::made(|new| {
            let (len, ones) = (parts.len() as c_int, vec![1; parts.len()]);
            // SAFETY: the three arrays have that length.
            unsafe {
                PMPI_Type_create_struct(len, ones.as_ptr(), offsets.as_ptr(), parts.as_ptr(), new)
            }
        })?;
        (PMPI_Type_commit(&mut joined.0) == SUCCESS).then_some(joined)
    }

    fn repeat(unit: Handle, count: usize, step: isize) -> Option<Self> {
        Self::made(|new| PMPI_Type_create_hvector_c(count as i64, 1, step as i64, unit, new))
    }

    fn made(constructor: impl FnOnce(&mut Handle) -> c_int) -> Option<Self> {
        let mut new = DATATYPE_NULL;
        (constructor(&mut new) == SUCCESS).then(|| Self(new))
    }
}

impl Drop for Derived {
    fn drop(&mut self) {
        PMPI_Type_free(&mut self.0);
    }
}

/// The extent of a datatype whose data lies between one item's start and the next's.
fn self_contained_extent(ty: Handle) -> Option<usize> {
    let (mut lb, mut extent, mut first, mut reach) = (0, 0, 0, 0);
    let known = PMPI_Type_get_extent(ty, &mut lb, &mut extent) == SUCCESS
        && PMPI_Type_get_true_extent(ty, &mut first, &mut reach) == SUCCESS;
    (known && extent > 0 && first >= 0 && first + reach <= extent).then_some(extent.cast_unsigned())
}
