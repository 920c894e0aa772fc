//! Spanning trees in which every subtree is a range of ranks.
//!
//! So a reduction up the tree keeps rank order for any root, and a gather moves one piece of buffer
//! an edge.

use std::ops::Range;

use smallvec::SmallVec;

use crate::plan::{Plan, powers_of_two_below};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    /// Aligned blocks of 2, 4, 8.. ranks merge in pairs. The root leads each block it is in, and
    /// the first rank the rest.
    Binomial,
    /// Every rank is a child of the root.
    Flat,
}

pub(crate) struct Child {
    pub rank: u32,
    pub subtree: Range<u32>,
}

/// One rank's place in a tree.
pub(crate) struct Tree {
    pub parent: Option<u32>,
    /// Smallest first. Each subtree adjoins this rank and the subtrees before it.
    pub children: SmallVec<[Child; 8]>,
    pub subtree: Range<u32>,
}

/// The children of the root of a flat tree, in their order.
#[inline(always)]
pub(crate) fn flat_children(root: u32, size: u32) -> impl DoubleEndedIterator<Item = u32> {
    (root + 1..size).chain((0..root).rev())
}

impl Tree {
    #[inline(always)]
    pub fn new(plan: &Plan, shape: Shape, root: u32) -> Tree {
        Tree::of(plan.me, plan.size, shape, root)
    }

    #[inline(always)]
    pub fn of(me: u32, size: u32, shape: Shape, root: u32) -> Tree {
        let mut tree = Tree { parent: None, children: SmallVec::new(), subtree: me..me + 1 };
        match shape {
            Shape::Binomial => tree.merge_blocks(me, size, root),
            Shape::Flat if me == root => {
                flat_children(root, size).for_each(|rank| tree.adopt(rank, rank..rank + 1));
            }
            Shape::Flat => tree.parent = Some(root),
        }
        tree
    }

    /// The tree, rooted at rank 0, that suits the ranks of one host or of one side.
    pub fn local(plan: &Plan) -> Tree {
        Tree::new(plan, if plan.is_crowded() { Shape::Flat } else { Shape::Binomial }, 0)
    }

    #[inline]
    fn merge_blocks(&mut self, me: u32, size: u32, root: u32) {
        for width in powers_of_two_below(size) {
            let start = (me & !(width - 1)) ^ width;
            let other = start..size.min(start + width);
            if other.contains(&root) {
                self.parent = Some(root);
                return;
            } else if start < me && me != root {
                self.parent = Some(start);
                return;
            } else if start < size {
                self.adopt(start, other);
            }
        }
    }

    #[inline]
    fn adopt(&mut self, rank: u32, subtree: Range<u32>) {
        self.subtree = self.subtree.start.min(subtree.start)..self.subtree.end.max(subtree.end);
        self.children.push(Child { rank, subtree });
    }

    /// The positions of `ranks` within this rank's subtree.
    pub fn relative(&self, ranks: &Range<u32>) -> Range<u32> {
        ranks.start - self.subtree.start..ranks.end - self.subtree.start
    }
}
