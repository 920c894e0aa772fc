//! Which ranks of a job have a place in a host's segment.

use bootstrap::Machine;
use bootstrap::network::Network;

pub(crate) enum Roster {
    /// All of a job of this size.
    All(u32),
    /// These, in order.
    Some(Box<[u32]>),
}

impl Roster {
    /// There is none if the job has no rank on `machine`.
    pub(crate) fn of(network: &Network, machine: Machine) -> Option<Self> {
        match &network.sites[..] {
            [only] => (only.machine == machine).then(|| Self::All(network.size())),
            _ => network.part_on(machine).map(|(_, ranks)| Self::Some(ranks.into())),
        }
    }

    pub(super) fn len(&self) -> u32 {
        match self {
            Self::All(size) => *size,
            Self::Some(ranks) => ranks.len() as u32,
        }
    }

    #[inline]
    pub(super) fn place_of(&self, rank: u32) -> Option<usize> {
        match self {
            Self::All(size) => (rank < *size).then_some(rank as usize),
            Self::Some(ranks) => ranks.binary_search(&rank).ok(),
        }
    }

    pub(super) fn rank_at(&self, place: usize) -> u32 {
        match self {
            Self::All(_) => place as u32,
            Self::Some(ranks) => ranks[place],
        }
    }
}
