//! The spans that one rank has in one window, in a form that is short when they are regular.

use std::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::view::Spans;

/// `count` pieces of `len` bytes, `stride` apart. Offsets count from the start of the window.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Run {
    offset: u32,
    len: u32,
    count: u32,
    stride: u32,
}

/// What an aggregator must know of a rank's pieces before it receives them.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Summary {
    pub runs: u32,
    pub bytes: u32,
    /// Where the first piece starts.
    pub start: u32,
    /// Where the last piece ends.
    pub end: u32,
}

impl Run {
    /// Grows to cover a later piece, if that keeps to the pattern.
    fn absorb(&mut self, offset: u32, len: u32) -> bool {
        let distance = offset - self.offset;
        let stride = if self.count == 1 { distance } else { self.stride };
        let continues = len == self.len && distance == self.count * stride;
        if continues {
            (self.count, self.stride) = (self.count + 1, stride);
        }
        continues
    }

    pub fn pieces(self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.count).map(move |index| (self.offset + index * self.stride) as usize);
        starts.map(move |start| start..start + self.len as usize)
    }
}

/// Takes what ascending `spans` have in a window of at most 1 GiB. None may start before it.
pub(super) fn take(spans: &mut Spans, window: Range<u64>) -> (Summary, Vec<Run>) {
    let (mut summary, mut runs) = (Summary::default(), Vec::<Run>::new());
    while let Some(room) = spans.peek().map(|next| window.end.saturating_sub(next.start))
        && let Some((offset, len)) = spans.take(room as usize)
    {
        let (offset, len) = ((offset - window.start) as u32, len as u32);
        if !runs.last_mut().is_some_and(|run| run.absorb(offset, len)) {
            runs.push(Run { offset, len, count: 1, stride: 0 });
        }
        (summary.bytes, summary.end) = (summary.bytes + len, offset + len);
    }
    (summary.runs, summary.start) = (runs.len() as u32, runs.first().map_or(0, |run| run.offset));
    (summary, runs)
}
