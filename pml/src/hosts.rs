//! How the members of a group lie on hosts.

use rustc_hash::FxHashMap;

use crate::{Group, atlas};

/// One member's view of a group that spans hosts.
#[derive(Debug)]
pub struct Hosts {
    /// The lowest rank on each host, in order.
    pub leaders: Vec<u32>,
    /// The ranks on this member's host, in order.
    pub neighbours: Vec<u32>,
    /// For each rank, its host's place in `leaders`. There is no list if each host has a range of
    /// ranks.
    scattered: Option<Vec<u32>>,
}

impl Hosts {
    /// There is none if the group is on one host.
    pub(crate) fn of(group: &Group, rank: u32) -> Option<Self> {
        let (mut leaders, mut places) = (Vec::new(), FxHashMap::default());
        let place = |(rank, machine)| {
            *places.entry(machine).or_insert_with(|| {
                leaders.push(rank);
                leaders.len() as u32 - 1
            })
        };
        let hosts: Vec<u32> = (0..).zip(atlas::machines(group)?).map(place).collect();
        let is_near = |other: &u32| hosts[*other as usize] == hosts[rank as usize];
        let neighbours = (0..group.size()).filter(is_near).collect();
        Some(Self { leaders, neighbours, scattered: (!hosts.is_sorted()).then_some(hosts) })
    }

    /// Whether each host has a range of ranks.
    pub fn are_in_order(&self) -> bool {
        self.scattered.is_none()
    }

    /// The place of the host of `rank` in `leaders`.
    pub fn host_of(&self, rank: u32) -> u32 {
        match &self.scattered {
            Some(hosts) => hosts[rank as usize],
            None => self.leaders.partition_point(|&leader| leader <= rank) as u32 - 1,
        }
    }
}
