//! Access modes.

use crate::Result;
use crate::error::fail;

/// Which way data moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the file.
    Read,
    /// To the file.
    Write,
}

/// A set of `MPI_MODE_` flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode(u16);

#[expect(missing_docs, reason = "each is the MPI_MODE_ constant of the same name")]
impl Mode {
    pub const RDONLY: Self = Self(1);
    pub const WRONLY: Self = Self(1 << 1);
    pub const RDWR: Self = Self(1 << 2);
    pub const CREATE: Self = Self(1 << 3);
    pub const EXCL: Self = Self(1 << 4);
    pub const DELETE_ON_CLOSE: Self = Self(1 << 5);
    pub const UNIQUE_OPEN: Self = Self(1 << 6);
    pub const SEQUENTIAL: Self = Self(1 << 7);
    pub const APPEND: Self = Self(1 << 8);
}

impl Mode {
    /// The flags of both.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has any of these flags.
    pub const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub(crate) fn bits(self) -> u64 {
        self.0.into()
    }

    pub(crate) fn allows(self, direction: Direction) -> bool {
        !self.has(match direction {
            Direction::Read => Self::WRONLY,
            Direction::Write => Self::RDONLY,
        })
    }

    /// Fails on the combinations that the standard forbids.
    pub(crate) fn check(self) -> Result<()> {
        if (self.0 & Self::RDONLY.with(Self::WRONLY).with(Self::RDWR).0).count_ones() != 1 {
            fail!(
                Amode,
                "exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR is needed"
            )
        } else if self.has(Self::RDONLY) && self.has(Self::CREATE.with(Self::EXCL)) {
            fail!(Amode, "MPI_MODE_RDONLY excludes MPI_MODE_CREATE and MPI_MODE_EXCL")
        } else if self.has(Self::RDWR) && self.has(Self::SEQUENTIAL) {
            fail!(Amode, "MPI_MODE_RDWR excludes MPI_MODE_SEQUENTIAL")
        } else {
            Ok(())
        }
    }
}
