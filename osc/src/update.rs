//! What an accumulate does to memory that nobody else is touching.

use std::mem::MaybeUninit;

use datatype::{Builtin, Cursor, Datatype, Kernel, Predefined};

/// The bytes of each operand that pass through the stack at once, when it is not a plain array.
const STAGING: usize = 4096;

/// The widest type that can be compared and swapped.
const WIDEST_SWAP: usize = 16;

/// How an element's new value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The operand's element is combined with it.
    Combine(Builtin),
    /// The operand is a value to expect followed by one to store, if a single element has the
    /// first.
    CompareAndSwap,
}

impl Rule {
    /// The bytes of operand that it takes for `len` bytes of the target.
    #[inline(always)]
    pub(crate) fn operand_len(self, len: usize) -> usize {
        match self {
            Self::Combine(Builtin::NoOp) => 0,
            Self::Combine(_) => len,
            Self::CompareAndSwap => 2 * len,
        }
    }
}

/// One accumulate, apart from its target.
pub struct Update {
    /// What it does. An operation must be defined on `element`.
    pub rule: Rule,
    /// The type of every element.
    pub element: Predefined,
    /// The origin's data.
    pub operand: Cursor,
    /// Where the old values go.
    pub result: Option<Cursor>,
}

/// The same for one element, with its operand and result in plain bytes.
#[derive(Clone, Copy)]
pub struct ElementUpdate {
    /// What it does. An operation must be defined on `element`.
    pub rule: Rule,
    /// The element's type.
    pub element: Predefined,
    /// The origin's data, if the rule takes any.
    pub operand: *const u8,
    /// Where the old value goes.
    pub result: Option<*mut u8>,
}

impl Update {
    /// The bytes that it covers of a target with `len`: whole elements that all buffers have.
    #[inline(always)]
    pub(crate) fn reach(&self, len: usize) -> usize {
        let operand = match self.rule {
            Rule::Combine(Builtin::NoOp) => len,
            Rule::Combine(_) => self.operand.remaining(),
            Rule::CompareAndSwap => self.operand.remaining() / 2,
        };
        let least = len.min(operand).min(self.result.as_ref().map_or(len, Cursor::remaining));
        if least == len { len } else { least - least % self.element.size() }
    }

    /// The length of the next piece of `remaining` bytes: whole elements, and at most `limit`.
    #[inline]
    pub(crate) fn piece(element: Predefined, remaining: usize, limit: usize) -> usize {
        if remaining <= limit { remaining } else { limit - limit % element.size() }
    }

    /// Updates the next `len` bytes of `target`, which are whole elements that every cursor has.
    pub(crate) fn apply(&mut self, target: &mut Cursor, len: usize) {
        if let Some(result) = &mut self.result {
            result.copy_from(&mut target.first(len));
        }
        match self.rule {
            Rule::Combine(Builtin::NoOp) => target.skip(len),
            Rule::Combine(Builtin::Replace) => {
                target.copy_from(&mut self.operand.first(len));
                self.operand.skip(len);
            }
            Rule::Combine(operation) => self.combine(operation, target, len),
            Rule::CompareAndSwap => self.compare_and_swap(target, len),
        }
    }

    fn compare_and_swap(&mut self, target: &mut Cursor, len: usize) {
        let (mut found, mut expected) = ([0; WIDEST_SWAP], [0; WIDEST_SWAP]);
        // SAFETY: the slices have `len` bytes, and so have both cursors.
        unsafe {
            target.clone().pack(found[..len].as_mut_ptr(), len);
            self.operand.pack(expected[..len].as_mut_ptr(), len);
        }
        if found == expected {
            target.copy_from(&mut self.operand);
        } else {
            target.skip(len);
        }
    }

    fn combine(&mut self, operation: Builtin, target: &mut Cursor, len: usize) {
        let kernel = Kernel::find(operation, self.element).expect("the operation allows the type");
        let size = self.element.size();
        match (self.operand.as_contiguous(), target.as_contiguous()) {
            (Some(operand), Some(values)) if size == kernel.stride() => {
                // SAFETY: both are arrays of `len` bytes, which MPI forbids to overlap.
                unsafe { kernel.apply(operand, values, values, len / size) };
                self.operand.skip(len);
                target.skip(len);
            }
            _ => self.combine_staged(kernel, target, len / size),
        }
    }

    /// Gathers both sides into arrays, which also gives pairs their padding, and scatters the
    /// result.
    #[inline(never)]
    fn combine_staged(&mut self, kernel: Kernel, target: &mut Cursor, elements: usize) {
        let mut staging = [MaybeUninit::<[u8; STAGING]>::uninit(); 2];
        let [operand, values] = staging.each_mut().map(|area| area.as_mut_ptr().cast::<u8>());
        let (datatype, batch) = (Datatype::predefined(self.element), STAGING / kernel.stride());
        let mut reader = target.clone();
        for done in (0..elements).step_by(batch) {
            let count = batch.min(elements - done);
            // SAFETY: `count` elements fit each area, and are written before they are read.
            unsafe {
                Cursor::new(operand, count, datatype).copy_from(&mut self.operand);
                Cursor::new(values, count, datatype).copy_from(&mut reader);
                kernel.apply(operand, values, values, count);
                target.copy_from(&mut Cursor::new(values, count, datatype));
            }
        }
    }
}
