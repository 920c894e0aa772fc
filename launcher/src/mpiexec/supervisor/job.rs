//! The ranks that were started together, and how far each has come, going by the agents' news.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use bootstrap::PortName;
use bootstrap::protocol::{Program, Report, Seat};

use crate::failure::{Failure, Result};
use crate::mpiexec::binding::Binding;
use crate::mpiexec::orders::{desertion, name};
use crate::mpiexec::signals;

/// What is to be started, once its hosts have agents.
pub struct Draft {
    pub programs: Vec<Program>,
    pub binding: Binding,
    pub reader: Option<u32>,
    pub parent_port: Option<PortName>,
}

/// The process that asked for a job.
#[derive(Clone, Copy)]
pub struct Spawner {
    pub host: usize,
    /// What its agent calls it.
    pub number: u64,
    pub is_answered: bool,
}

pub struct Job {
    number: u32,
    pub draft: Option<Draft>,
    pub spawner: Option<Spawner>,
    /// The places in the fleet of the hosts that have ranks, in the order of their first ranks.
    pub hosts: Vec<usize>,
    ranks: Vec<Rank>,
    /// How many ranks have not exited.
    pub running: u32,
    /// How many holders' lifelines are open.
    pub holding: u32,
    /// How many ranks have joined a world, and the most worlds that any has joined.
    joined: u32,
    worlds: u32,
    /// Of the ranks that have exited, the one that joined the fewest worlds: (worlds, rank).
    first_absent: Option<(u32, u32)>,
}

#[derive(Default)]
struct Rank {
    /// Its host's place in `hosts`.
    site: u32,
    has_exited: bool,
    worlds_joined: u32,
    holder: Option<Holder>,
}

/// The process that has called `MPI_Init` in a rank's seat.
#[derive(Default)]
struct Holder {
    has_left: bool,
    finalized: bool,
    /// Whether it has parted from all other jobs without finalizing.
    independent: bool,
}

impl Job {
    /// `places` has the place in the fleet of each rank's host.
    pub fn new(number: u32, draft: Draft, places: &[usize], spawner: Option<Spawner>) -> Self {
        let (mut hosts, mut sites) = (Vec::new(), std::collections::HashMap::new());
        let rank = |&place: &usize| {
            let site = *sites.entry(place).or_insert_with(|| {
                hosts.push(place);
                hosts.len() as u32 - 1
            });
            Rank { site, ..Rank::default() }
        };
        let (ranks, running) = (places.iter().map(rank).collect(), places.len() as u32);
        let draft = Some(draft);
        Self {
            number,
            draft,
            spawner,
            hosts,
            ranks,
            running,
            holding: 0,
            joined: 0,
            worlds: 0,
            first_absent: None,
        }
    }

    pub fn size(&self) -> u32 {
        self.ranks.len() as u32
    }

    /// For each rank, its host's place in `hosts`.
    pub fn sites(&self) -> Vec<u32> {
        self.ranks.iter().map(|rank| rank.site).collect()
    }

    /// For each rank that has not exited, its host's place in the fleet.
    pub fn occupied_hosts(&self) -> impl Iterator<Item = usize> {
        self.ranks.iter().filter(|it| !it.has_exited).map(|rank| self.hosts[rank.site as usize])
    }

    fn holder(&self, rank: u32) -> Option<&Holder> {
        self.ranks[rank as usize].holder.as_ref()
    }

    /// Whether this job, which has failed, was spawned, and no other could be waiting for it.
    pub fn is_independent(&self) -> bool {
        let has_parted = |rank| self.holder(rank).is_some_and(|it| it.independent || it.finalized);
        self.spawner.is_some() && (0..self.size()).all(has_parted)
    }

    /// Whether every rank has called `MPI_Init`.
    pub fn is_complete(&self) -> bool {
        self.joined == self.size()
    }

    pub fn has_finalized(&self, rank: u32) -> bool {
        self.holder(rank).is_some_and(|holder| holder.finalized)
    }

    /// Whether the holder has gone without finalizing.
    pub fn is_deserted(&self, rank: u32) -> bool {
        self.holder(rank).is_some_and(|holder| holder.has_left && !holder.finalized)
    }

    pub fn note_joined(&mut self, rank: u32) -> Result<()> {
        let state = &mut self.ranks[rank as usize];
        (state.holder, state.worlds_joined) = (Some(Holder::default()), state.worlds_joined + 1);
        self.joined += u32::from(state.worlds_joined == 1);
        self.worlds = self.worlds.max(state.worlds_joined);
        self.holding += 1;
        self.check_attendance()
    }

    pub fn note_report(&mut self, rank: u32, report: &Report) {
        let Some(holder) = &mut self.ranks[rank as usize].holder else { return };
        match *report {
            Report::Finalized => holder.finalized = true,
            Report::Resumed => holder.finalized = false,
            Report::Independent(now) => holder.independent = now,
            Report::Abort { .. } | Report::Found(_) => {}
        }
    }

    pub fn note_left(&mut self, rank: u32) {
        let holder = self.ranks[rank as usize].holder.as_mut();
        if holder.is_some_and(|holder| !std::mem::replace(&mut holder.has_left, true)) {
            self.holding -= 1;
        }
    }

    /// Fails if the rank should not have ended, or not like this.
    pub fn note_exit(
        &mut self,
        rank: u32,
        status: ExitStatus,
        host: &str,
        call: Option<String>,
    ) -> Result<()> {
        let (state, seat) = (&mut self.ranks[rank as usize], Seat { job: self.number, rank });
        state.has_exited = true;
        self.running -= 1;
        let absent = (state.worlds_joined, rank);
        self.first_absent = Some(self.first_absent.map_or(absent, |other| other.min(absent)));
        check_status(status, seat, host, call)?;
        if self.holder(rank).is_some_and(|holder| !holder.finalized) {
            return Err(desertion(seat));
        }
        self.check_attendance()
    }

    /// Takes the ranks of a host that is lost for ended.
    pub fn write_off(&mut self, host: usize) {
        for rank in 0..self.size() {
            let state = &mut self.ranks[rank as usize];
            if self.hosts[state.site as usize] == host {
                self.running -= u32::from(!std::mem::replace(&mut state.has_exited, true));
                self.note_left(rank);
            }
        }
    }

    /// Fails if ranks or parents would wait for ever for a rank that has exited.
    fn check_attendance(&self) -> Result<()> {
        match self.first_absent {
            Some((joined, rank)) if joined < self.worlds.max(self.spawner.is_some().into()) => {
                let text = "exited without calling MPI_Init, and others are waiting for it";
                Err(Failure::new(1, format!("{} {text}", name(Seat { job: self.number, rank }))))
            }
            _ => Ok(()),
        }
    }
}

fn check_status(status: ExitStatus, seat: Seat, host: &str, call: Option<String>) -> Result<()> {
    let place = call.map(|call| format!(", in {call}")).unwrap_or_default();
    let (code, what) = match (status.signal(), status.code().unwrap_or(0)) {
        (Some(signal), _) => (
            128 + signal,
            format!("was killed by {} on host {host}{place}", signals::describe(signal)),
        ),
        (None, 0) => return Ok(()),
        // The status with which the loader gives up.
        (None, code @ 127) => {
            let advice = "If a library or symbol is missing, `oxmpi info PROGRAM` says what to do";
            (code, format!("exited with code {code}. {advice}"))
        }
        (None, code) => (code, format!("exited with code {code}{place}")),
    };
    Err(Failure::new(code as u8, format!("{} {what}", name(seat))))
}
