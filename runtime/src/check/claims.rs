//! The memory that pending receives may write to.

use std::collections::BTreeMap;
use std::sync::Mutex;

use datatype::Cursor;

use crate::lock;

/// How many spans of a scattered buffer are looked at.
const SPANS: usize = 1024;

/// Spans that do not overlap, by their start: each one's end, and what it belongs to.
pub struct Claims<T>(Mutex<BTreeMap<usize, (usize, T)>>);

/// One receive's spans, which are given up with it.
pub struct Claim<T: 'static> {
    all: &'static Claims<T>,
    starts: Vec<usize>,
}

impl<T: Copy> Claims<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Whether no receive is pending.
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// Claims `room` for `owner`, or gives the owner of a part of it.
    pub fn claim(&'static self, mut room: Cursor, owner: T) -> Result<Claim<T>, T> {
        let mut claim = Claim { all: self, starts: Vec::new() };
        // It is dropped before the claim, which takes the lock again.
        let mut spans = lock(&self.0);
        for (start, len) in std::iter::from_fn(|| room.next_span(usize::MAX)).take(SPANS) {
            let (start, end) = (start.addr(), start.addr().saturating_add(len));
            match spans.range(..end).next_back() {
                Some((_, &(its_end, other))) if its_end > start => return Err(other),
                _ => _ = spans.insert(start, (end, owner)),
            }
            claim.starts.push(start);
        }
        Ok(claim)
    }
}

impl<T> Drop for Claim<T> {
    fn drop(&mut self) {
        let mut spans = lock(&self.all.0);
        self.starts.iter().for_each(|start| _ = spans.remove(start));
    }
}
