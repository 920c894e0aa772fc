//! The basic elements of a buffer, for whoever converts them one type at a time.

use std::ptr;

use crate::program::Run;
use crate::walk::Walk;
use crate::{Datatype, Predefined};

/// The signature of some items, as runs of a basic type and a number of elements.
pub struct Elements {
    /// There is none if there is no data.
    walk: Option<Walk>,
    bytes_left: usize,
}

// SAFETY: the walk's addresses are never followed, and it keeps its immutable programs alive.
unsafe impl Send for Elements {}

impl Datatype {
    /// The elements of `count` items, whose total size must not overflow.
    pub fn elements(&self, count: usize) -> Elements {
        let bytes_left = count * self.size();
        let items = || Run::repeat(&self.0.signature, count, self.size() as isize);
        Elements { walk: (bytes_left > 0).then(|| Walk::new(ptr::null_mut(), items())), bytes_left }
    }
}

impl Iterator for Elements {
    type Item = (Predefined, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let walk = self.walk.as_mut().filter(|_| self.bytes_left > 0)?;
        let (_, len) = walk.next_span(self.bytes_left);
        self.bytes_left -= len;
        Some((walk.element(), len / walk.element().size()))
    }
}
