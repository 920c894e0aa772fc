//! Many ranks in one thread, on a network that delays, reorders and refuses by a seed.

use transport::sim::Network;

use crate::{Channel, Context, Engine, Group};

/// A simulated job.
pub struct Sim {
    network: Network,
    engines: Vec<Engine>,
}

impl Sim {
    /// A job whose whole course follows from `seed`.
    pub fn new(ranks: u32, seed: u64) -> Self {
        let network = Network::new(ranks, seed);
        let engines = (0..ranks).map(|rank| Engine::new(network.transport(rank))).collect();
        Self { network, engines }
    }

    /// The engine of one rank.
    pub fn rank(&mut self, rank: u32) -> &mut Engine {
        &mut self.engines[rank as usize]
    }

    /// A new channel among all ranks, as `rank` sees it. Every such channel has the same context.
    pub fn world(&self, rank: u32) -> Channel {
        let everyone = Group::job(Network::JOB, self.engines.len() as u32);
        Channel::intra(Context::root(Network::JOB), everyone, rank)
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

    /// Runs until nothing more can happen.
    pub fn settle(&mut self) {
        let is_idle = |engine: &Engine| !engine.has_backlog() && !engine.has_runnable_tasks();
        while !(self.network.is_quiet() && self.engines.iter().all(is_idle)) {
            (0..self.engines.len() as u32).for_each(|rank| self.step(rank));
        }
    }
}
