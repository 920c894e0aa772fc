//! Where the ranks of a job are, and what carries messages between two processes.

use serde::{Deserialize, Serialize};

use crate::settings::Transport;
use crate::switchboard::Site;
use crate::{Machine, Placement};

/// The map of a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// The hosts that have ranks. No two are on the same [`Machine`].
    pub sites: Vec<Site>,
    /// For each rank, its place in `sites`.
    pub placement: Placement,
    /// What the user has asked for.
    pub transport: Option<Transport>,
    /// Jobs with the same one have one launcher, which ends all when one fails.
    pub family: u64,
}

impl Network {
    /// The map of `size` ranks at one site.
    pub fn on_one_host(site: Site, size: u32, family: u64) -> Self {
        Self { sites: vec![site], placement: Placement::on_one_host(size), transport: None, family }
    }

    /// The number of ranks.
    pub fn size(&self) -> u32 {
        self.placement.size()
    }

    /// The host of `rank`.
    #[inline]
    pub fn site_of(&self, rank: u32) -> &Site {
        &self.sites[self.placement.host_of(rank) as usize]
    }

    /// The job's site on `machine` and the ranks there, if it has any.
    pub fn part_on(&self, machine: Machine) -> Option<(&Site, Vec<u32>)> {
        let host = self.sites.iter().position(|site| site.machine == machine)?;
        Some((&self.sites[host], self.placement.ranks_on(host as u32)))
    }

    /// Whether its ranks have been told to send no messages through shared memory.
    pub fn shuns_memory(&self) -> bool {
        matches!(self.transport, Some(Transport::Tcp | Transport::Ofi))
    }

    /// Whether any of its ranks reach each other by other means than shared memory.
    pub fn is_wired(&self) -> bool {
        self.sites.len() > 1 || self.shuns_memory()
    }

    /// Whether those means are libfabric's. Other jobs are still reached by TCP.
    pub fn uses_fabric(&self) -> bool {
        self.is_wired() && matches!(self.transport, Some(Transport::Ofi | Transport::ShmOfi))
    }

    /// Whether `rank` of this job and another process, `peer` of `theirs`, talk through shared
    /// memory. Both come to the same answer.
    #[inline]
    pub fn shares_memory(&self, rank: u32, theirs: &Self, peer: u32) -> bool {
        !self.shuns_memory()
            && !theirs.shuns_memory()
            && self.site_of(rank).machine == theirs.site_of(peer).machine
    }
}
