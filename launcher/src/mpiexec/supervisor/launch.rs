//! From a wish for a job to the orders that start it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bootstrap::network::Network;
use bootstrap::protocol::{Program, default_universe_size};
use bootstrap::settings::{Describe, TRANSPORT, Transport};
use bootstrap::{Capacity, JobId, Placement, are_crowded};
use os::tcp::Reach;

use super::Supervisor;
use super::fleet::{HERE, cannot_listen};
use super::job::{Draft, Job, Spawner};
use crate::failure::{Failure, Result};
use crate::mpiexec::hosts;
use crate::mpiexec::orders::{Commission, Order};

impl Supervisor {
    /// Places a job, which starts as soon as its hosts have agents.
    pub(super) fn add_job(&mut self, draft: Draft, spawner: Option<Spawner>) {
        let names = self.dealer.deal(&draft.programs, spawner.is_none());
        let places = Vec::from_iter(names.iter().map(|name| self.fleet.enlist(name.as_deref())));
        let number = self.jobs_started;
        self.jobs_started += 1;
        self.jobs.insert(number, Job::new(number, draft, &places, spawner));
        match self.summon_by(HERE) {
            Ok(()) => self.start_ready_jobs(),
            Err(failure) => self.fail_job(number, failure),
        }
    }

    pub(super) fn start_ready_jobs(&mut self) {
        let has_agent = |host: &usize| self.fleet.hosts[*host].introduction.is_some();
        let is_ready = |job: &Job| job.draft.is_some() && job.hosts.iter().all(has_agent);
        let ready = self.jobs.iter().filter(|(_, job)| is_ready(job));
        for number in Vec::from_iter(ready.map(|(number, _)| *number)) {
            // The failure of one may have done away with the rest.
            if !self.jobs.contains_key(&number) {
                return;
            }
            match self.commission(number) {
                Ok(commission) => {
                    // The others first, since starting our own ranks takes time.
                    let mut sites = Vec::from_iter((0..).zip(self.jobs[&number].hosts.clone()));
                    sites.sort_by_key(|&(_, host)| host == HERE);
                    for (site, host) in sites {
                        self.order(host, Order::Start(commission.clone(), site));
                    }
                }
                Err(failure) => self.fail_to_start(number, failure),
            }
        }
    }

    /// Some of its ranks have never started, and so would never be heard of.
    pub(super) fn fail_to_start(&mut self, number: u32, failure: Failure) {
        self.fail_job(number, failure);
        self.discard(number);
    }

    fn commission(&mut self, number: u32) -> Result<Arc<Commission>> {
        let draft = self.jobs.get_mut(&number).and_then(|job| job.draft.take());
        let Draft { mut programs, binding, reader, parent_port } = draft.expect("it is ready");
        let job = &self.jobs[&number];
        let network = self.network(job, forced_transport(&programs)?)?;
        if job.hosts != [HERE] {
            let origin = std::env::current_dir()?;
            for program in programs.iter_mut().filter(|program| program.origin.is_empty()) {
                program.origin = origin.clone().into();
                program.directory.get_or_insert(".".into());
            }
        }
        if reader.is_some_and(|rank| job.hosts[network.placement.host_of(rank) as usize] == HERE) {
            self.agent.input = self.input.take();
        }
        let load = self.load();
        let id =
            JobId::random(are_crowded(load.iter().map(|(capacity, ranks)| (capacity, *ranks))))?;
        let listed = self.dealer.hosts();
        let has_other_hosts =
            job.hosts != [HERE] || listed.iter().any(|it| !hosts::is_this_host(&it.name));
        let cpus = load.iter().map(|(capacity, _)| capacity.usable).sum::<u32>();
        let room = self.slots.max(cpus);
        Ok(Arc::new(Commission {
            number,
            id: if self.mistakes.is_some() { id.checked() } else { id },
            programs,
            network: Arc::new(network),
            binding,
            reader,
            universe_size: self.universe_size.unwrap_or(default_universe_size(room, job.size())),
            has_other_hosts,
            parent_port,
            ledger_events: self.profiler.as_mut().map(|profiler| profiler.allot_events(job.size())),
        }))
    }

    fn network(&self, job: &Job, transport: Option<Transport>) -> Result<Network> {
        let sites =
            job.hosts.iter().map(|&host| self.fleet.introduction(host).site.clone()).collect();
        let (placement, family) = (Placement::new(&job.sites()), self.agent.key().fingerprint());
        let mut network = Network { sites, placement, transport, family };
        let spans_hosts = job.hosts.len() > 1;
        if spans_hosts && transport == Some(Transport::Shm) {
            return Err(Failure::usage("the transport is shm, but the ranks are on several hosts"));
        }
        // The other agents' switchboards listen from the start.
        if let Some(site) =
            job.hosts.iter().position(|&host| host == HERE).filter(|_| network.is_wired())
        {
            let reach = if spans_hosts { Reach::Everywhere } else { Reach::Loopback };
            network.sites[site].open(reach).map_err(cannot_listen)?;
        }
        Ok(network)
    }

    /// The CPUs and the live ranks of each host that has any.
    fn load(&self) -> Vec<(Capacity, u32)> {
        let mut ranks = BTreeMap::<usize, u32>::new();
        let started = self.jobs.values().filter(|job| job.draft.is_none());
        for host in started.flat_map(Job::occupied_hosts).chain(self.serving_parent.then_some(HERE))
        {
            *ranks.entry(host).or_default() += 1;
        }
        let load = |(host, ranks)| {
            let mut capacity = self.fleet.introduction(host).capacity.clone();
            capacity.usable = capacity.usable.min(self.cpu_limit.unwrap_or(u32::MAX));
            (capacity, ranks)
        };
        ranks.into_iter().map(load).collect()
    }
}

/// What the first program's environment says, or else ours. It holds for the whole job.
fn forced_transport(programs: &[Program]) -> Result<Option<Transport>> {
    let mut environment = programs.iter().take(1).flat_map(|program| &program.environment);
    Ok(match environment.rfind(|(name, _)| name == TRANSPORT.name()) {
        Some((_, value)) => TRANSPORT.parse(TRANSPORT.name(), &value.to_string_lossy())?,
        None => TRANSPORT.get()?,
    })
}
