//! Messages that wait for a receive.

use std::collections::VecDeque;

use slab::Slab;

use super::chains::Chains;
use super::{Envelope, Pattern, SCAN_LIMIT, SHAPES};

pub(crate) struct Unexpected<T> {
    /// Newer than every hashed message.
    recent: VecDeque<(Envelope, T)>,
    hashed: Slab<Numbered<T>>,
    /// A hashed message is in one chain of each shape that has been searched for.
    indexes: [Index; SHAPES],
    next_number: u64,
}

struct Numbered<T> {
    envelope: Envelope,
    message: T,
    number: u64,
}

#[derive(Default)]
struct Index {
    in_use: bool,
    chains: Chains,
}

/// Where a message is, until the queue next changes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Recent(usize),
    Hashed(u32),
}

impl<T> Unexpected<T> {
    pub(crate) fn new() -> Self {
        let (recent, hashed, indexes) = Default::default();
        Self { recent, hashed, indexes, next_number: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.recent.len() + self.hashed.len()
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn push(&mut self, envelope: Envelope, message: T) {
        self.recent.push_back((envelope, message));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Envelope, &T)> {
        let hashed = self.hashed.iter().map(|(_, entry)| (entry.envelope, &entry.message));
        hashed.chain(self.recent.iter().map(|(envelope, message)| (*envelope, message)))
    }

    /// Finds the oldest message that `pattern` accepts.
    pub(crate) fn find(&mut self, pattern: Pattern) -> Option<Place> {
        if let Some(place) = self.find_hashed(pattern) {
            return Some(place);
        }
        let mut front = self.recent.iter().take(SCAN_LIMIT);
        if let Some(place) = front.position(|(envelope, _)| pattern.accepts(*envelope)) {
            return Some(Place::Recent(place));
        }
        if self.recent.len() <= SCAN_LIMIT {
            return None;
        }
        self.hash_recent();
        self.find_hashed(pattern)
    }

    /// Finds a message by walking the whole queue.
    pub(crate) fn find_where(&self, wanted: impl Fn(&T) -> bool) -> Option<Place> {
        let recent = self.recent.iter().position(|(_, message)| wanted(message));
        recent.map(Place::Recent).or_else(|| {
            let (node, _) = self.hashed.iter().find(|(_, entry)| wanted(&entry.message))?;
            Some(Place::Hashed(node as u32))
        })
    }

    pub(crate) fn get(&self, place: Place) -> (Envelope, &T) {
        match place {
            Place::Recent(place) => (self.recent[place].0, &self.recent[place].1),
            Place::Hashed(node) => {
                let entry = &self.hashed[node as usize];
                (entry.envelope, &entry.message)
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, place: Place) -> (Envelope, T) {
        let node = match place {
            Place::Recent(place) => return self.recent.remove(place).expect("a place is valid"),
            Place::Hashed(node) => node,
        };
        let Numbered { envelope, message, .. } = self.hashed.remove(node as usize);
        for (shape, index) in self.indexes.iter_mut().enumerate().filter(|(_, it)| it.in_use) {
            index.chains.remove(Pattern::accepting(envelope, shape), node);
            index.in_use = !self.hashed.is_empty();
        }
        if self.hashed.is_empty() {
            // Walking a slab takes as long as its greatest length.
            self.hashed.clear();
        }
        (envelope, message)
    }

    fn find_hashed(&mut self, pattern: Pattern) -> Option<Place> {
        if self.hashed.is_empty() {
            return None;
        }
        let shape = pattern.shape();
        let index = &mut self.indexes[shape];
        if !index.in_use {
            index.in_use = true;
            let mut entries: Vec<_> = self.hashed.iter().collect();
            entries.sort_unstable_by_key(|(_, entry)| entry.number);
            for (node, entry) in entries {
                index.chains.push(Pattern::accepting(entry.envelope, shape), node as u32);
            }
        }
        index.chains.first(pattern).map(Place::Hashed)
    }

    fn hash_recent(&mut self) {
        for (envelope, message) in self.recent.drain(..) {
            let node = self.hashed.insert(Numbered { envelope, message, number: self.next_number });
            self.next_number += 1;
            for (shape, index) in self.indexes.iter_mut().enumerate().filter(|(_, it)| it.in_use) {
                index.chains.push(Pattern::accepting(envelope, shape), node as u32);
            }
        }
    }
}
