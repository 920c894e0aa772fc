//! Many ranks in one thread, on a network that delays, reorders and refuses by a seed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bootstrap::switchboard::Site;
use bootstrap::{JobId, Key, Machine, Placement};
use transport::sim::Network;

use crate::{Channel, Context, Engine, Group, atlas};

/// A simulated job.
pub struct Sim {
    job: JobId,
    /// The wires between the ranks.
    pub network: Network,
    engines: Vec<Engine>,
}

impl Sim {
    /// A job whose whole course follows from `seed`.
    pub fn new(ranks: u32, seed: u64) -> Self {
        Self::of_job(JobId(0), ranks, seed)
    }

    /// The same for ranks that are on these hosts, which are numbered from 0.
    pub fn on_hosts(hosts: &[u32], seed: u64) -> Self {
        static JOBS: AtomicU64 = AtomicU64::new(1);
        let job = JobId::new(JOBS.fetch_add(1, Ordering::Relaxed), false);
        let here = Site::here(Key::random().expect("tests have randomness"));
        let site = |host: u32| Site { machine: Machine(host.into()), ..here.clone() };
        let sites = (0..=hosts.iter().copied().max().unwrap_or(0)).map(site).collect();
        let map = bootstrap::network::Network {
            sites,
            placement: Placement::new(hosts),
            transport: None,
            family: 0,
        };
        atlas::record(job, Arc::new(map));
        Self::of_job(job, hosts.len() as u32, seed)
    }

    fn of_job(job: JobId, ranks: u32, seed: u64) -> Self {
        let network = Network::new(job, ranks, seed);
        let engines = (0..ranks).map(|rank| Engine::new(network.transport(rank))).collect();
        Self { job, network, engines }
    }

    /// The engine of one rank.
    pub fn rank(&mut self, rank: u32) -> &mut Engine {
        &mut self.engines[rank as usize]
    }

    /// A new channel among all ranks, as `rank` sees it. Every such channel has the same context.
    pub fn world(&self, rank: u32) -> Channel {
        let everyone = Group::job(self.job, self.engines.len() as u32);
        Channel::intra(Context::root(self.job), everyone, rank)
    }

    /// Gives one rank one step of progress.
    pub fn step(&mut self, rank: u32) {
        let engine = self.rank(rank);
        engine.progress();
        if let Some((id, mut task)) = engine.next_call_out() {
            task.call_out();
            engine.resume(id, task);
        }
    }

    /// Runs a network that is in lockstep until nothing more can happen. Returns the number of
    /// rounds.
    pub fn count_rounds(&mut self) -> u32 {
        let mut rounds = 0;
        loop {
            let receivers = self.network.next_round();
            if receivers.is_empty() {
                return rounds;
            }
            receivers.into_iter().for_each(|rank| self.rank(rank).drain(usize::MAX));
            rounds += 1;
        }
    }

    /// Runs until nothing more can happen.
    pub fn settle(&mut self) {
        let is_idle = |engine: &Engine| !engine.has_backlog() && !engine.has_runnable_tasks();
        while !(self.network.is_quiet() && self.engines.iter().all(is_idle)) {
            (0..self.engines.len() as u32).for_each(|rank| self.step(rank));
        }
    }
}
