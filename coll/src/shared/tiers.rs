//! Who reports to whom in a meeting, when every rank has a CPU.
//!
//! Consecutive ranks that share a last-level cache report to the first of them, those leaders do so
//! within a NUMA domain, and so on until few are left. These form the *summit*, and all read each
//! other's reports. So a line has one writer and few readers, few lines cross between domains, and
//! operands stay in rank order.

use std::sync::LazyLock;

use os::cpus::{Level, home};
use smallvec::SmallVec;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::tuning::WIDEST_TIER;

/// The cache and the NUMA domain that a rank is confined to. Zero is for none.
#[derive(Clone, Copy, Default, FromBytes, Immutable, IntoBytes)]
#[repr(transparent)]
pub(super) struct Location([u32; 2]);

impl Location {
    /// This process's, if it can matter among `size` ranks. Finding it takes some files' reading.
    pub fn own(size: u32) -> Self {
        static OWN: LazyLock<Location> = LazyLock::new(|| {
            Location(
                [Level::Cache(3), Level::Numa].map(|it| home(it).map_or(0, |cpu| cpu as u32 + 1)),
            )
        });
        if size as usize > WIDEST_TIER { *OWN } else { Self::default() }
    }
}

type Ranks = SmallVec<[u32; WIDEST_TIER]>;

/// One rank's place.
#[derive(Debug, Default)]
pub(super) struct Tiers {
    /// In order. Each stands for the ranks up to the next.
    pub children: Ranks,
    /// There is none at the summit.
    pub parent: Option<u32>,
    /// In order.
    pub summit: Ranks,
}

impl Tiers {
    pub fn new(locations: &[Location], me: u32) -> Self {
        let (mut tiers, mut level) = (Self::default(), 0);
        let mut ranks = Vec::from_iter(0..locations.len() as u32);
        while ranks.len() > WIDEST_TIER {
            let domain = |rank: &u32| locations[*rank as usize].0.get(level);
            let domains = ranks.chunk_by(|one, other| domain(one) == domain(other));
            let teams =
                domains.flat_map(|it| it.chunks(it.len().div_ceil(it.len().div_ceil(WIDEST_TIER))));
            let mut leaders = Vec::new();
            for team in teams {
                leaders.push(team[0]);
                if team[0] == me {
                    tiers.children.extend_from_slice(&team[1..]);
                } else if team.contains(&me) {
                    tiers.parent = Some(team[0]);
                }
            }
            (ranks, level) = (leaders, level + 1);
        }
        Self { summit: ranks.into(), ..tiers }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_tiers(size: u32, location: impl Fn(u32) -> [u32; 2]) -> Vec<Tiers> {
        let locations: Vec<_> = (0..size).map(|rank| Location(location(rank))).collect();
        (0..size).map(|me| Tiers::new(&locations, me)).collect()
    }

    /// The operands below `rank`, in the order in which they are reduced.
    fn operands(all: &[Tiers], rank: u32) -> Vec<u32> {
        let children = all[rank as usize].children.iter();
        let checked =
            children.inspect(|&&child| assert_eq!(all[child as usize].parent, Some(rank)));
        [rank].into_iter().chain(checked.flat_map(|&child| operands(all, child))).collect()
    }

    #[test]
    fn every_rank_is_reduced_once_and_in_order_however_ranks_are_pinned() {
        let layouts: [fn(u32) -> [u32; 2]; 3] =
            [|_| [0, 0], |rank| [rank / 6, rank / 48], |rank| [rank % 16, rank % 2]];
        for (size, layout) in
            [2, 8, 9, 64, 65, 200].into_iter().flat_map(|it| layouts.map(|l| (it, l)))
        {
            let all = all_tiers(size, layout);
            assert!(all[0].summit.len() <= WIDEST_TIER && all[0].summit.len() > 1);
            let order = all[0].summit.iter().flat_map(|&rank| operands(&all, rank));
            assert!(order.eq(0..size));
        }
    }

    #[test]
    fn only_leaders_talk_across_caches_and_only_the_summit_across_sockets() {
        let all = all_tiers(96, |rank| [rank / 6, rank / 48]);
        assert_eq!(all[0].summit[..], [0, 48]);
        assert_eq!(all[54].children[..], [55, 56, 57, 58, 59]);
        assert_eq!(all[54].parent, Some(48));
    }
}
