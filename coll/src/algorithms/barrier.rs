//! Barriers.

use super::two_level;
use crate::plan::{Plan, powers_of_two_below};
use crate::tree::Tree;
use crate::tuning::{BARRIER, Barrier};

#[inline]
pub fn barrier(plan: &mut Plan) {
    if let Some(hosts) = BARRIER.two_levels(plan) {
        return two_level::barrier(plan, hosts);
    }
    match BARRIER.choose(plan, 0) {
        Barrier::Dissemination => dissemination(plan),
        Barrier::Tree(shape) => {
            let tree = Tree::new(plan, shape, 0);
            arrive(plan, &tree);
            release(plan, &tree);
        }
    }
}

#[inline]
fn dissemination(plan: &mut Plan) {
    for hop in powers_of_two_below(plan.size) {
        plan.signal(plan.ahead(hop));
        plan.expect(plan.behind(hop));
        plan.end_round();
    }
}

/// The root gets past this once every rank has reached it.
pub fn arrive(plan: &mut Plan, tree: &Tree) {
    tree.children.iter().for_each(|child| plan.expect(child.rank));
    plan.end_round();
    if let Some(parent) = tree.parent {
        plan.signal(parent);
    }
}

/// No rank gets past this before the root has reached it.
pub fn release(plan: &mut Plan, tree: &Tree) {
    if let Some(parent) = tree.parent {
        plan.expect(parent);
        plan.end_round();
    }
    tree.children.iter().rev().for_each(|child| plan.signal(child.rank));
}
