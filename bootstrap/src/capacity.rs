//! Whether the ranks of a job outnumber their CPUs.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::Key;

/// The CPUs that a process may use.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capacity {
    /// Containers that pass for hosts of their own have the same.
    kernel: u64,
    cpus: Vec<usize>,
    /// How many processes can run at once, which a quota makes fewer than `cpus`.
    pub usable: u32,
}

impl Capacity {
    /// That of this process.
    pub fn own() -> Self {
        let kernel = Key::from_text(os::host::kernel().as_bytes()).fingerprint();
        Self { kernel, cpus: os::cpus::allowed(), usable: os::cpus::usable() }
    }

    /// Adds the CPUs of another process of the same host. A quota is taken to cover both.
    pub(crate) fn merge(&mut self, other: &Self) {
        let quota = |it: &Self| (it.usable as usize != it.cpus.len()).then_some(it.usable);
        let quota = quota(self).max(quota(other));
        self.cpus =
            Vec::from_iter(BTreeSet::from_iter(self.cpus.iter().chain(&other.cpus).copied()));
        self.usable = quota.unwrap_or(self.cpus.len() as u32);
    }
}

/// Whether ranks must take turns anywhere, given each host's CPUs and its number of ranks.
pub fn are_crowded<'a>(hosts: impl IntoIterator<Item = (&'a Capacity, u32)>) -> bool {
    let mut kernels = HashMap::<u64, (BTreeSet<usize>, usize)>::new();
    for (capacity, ranks) in hosts {
        if ranks > capacity.usable {
            return true;
        }
        let (cpus, all_ranks) = kernels.entry(capacity.kernel).or_default();
        cpus.extend(&capacity.cpus);
        *all_ranks += ranks as usize;
    }
    kernels.values().any(|(cpus, ranks)| !cpus.is_empty() && *ranks > cpus.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capacity(kernel: u64, cpus: &[usize], usable: u32) -> Capacity {
        Capacity { kernel, cpus: cpus.into(), usable }
    }

    #[test]
    fn containers_on_one_kernel_share_its_cpus() {
        let (one, other) = (capacity(1, &[0, 1], 2), capacity(2, &[0, 1], 2));
        assert!(!are_crowded([(&one, 2), (&other, 2)]));
        assert!(are_crowded([(&one, 1), (&other, 3)]));
        assert!(are_crowded([(&one, 2), (&one, 1)]));
    }

    #[test]
    fn pinned_ranks_add_up_their_cpus_but_not_a_quota() {
        let mut pinned = capacity(1, &[0], 1);
        pinned.merge(&capacity(1, &[1], 1));
        assert!(!are_crowded([(&pinned, 2)]));
        let mut limited = capacity(1, &[0, 1, 2, 3], 1);
        limited.merge(&limited.clone());
        assert!(are_crowded([(&limited, 2)]));
    }
}
