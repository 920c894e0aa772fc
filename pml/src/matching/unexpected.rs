//! Messages that wait for a receive.

use std::collections::VecDeque;

use slab::Slab;

use super::chains::Chains;
use super::{Envelope, Pattern, SCAN_LIMIT, SHAPES, Shape};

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
        self.search(pattern, |chains| chains.first(pattern))
    }

    /// Removes the oldest message that `pattern` accepts.
    #[inline(always)]
    pub(crate) fn take(&mut self, pattern: Pattern) -> Option<(Envelope, T)> {
        let place = self.search(
            pattern,
            #[inline(always)]
            |chains| chains.pop(pattern),
        )?;
        Some(self.remove_unless_from(place, Some(pattern.shape())))
    }

    /// `look_up` gets the chains of the pattern's shape.
    #[inline(always)]
    fn search(
        &mut self,
        pattern: Pattern,
        look_up: impl Fn(&mut Chains) -> Option<u32>,
    ) -> Option<Place> {
        loop {
            if !self.hashed.is_empty()
                && let Some(node) = look_up(self.chains_of(pattern.shape()))
            {
                return Some(Place::Hashed(node));
            }
            let mut front = self.recent.iter().take(SCAN_LIMIT);
            let place = front.position(|(envelope, _)| pattern.accepts(*envelope));
            if place.is_some() || self.recent.len() <= SCAN_LIMIT {
                return place.map(Place::Recent);
            }
            self.hash_recent();
        }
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

    pub(crate) fn remove(&mut self, place: Place) -> (Envelope, T) {
        self.remove_unless_from(place, None)
    }

    /// The message has left the chains of the `unchained` shape already.
    #[inline(always)]
    fn remove_unless_from(&mut self, place: Place, unchained: Option<Shape>) -> (Envelope, T) {
        let node = match place {
            Place::Recent(0) => return self.recent.pop_front().expect("a place is valid"),
            Place::Recent(place) => return self.recent.remove(place).expect("a place is valid"),
            Place::Hashed(node) => node,
        };
        let Numbered { envelope, message, .. } = self.hashed.remove(node as usize);
        for (shape, index) in self.indexes.iter_mut().enumerate() {
            if index.in_use && Some(shape) != unchained {
                index.chains.remove(Pattern::accepting(envelope, shape), node);
            }
        }
        if self.hashed.is_empty() {
            // Walking a slab takes as long as its greatest length.
            self.hashed.clear();
            self.indexes.iter_mut().for_each(|index| index.in_use = false);
        }
        (envelope, message)
    }

    #[inline(always)]
    fn chains_of(&mut self, shape: Shape) -> &mut Chains {
        if !self.indexes[shape].in_use {
            self.build_index(shape);
        }
        &mut self.indexes[shape].chains
    }

    #[cold]
    fn build_index(&mut self, shape: Shape) {
        let index = &mut self.indexes[shape];
        index.in_use = true;
        let mut entries: Vec<_> = self.hashed.iter().collect();
        entries.sort_unstable_by_key(|(_, entry)| entry.number);
        for (node, entry) in entries {
            index.chains.push(Pattern::accepting(entry.envelope, shape), node as u32);
        }
    }

    #[inline(never)]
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
