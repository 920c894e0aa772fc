//! Why a call on a window failed.

/// The result of a call on a window.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call on a window failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call does not fit the epochs that are open.
    #[error("{0}")]
    Epoch(String),
    /// An access would leave the target's memory.
    #[error("{0}")]
    Range(String),
    /// Memory cannot be attached or detached.
    #[error("{0}")]
    Attach(String),
    /// The call is for dynamic windows.
    #[error("the window is not dynamic")]
    NotDynamic,
    /// Some member could not get the window's memory. All members report it.
    #[error("{0}")]
    NoMemory(String),
    /// A member had bad arguments for a new window. All members report it.
    #[error("rank {rank} gave bad arguments for the window")]
    Declined {
        /// The lowest such member.
        rank: usize,
        /// What it said.
        excuse: crate::Excuse,
    },
    /// A collective step failed.
    #[error("{0}")]
    Collective(pml::Failure),
}

impl From<pml::Failure> for Error {
    fn from(failure: pml::Failure) -> Self {
        Self::Collective(failure)
    }
}
