//! Receives that wait for a message.

use std::collections::VecDeque;

use super::chains::Chains;
use super::{Envelope, Pattern, SCAN_LIMIT, SHAPES};
use crate::RequestId;

#[derive(Default)]
pub(crate) struct Posted {
    /// Newer than every hashed receive.
    recent: VecDeque<(Pattern, RequestId)>,
    hashed: Chains,
    /// How many hashed receives there are of each shape, to skip the shapes that are not in use.
    shapes: [u32; SHAPES],
    /// By request, the order of posting, which decides among the chains that accept a message.
    numbers: Vec<u64>,
    next_number: u64,
}

impl Posted {
    pub(crate) fn len(&self) -> usize {
        self.recent.len() + self.shapes.iter().sum::<u32>() as usize
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, pattern: Pattern, request: RequestId) {
        self.recent.push_back((pattern, request));
    }

    /// The oldest receive of all, if it accepts `envelope` and that takes no search.
    #[inline(always)]
    pub(crate) fn first_if_accepts(&self, envelope: Envelope) -> Option<RequestId> {
        let &(pattern, request) = self.recent.front()?;
        (self.shapes == [0; SHAPES] && pattern.accepts(envelope)).then_some(request)
    }

    /// Removes the receive that [`Posted::first_if_accepts`] gave.
    #[inline(always)]
    pub(crate) fn remove_first(&mut self) {
        self.recent.pop_front();
    }

    /// Removes the oldest receive that accepts `envelope`.
    pub(crate) fn take(&mut self, envelope: Envelope) -> Option<RequestId> {
        if self.shapes != [0; SHAPES]
            && let Some(request) = self.take_hashed(envelope)
        {
            return Some(request);
        }
        if let Some(request) = self.take_recent(|pattern, _| pattern.accepts(envelope)) {
            return Some(request);
        }
        if self.recent.len() <= SCAN_LIMIT {
            return None;
        }
        self.hash_recent();
        self.take_hashed(envelope)
    }

    /// Removes a receive that is in the queue.
    pub(crate) fn remove(&mut self, pattern: Pattern, request: RequestId) {
        if self.take_recent(|_, candidate| candidate == request).is_none() {
            self.hash_recent();
            self.unhash(pattern, request.bits());
        }
    }

    fn take_recent(&mut self, wanted: impl Fn(Pattern, RequestId) -> bool) -> Option<RequestId> {
        let mut front = self.recent.iter().take(SCAN_LIMIT);
        let place = front.position(|&(pattern, request)| wanted(pattern, request))?;
        self.recent.remove(place).map(|(_, request)| request)
    }

    fn take_hashed(&mut self, envelope: Envelope) -> Option<RequestId> {
        let (pattern, node) = (0..SHAPES)
            .filter(|&shape| self.shapes[shape] > 0)
            .map(|shape| Pattern::accepting(envelope, shape))
            .filter_map(|pattern| Some((pattern, self.hashed.first(pattern)?)))
            .min_by_key(|&(_, node)| self.numbers[node as usize])?;
        self.unhash(pattern, node);
        Some(RequestId::from_bits(node))
    }

    fn unhash(&mut self, pattern: Pattern, node: u32) {
        self.hashed.remove(pattern, node);
        self.shapes[pattern.shape()] -= 1;
    }

    fn hash_recent(&mut self) {
        for (pattern, request) in self.recent.drain(..) {
            let node = request.bits() as usize;
            if self.numbers.len() <= node {
                self.numbers.resize(node + 1, 0);
            }
            self.numbers[node] = self.next_number;
            self.next_number += 1;
            self.hashed.push(pattern, request.bits());
            self.shapes[pattern.shape()] += 1;
        }
    }
}
