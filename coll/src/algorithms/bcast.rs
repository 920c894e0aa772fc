//! Broadcasts. Data is cut by packed bytes, because ranks may describe it with different types.

use std::ops::Range;

use datatype::Cursor;

use super::{allgather, two_level};
use crate::Buffer;
use crate::buffer::{piece_start, segments};
use crate::plan::Plan;
use crate::tree::{Shape, Tree};
use crate::tuning::{BCAST, Bcast, SEGMENT_BYTES};

pub fn bcast(plan: &mut Plan, data: Buffer, root: u32) {
    if let Some(hosts) = BCAST.two_levels(plan) {
        return two_level::bcast(plan, hosts, data, root);
    }
    match BCAST.choose(plan, data.packed_len()) {
        Bcast::Tree(shape) => down(plan, &Tree::new(plan, shape, root), data),
        Bcast::ScatterAllgather => scatter_allgather(plan, data, root),
    }
}

/// Passes the whole of `data` along each edge.
pub fn down(plan: &mut Plan, tree: &Tree, data: Buffer) {
    spread(plan, tree, |_| data.into());
}

/// Passes to each subtree what `part` says that it needs.
pub fn spread(plan: &mut Plan, tree: &Tree, part: impl Fn(&Range<u32>) -> Cursor) {
    if let Some(parent) = tree.parent {
        plan.receive(parent, part(&tree.subtree));
        plan.end_round();
    }
    for child in tree.children.iter().rev() {
        plan.send(child.rank, part(&child.subtree));
    }
}

/// Gives each rank one piece, then lets them trade. No rank sends more than twice the data.
fn scatter_allgather(plan: &mut Plan, data: Buffer, root: u32) {
    let (tree, size) = (Tree::new(plan, Shape::Binomial, root), plan.size);
    for slab in segments(data.packed_len(), SEGMENT_BYTES * size as usize) {
        let start = |rank| slab.start + piece_start(slab.len(), size, rank);
        let pieces = |ranks: Range<u32>| data.packed_range(start(ranks.start)..start(ranks.end));
        spread(plan, &tree, |ranks| pieces(ranks.clone()));
        plan.end_round();
        // The root's buffer may be read-only, and it lacks nothing.
        allgather::bruck(plan, Some(root), pieces);
    }
}
