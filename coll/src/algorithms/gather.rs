//! Gathers and scatters. At the root, `own` is `None` when its block is in place.

use std::ops::Range;

use datatype::Cursor;

use super::bcast;
use crate::plan::Plan;
use crate::tree::{Shape, Tree};
use crate::tuning::{GATHER, SCATTER};
use crate::{Blocks, Buffer};

/// One rank's buffers in a gather or scatter of equal blocks.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Root { own: Option<Buffer<'a>>, first: Buffer<'a> },
    Member { own: Buffer<'a>, root: u32 },
}

impl<'a> Role<'a> {
    #[inline(always)]
    pub fn block_len(self) -> usize {
        let (Role::Root { first: block, .. } | Role::Member { own: block, .. }) = self;
        block.packed_len()
    }

    /// This rank's place in the tree, its own block, and the first block of a buffer for its whole
    /// subtree.
    #[inline(always)]
    fn stage(self, plan: &mut Plan, shape: Shape) -> (Tree, Option<Buffer<'a>>, Buffer<'a>) {
        match self {
            Role::Root { own, first } => (Tree::new(plan, shape, plan.me), own, first),
            Role::Member { own, root } => match Tree::new(plan, shape, root) {
                leaf if leaf.children.is_empty() => (leaf, None, own),
                tree => {
                    let first = plan.temporary_blocks(tree.subtree.len() as u32, own.packed_len());
                    (tree, Some(own), first)
                }
            },
        }
    }
}

pub fn gather(plan: &mut Plan, role: Role) {
    let (tree, own, first) = role.stage(plan, GATHER.choose(plan, role.block_len()));
    if let Some(own) = own {
        plan.copy(own, first.block(plan.me - tree.subtree.start));
    }
    collect(plan, &tree, |ranks| first.blocks(tree.relative(ranks)).into());
}

pub fn scatter(plan: &mut Plan, role: Role) {
    let (tree, own, first) = role.stage(plan, SCATTER.choose(plan, role.block_len()));
    bcast::spread(plan, &tree, |ranks| first.blocks(tree.relative(ranks)).into());
    if let Some(own) = own {
        plan.copy(first.block(plan.me - tree.subtree.start), own);
    }
}

/// Passes each subtree's `part` up the tree.
pub fn collect(plan: &mut Plan, tree: &Tree, part: impl Fn(&Range<u32>) -> Cursor) {
    for child in &tree.children {
        plan.receive(child.rank, part(&child.subtree));
    }
    plan.end_round();
    if let Some(parent) = tree.parent {
        plan.send(parent, part(&tree.subtree));
    }
}

/// The root's half of a gather in which every peer sends to it directly, as they must when only it
/// knows the sizes.
pub fn receive_from_each(plan: &mut Plan, own: Option<Buffer>, blocks: Blocks) {
    others(plan).for_each(|peer| plan.receive(peer, blocks(peer)));
    if let Some(own) = own {
        plan.copy(own, blocks(plan.me));
    }
}

/// The root's half of a scatter in which it sends to every peer directly.
pub fn send_to_each(plan: &mut Plan, own: Option<Buffer>, blocks: Blocks) {
    others(plan).for_each(|peer| plan.send(peer, blocks(peer)));
    if let Some(own) = own {
        plan.copy(blocks(plan.me), own);
    }
}

fn others(plan: &Plan) -> impl Iterator<Item = u32> + use<> {
    let me = (!plan.is_inter()).then_some(plan.me);
    (0..plan.peers()).filter(move |&peer| Some(peer) != me)
}
