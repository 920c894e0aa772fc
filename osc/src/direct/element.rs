//! Updates of one element that the CPU can make atomically.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use datatype::{Builtin, Cursor, Kernel};

use crate::{ElementUpdate, Rule, Update};

/// An update of one aligned element of 1, 2, 4 or 8 bytes.
pub(crate) struct Single {
    update: ElementUpdate,
    size: usize,
    target: *mut u8,
}

/// Applies `$single` as a `$word`. It expands to unsafe code.
macro_rules! apply_as {
    ($single:ident, $atomic:ty, $word:ty) => {{
        let ElementUpdate { rule, element, operand: operands, result } = $single.update;
        let cell = <$atomic>::from_ptr($single.target.cast());
        let operand = |index| operands.cast::<$word>().add(index).read_unaligned();
        let (Ok(old) | Err(old)) = match rule {
            Rule::CompareAndSwap => cell.compare_exchange(operand(0), operand(1), SeqCst, SeqCst),
            Rule::Combine(Builtin::NoOp) => Ok(cell.load(SeqCst)),
            Rule::Combine(Builtin::Replace) => Ok(cell.swap(operand(0), SeqCst)),
            Rule::Combine(Builtin::Sum) if element.is_integer() => {
                Ok(cell.fetch_add(operand(0), SeqCst))
            }
            Rule::Combine(operation) => {
                let kernel =
                    Kernel::find(operation, element).expect("the operation allows the type");
                cell.fetch_update(SeqCst, SeqCst, |mut value| {
                    let bytes = (&raw mut value).cast::<u8>();
                    kernel.apply(operands, bytes, bytes, 1);
                    Some(value)
                })
            }
        };
        if let Some(result) = result {
            result.cast::<$word>().write_unaligned(old);
        }
    }};
}

impl Single {
    /// `update` on the element at `target`, if that is of this kind.
    ///
    /// # Safety
    /// The element lies in a part, and the update's addresses are valid.
    #[inline(always)]
    pub(crate) unsafe fn at(target: *mut u8, update: ElementUpdate) -> Option<Self> {
        let size = update.element.size();
        let is_word = matches!(size, 1 | 2 | 4 | 8) && target.addr() & (size - 1) == 0;
        is_word.then_some(Self { update, size, target })
    }

    /// `update` on all of `target`, if it is of this kind.
    #[inline(always)]
    pub(super) fn of(target: &Cursor, update: &Update) -> Option<Self> {
        let &Update { rule, element, ref operand, ref result } = update;
        if target.remaining() != element.size() {
            return None;
        }
        let result = match result {
            Some(result) => Some(result.as_contiguous()?),
            None => None,
        };
        let update = ElementUpdate { rule, element, operand: operand.as_contiguous()?, result };
        // SAFETY: the cursors' makers vouch for the memory, and `Update::reach` found enough of it.
        unsafe { Self::at(target.as_contiguous()?, update) }
    }

    #[inline(always)]
    pub(super) fn apply(&self) {
        // SAFETY: the caller of `at` vouched for the memory. The target is aligned, and the gate
        // keeps out every update that is not atomic. No pair type of these sizes has padding, so
        // the kernel stays within the word.
        unsafe {
            match self.size {
                8 => apply_as!(self, AtomicU64, u64),
                4 => apply_as!(self, AtomicU32, u32),
                2 => apply_as!(self, AtomicU16, u16),
                _ => apply_as!(self, AtomicU8, u8),
            }
        }
    }
}
