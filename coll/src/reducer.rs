//! How a schedule applies an operation: straight from the transport when it can, else through a
//! temporary.

use datatype::{Datatype, Kernel, Operation};

use crate::Buffer;
use crate::plan::Plan;
use crate::schedule::Action;
use crate::tuning::SEGMENT_BYTES;

/// Which operand a peer's data is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    /// The side that keeps the operands in rank order.
    pub fn of(peer: u32, me: u32) -> Side {
        if peer < me { Side::Left } else { Side::Right }
    }
}

/// An operation on one datatype.
pub(crate) struct Reducer<'a> {
    operation: &'a Operation,
    datatype: &'a Datatype,
    kernel: Option<Kernel>,
    /// Where a peer's data waits to be reduced when there is no kernel.
    landing: Buffer<'a>,
}

impl<'a> Reducer<'a> {
    #[inline]
    pub fn new(operation: &'a Operation, datatype: &'a Datatype) -> Self {
        let landing = Buffer { base: std::ptr::null_mut(), count: 0, datatype };
        Reducer { operation, datatype, kernel: operation.dense_kernel(datatype), landing }
    }

    pub fn is_commutative(&self) -> bool {
        self.operation.is_commutative()
    }

    /// How many elements stay in cache between being received and being sent on.
    pub fn segment_count(&self) -> usize {
        (SEGMENT_BYTES / self.datatype.size().max(1)).max(1)
    }

    /// Sets `out` to `own` combined with what `from` sends, and ends the round.
    ///
    /// `out` is either `own` or apart from it, and no transfer under way may be reading it.
    #[inline]
    pub fn fold(&mut self, plan: &mut Plan, from: u32, side: Side, own: Buffer, out: Buffer) {
        match self.kernel {
            _ if own.packed_len() == 0 => plan.end_round(),
            Some(kernel) => {
                let start = self.datatype.true_lb();
                plan.push(Action::Fold {
                    pattern: plan.pattern(from, 0),
                    kernel,
                    own: own.base.wrapping_offset(start),
                    out: out.base.wrapping_offset(start),
                    len: own.packed_len(),
                    incoming_is_left: side == Side::Left,
                });
                plan.end_round();
            }
            None => self.receive_then_reduce(plan, from, side, own, out),
        }
    }

    /// An operation overwrites its right operand, so that one is put in `out` where possible.
    fn receive_then_reduce(
        &mut self,
        plan: &mut Plan,
        from: u32,
        side: Side,
        own: Buffer,
        out: Buffer,
    ) {
        let incoming = if side == Side::Right && own.base != out.base {
            out
        } else {
            self.landing(plan, own.count)
        };
        plan.receive(from, incoming);
        plan.end_round();
        if side == Side::Left {
            plan.copy(own, out);
            self.prepend(plan, incoming, out);
        } else {
            self.prepend(plan, own, incoming);
            plan.copy(incoming, out);
        }
    }

    /// Sets `right` to `left op right`.
    pub fn prepend(&self, plan: &mut Plan, left: Buffer, right: Buffer) {
        if right.packed_len() > 0 {
            plan.program
                .reducer
                .get_or_insert_with(|| (self.operation.clone(), self.datatype.clone()));
            plan.push(Action::Reduce { input: left.base, inout: right.base, count: right.count });
        }
    }

    fn landing(&mut self, plan: &mut Plan, count: usize) -> Buffer<'a> {
        if self.landing.count < count {
            self.landing = plan.temporary(Buffer { count, ..self.landing });
        }
        self.landing.slice(0..count)
    }
}
