//! Messages that wait for a receive.

use std::collections::VecDeque;

use slab::Slab;

use super::chains::Chains;
use super::{Envelope, Pattern, SCAN_LIMIT, SHAPES, Shape};

pub(crate) struct Unexpected<T> {
    /// A message stays in its place until it leaves. The lists below hold only places.
    entries: Slab<Entry<T>>,
    /// Those that are newer than every hashed message.
    recent: VecDeque<(Envelope, u32)>,
    /// A hashed message is in one chain of each shape that has been searched for.
    indexes: [Index; SHAPES],
    next_number: u64,
    /// The messages before this number have been hashed.
    first_recent: u64,
}

struct Entry<T> {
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
pub(crate) struct Place {
    node: u32,
    listing: Listing,
}

/// What a search would find a message in.
#[derive(Clone, Copy)]
enum Listing {
    Recent(u32),
    Chains,
    ChainsExcept(u8),
}

impl<T> Unexpected<T> {
    pub(crate) fn new() -> Self {
        let (entries, recent, indexes) = Default::default();
        Self { entries, recent, indexes, next_number: 0, first_recent: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline(always)]
    fn has_hashed(&self) -> bool {
        self.entries.len() > self.recent.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, envelope: Envelope, message: T) {
        let node = self.entries.insert(Entry { envelope, message, number: self.next_number });
        self.next_number += 1;
        self.recent.push_back((envelope, node as u32));
    }

    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Envelope, &T)> {
        in_order(&self.entries, self.next_number).map(|(_, entry)| (entry.envelope, &entry.message))
    }

    /// Finds the oldest message that `pattern` accepts.
    pub(crate) fn find(&mut self, pattern: Pattern) -> Option<Place> {
        self.search(pattern, |chains| {
            Some(Place { node: chains.first(pattern)?, listing: Listing::Chains })
        })
    }

    /// The same, for a message that is then to be removed. That takes one look-up for both.
    #[inline(always)]
    pub(crate) fn find_to_remove(&mut self, pattern: Pattern) -> Option<Place> {
        let listing = Listing::ChainsExcept(pattern.shape() as u8);
        self.search(
            pattern,
            #[inline(always)]
            |chains| Some(Place { node: chains.pop(pattern)?, listing }),
        )
    }

    /// `look_up` gets the chains of the pattern's shape.
    #[inline(always)]
    fn search(
        &mut self,
        pattern: Pattern,
        look_up: impl Fn(&mut Chains) -> Option<Place>,
    ) -> Option<Place> {
        loop {
            if self.has_hashed()
                && let Some(place) = look_up(self.chains_of(pattern.shape()))
            {
                return Some(place);
            }
            let place = self.find_recent(SCAN_LIMIT, |envelope, _| pattern.accepts(envelope));
            if place.is_some() || self.recent.len() <= SCAN_LIMIT {
                return place;
            }
            self.hash_recent(pattern.shape());
        }
    }

    #[inline(always)]
    fn find_recent(&self, limit: usize, wanted: impl Fn(Envelope, u32) -> bool) -> Option<Place> {
        (0..limit.min(self.recent.len())).find_map(|position| {
            let (envelope, node) = self.recent[position];
            let place = Place { node, listing: Listing::Recent(position as u32) };
            wanted(envelope, node).then_some(place)
        })
    }

    /// Finds a message by walking the whole queue.
    pub(crate) fn find_where(&self, wanted: impl Fn(&T) -> bool) -> Option<Place> {
        let is_wanted = |_, node| wanted(&self.entries[node as usize].message);
        self.find_recent(usize::MAX, is_wanted).or_else(|| {
            let (node, _) = self.entries.iter().find(|(_, entry)| wanted(&entry.message))?;
            Some(Place { node: node as u32, listing: Listing::Chains })
        })
    }

    #[inline(always)]
    pub(crate) fn get(&self, place: Place) -> (Envelope, &T) {
        let entry = &self.entries[place.node as usize];
        (entry.envelope, &entry.message)
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, Place { node, listing }: Place) -> (Envelope, T) {
        match listing {
            Listing::Recent(0) => _ = self.recent.pop_front(),
            Listing::Recent(position) => _ = self.recent.remove(position as usize),
            Listing::Chains => self.unchain(node, None),
            Listing::ChainsExcept(shape) => self.unchain(node, Some(shape.into())),
        }
        let Entry { envelope, message, .. } = self.entries.remove(node as usize);
        if self.entries.is_empty() {
            // Walking a slab takes as long as its greatest length.
            self.entries.clear();
            self.indexes.iter_mut().for_each(|index| index.in_use = false);
        }
        (envelope, message)
    }

    #[inline(always)]
    fn unchain(&mut self, node: u32, except: Option<Shape>) {
        for (shape, index) in self.indexes.iter_mut().enumerate() {
            if index.in_use && Some(shape) != except {
                let envelope = self.entries[node as usize].envelope;
                index.chains.remove(Pattern::accepting(envelope, shape), node);
            }
        }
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
        self.indexes[shape].in_use = true;
        if self.has_hashed() {
            for (node, entry) in in_order(&self.entries, self.first_recent) {
                let key = Pattern::accepting(entry.envelope, shape);
                self.indexes[shape].chains.push(key, node as u32);
            }
        }
    }

    /// Puts them in the chains of the `wanted` shape, and of the others that are in use.
    #[inline(never)]
    fn hash_recent(&mut self, wanted: Shape) {
        self.chains_of(wanted);
        for (shape, index) in self.indexes.iter_mut().enumerate().filter(|(_, it)| it.in_use) {
            for &(envelope, node) in &self.recent {
                index.chains.push(Pattern::accepting(envelope, shape), node);
            }
        }
        self.recent.clear();
        self.first_recent = self.next_number;
    }
}

/// The entries whose numbers are below `end`, oldest first.
fn in_order<T>(entries: &Slab<Entry<T>>, end: u64) -> impl Iterator<Item = (usize, &Entry<T>)> {
    let mut older: Vec<_> = entries.iter().filter(|(_, entry)| entry.number < end).collect();
    older.sort_unstable_by_key(|(_, entry)| entry.number);
    older.into_iter()
}
