//! The ids that keep one communicator's messages apart from another's.

use bootstrap::JobId;

/// A 64-bit name for a space of messages.
///
/// Contexts are never negotiated. Members that share one derive the same new ones from it by
/// hashing, so making a communicator needs no agreement and cannot run out of ids. Two of `n`
/// contexts in use at once in one process coincide with a probability of about n² / 2⁶⁵.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context(u64);

impl Context {
    /// The context that all ranks of a job start with.
    pub fn root(job: JobId) -> Self {
        Self(scramble(job.0))
    }

    /// A new context. Different salts always give different ones.
    #[inline]
    #[must_use]
    pub fn derive(self, salt: u64) -> Self {
        Self(scramble(scramble(self.0) ^ salt))
    }

    /// The context as a number, to send to another process.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`Context::bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// SplitMix64's step: a bijection in which every bit of the input moves half of the output.
#[inline]
pub(crate) fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_deep_and_wide_family_has_no_repeats() {
        let mut seen = HashSet::new();
        let mut parent = Context::root(JobId(0));
        for _ in 0..1000 {
            assert!((0..100).all(|salt| seen.insert(parent.derive(salt))));
            parent = parent.derive(0);
        }
    }
}
