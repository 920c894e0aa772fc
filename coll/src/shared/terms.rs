//! What the members of a meeting compare, so that all learn of a mistake at the same step.

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Barrier,
    Bcast,
    Allgather,
    Alltoall,
    Reduce,
    Allreduce,
    ReduceScatter,
}

/// What the members of a meeting must agree on: the collective, its root, and its bytes. Two
/// more bits say whether any of them lends its buffer, and whether any does not.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms(pub u64);

impl Terms {
    pub const BARRIER: Self = Self::new(Purpose::Barrier, 0, 0);
    pub const CONFLICT: Self = Self(u64::MAX);
    const LENGTH_BITS: u32 = 46;
    const LENDS: u64 = 1 << 62;
    const WITHHOLDS: u64 = 1 << 63;
    const BINDING: u64 = !(Self::LENDS | Self::WITHHOLDS);

    #[inline(always)]
    pub const fn new(purpose: Purpose, root: u32, len: usize) -> Self {
        let kind = (root as u64) << 3 | purpose as u64;
        Self(Self::WITHHOLDS | kind << Self::LENGTH_BITS ^ len as u64)
    }

    /// The same, from a member that lends its buffer.
    pub fn lending(self) -> Self {
        Self(self.0 & Self::BINDING | Self::LENDS)
    }

    #[inline(always)]
    pub fn with(self, Self(other): Self) -> Self {
        if (self.0 ^ other) & Self::BINDING == 0 { Self(self.0 | other) } else { Self::CONFLICT }
    }

    #[inline(always)]
    pub fn does_any_lend(self) -> bool {
        self.0 & Self::LENDS != 0
    }

    pub fn do_all_lend(self) -> bool {
        self.0 & Self::WITHHOLDS == 0
    }

    pub fn bytes(self) -> usize {
        (self.0 % (1 << Self::LENGTH_BITS)) as usize
    }
}
