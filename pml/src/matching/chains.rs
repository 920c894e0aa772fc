//! First-in, first-out queues of small numbers, one for each pattern.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Pattern;

/// Circular doubly linked lists, so that adding and removing any node take constant time.
#[derive(Default)]
pub(super) struct Chains {
    firsts: FxHashMap<Pattern, u32>,
    /// By node.
    links: Vec<Links>,
}

#[derive(Clone, Copy, Default)]
struct Links {
    previous: u32,
    next: u32,
}

impl Chains {
    #[inline(always)]
    pub(super) fn first(&self, key: Pattern) -> Option<u32> {
        self.firsts.get(&key).copied()
    }

    /// `node` must not be in any chain.
    #[inline(always)]
    pub(super) fn push(&mut self, key: Pattern, node: u32) {
        if self.links.len() <= node as usize {
            self.links.resize(node as usize + 1, Links::default());
        }
        let first = *self.firsts.entry(key).or_insert(node);
        let last = if first == node { node } else { self.links[first as usize].previous };
        self.links[node as usize] = Links { previous: last, next: first };
        self.links[last as usize].next = node;
        self.links[first as usize].previous = node;
    }

    /// Removes the first node of the chain of `key`.
    #[inline(always)]
    pub(super) fn pop(&mut self, key: Pattern) -> Option<u32> {
        let node = self.firsts.remove(&key)?;
        let next = self.unlink(node);
        if next != node {
            self.firsts.insert(key, next);
        }
        Some(node)
    }

    /// Returns the node that followed it, which is itself if it was alone.
    #[inline(always)]
    fn unlink(&mut self, node: u32) -> u32 {
        let Links { previous, next } = self.links[node as usize];
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
        next
    }

    /// `node` must be in the chain of `key`.
    pub(super) fn remove(&mut self, key: Pattern, node: u32) {
        let next = self.unlink(node);
        match self.firsts.entry(key) {
            Entry::Occupied(first) if next == node => _ = first.remove(),
            Entry::Occupied(mut first) if *first.get() == node => _ = first.insert(next),
            _ => {}
        }
    }
}
