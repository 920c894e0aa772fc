//! Updates of one element that the CPU can make atomically.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use datatype::{Builtin, Cursor, Kernel, Predefined};

use crate::{Rule, Update};

/// An update of one aligned element of 1, 2, 4 or 8 bytes.
pub(super) struct Single {
    rule: Rule,
    element: Predefined,
    size: usize,
    target: *mut u8,
    operand: *const u8,
    result: Option<*mut u8>,
}

/// Applies `$single` as a `$word`. It expands to unsafe code.
macro_rules! apply_as {
    ($single:ident, $atomic:ty, $word:ty) => {{
        let cell = <$atomic>::from_ptr($single.target.cast());
        let operand = |index| $single.operand.cast::<$word>().add(index).read_unaligned();
        let (Ok(old) | Err(old)) = match $single.rule {
            Rule::CompareAndSwap => cell.compare_exchange(operand(0), operand(1), SeqCst, SeqCst),
            Rule::Combine(Builtin::NoOp) => Ok(cell.load(SeqCst)),
            Rule::Combine(Builtin::Replace) => Ok(cell.swap(operand(0), SeqCst)),
            Rule::Combine(Builtin::Sum) if $single.element.is_integer() => {
                Ok(cell.fetch_add(operand(0), SeqCst))
            }
            Rule::Combine(operation) => {
                let kernel = Kernel::find(operation, $single.element)
                    .expect("the operation allows the type");
                cell.fetch_update(SeqCst, SeqCst, |mut value| {
                    let bytes = (&raw mut value).cast::<u8>();
                    kernel.apply($single.operand, bytes, bytes, 1);
                    Some(value)
                })
            }
        };
        if let Some(result) = $single.result {
            result.cast::<$word>().write_unaligned(old);
        }
    }};
}

impl Single {
    /// `update` on all of `target`, if it is of this kind.
    #[inline(always)]
    pub(super) fn of(target: &Cursor, update: &Update) -> Option<Self> {
        let Update { rule, element, operand, result } = update;
        let (size, address) = (target.remaining(), target.as_contiguous()?);
        let is_word = matches!(size, 1 | 2 | 4 | 8) && address.addr() & (size - 1) == 0;
        if !is_word || size != element.size() {
            return None;
        }
        let result = match result {
            Some(result) => Some(result.as_contiguous()?),
            None => None,
        };
        Some(Self {
            rule: *rule,
            element: *element,
            size,
            target: address,
            operand: operand.as_contiguous()?,
            result,
        })
    }

    #[inline(always)]
    pub(super) fn apply(&self) {
        // SAFETY: the cursors' makers vouch for the memory, and `Update::reach` found enough of it.
        // The target is aligned, and the gate keeps out every update that is not atomic. No pair
        // type of these sizes has padding, so the kernel stays within the word.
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
