//! Which host each rank of a job is on.

use serde::{Deserialize, Serialize};

/// A pattern of runs that repeats, so that blocks and round robins alike take a few bytes a host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    size: u32,
    /// Where each run ends in the pattern, and its host.
    runs: Vec<(u32, u32)>,
}

impl Placement {
    /// All `size` ranks on host 0.
    pub fn on_one_host(size: u32) -> Self {
        Self { size, runs: vec![(size, 0)] }
    }

    /// From the host of each rank, of which there is at least one.
    pub fn new(hosts: &[u32]) -> Self {
        let mut end = 0;
        let runs = hosts[..period(hosts)].chunk_by(u32::eq).map(|run| {
            end += run.len() as u32;
            (end, run[0])
        });
        Self { size: hosts.len() as u32, runs: runs.collect() }
    }

    /// The number of ranks.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The host of `rank`.
    #[inline]
    pub fn host_of(&self, rank: u32) -> u32 {
        let place = rank % self.period();
        self.runs[self.runs.partition_point(|&(end, _)| end <= place)].1
    }

    /// The ranks of `host`, in order.
    pub fn ranks_on(&self, host: u32) -> Vec<u32> {
        let starts = [0].into_iter().chain(self.runs.iter().map(|&(end, _)| end));
        let own = starts.zip(&self.runs).filter(|(_, run)| run.1 == host);
        let pattern: Vec<_> = own.flat_map(|(start, run)| start..run.0).collect();
        let repeats = (0..self.size).step_by(self.period() as usize);
        let ranks = repeats.flat_map(|first| pattern.iter().map(move |place| first + place));
        ranks.filter(|&rank| rank < self.size).collect()
    }

    #[inline]
    fn period(&self) -> u32 {
        self.runs[self.runs.len() - 1].0
    }
}

/// The least shift under which `items` matches itself, by Knuth, Morris and Pratt's table.
fn period(items: &[u32]) -> usize {
    let mut borders = vec![0; items.len()];
    for end in 1..items.len() {
        let mut border = borders[end - 1];
        while border > 0 && items[end] != items[border] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(items[end] == items[border]);
    }
    items.len() - borders[items.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_placement_gives_back_its_hosts() {
        let mut luck = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let hosts: Vec<_> = (0..luck.u32(1..12)).map(|_| luck.u32(0..3)).collect();
            let placement = Placement::new(&hosts);
            assert!((0..placement.size()).map(|rank| placement.host_of(rank)).eq(hosts.clone()));
            for host in 0..3 {
                let ranks = (0..placement.size()).filter(|&rank| hosts[rank as usize] == host);
                assert_eq!(placement.ranks_on(host), Vec::from_iter(ranks));
            }
        }
    }

    #[test]
    fn blocks_and_round_robins_take_a_run_a_host() {
        for host_of in [|rank: u32| rank / 100, |rank| rank % 1000, |rank| rank / 7 % 1000] {
            let hosts: Vec<u32> = (0..100_000).map(host_of).collect();
            assert_eq!(Placement::new(&hosts).runs.len(), 1000);
        }
    }
}
