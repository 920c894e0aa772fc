//! Which hosts a job may use, which rank goes where, and how another host is reached.

mod slurm;

use std::ffi::OsString;

use bootstrap::protocol::{Program, Slots};
use bootstrap::settings::{Describe, SSH};
use serde::{Deserialize, Serialize};

pub use self::slurm::{allocation, name_in_slurm};
use crate::failure::{Failure, Result};

/// How an agent is started on another host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Means {
    /// These words, the host, and a command for its shell.
    Shell(Vec<OsString>),
    /// One `srun` for all hosts.
    Slurm,
    /// On this host, which then passes for each of the others. It is for trying programs out.
    Fork,
}

impl Means {
    /// From the values of `-launcher` and `-launcher-exec`.
    pub fn choose(name: Option<&str>, program: Option<OsString>) -> Result<Self> {
        let setting = SSH.get()?;
        let is_told = name.is_some() || program.is_some() || setting.is_some();
        let words = match (name, setting) {
            (Some("fork"), _) => return Ok(Self::Fork),
            (Some("slurm"), _) => return Ok(Self::Slurm),
            _ if !is_told && slurm::is_allocated() => return Ok(Self::Slurm),
            _ if program.is_some() => return Ok(Self::Shell(Vec::from_iter(program))),
            (Some("rsh"), _) => "rsh".into(),
            (_, Some(words)) => words,
            _ => SSH.default().into(),
        };
        match shlex::split(&words) {
            Some(words) if !words.is_empty() => {
                Ok(Self::Shell(words.into_iter().map(Into::into).collect()))
            }
            _ => {
                Err(Failure::usage(format!("{} is {words:?}, which is not a command", SSH.name())))
            }
        }
    }
}

/// Whether `name` is that of this host, to the user or to Slurm.
pub fn is_this_host(name: &str) -> bool {
    os::host::is_this_host(name)
        || name_in_slurm().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// How many ranks the programs have, unless that is too many to keep a record of each.
pub fn count_ranks(programs: &[Program]) -> Result<u64> {
    const MOST: u64 = 1 << 24;
    match programs.iter().map(|program| u64::from(program.count)).sum() {
        ranks @ ..=MOST => Ok(ranks),
        ranks => Err(Failure::usage(format!("{ranks} ranks are more than the limit of {MOST}"))),
    }
}

/// The same slots, one of each host in turn. No host has more than a few thousand that matter.
pub fn interleave(hosts: &[Slots]) -> Vec<Slots> {
    let (least, most) =
        (hosts.iter().map(|it| it.count).min(), hosts.iter().map(|it| it.count).max());
    let rounds = if least == most { 1 } else { most.unwrap_or(0).min(1 << 12) };
    let round = |round| hosts.iter().filter(move |host| host.count > round);
    (0..rounds).flat_map(round).map(|host| Slots { name: host.name.clone(), count: 1 }).collect()
}

/// Deals ranks out over slots, and starts again at the first when all are full.
#[derive(Default)]
pub struct Dealer {
    /// For programs that name none. With none here either, ranks go to this host.
    hosts: Vec<Slots>,
    /// The entry that is being filled, and how many ranks it has had.
    next: (usize, u32),
}

impl Dealer {
    pub fn hosts(&self) -> &[Slots] {
        &self.hosts
    }

    /// The host of each rank. If the programs are to `set_hosts`, later ones that name none go on
    /// where the last of them stopped.
    pub fn deal(&mut self, programs: &[Program], set_hosts: bool) -> Vec<Option<String>> {
        let mut ranks = Vec::new();
        for program in programs {
            let mut own = Self { hosts: program.hosts.clone(), next: (0, 0) };
            if set_hosts && own.hosts != self.hosts {
                *self = std::mem::take(&mut own);
            }
            let dealer = if set_hosts || own.hosts.is_empty() { &mut *self } else { &mut own };
            ranks.extend((0..program.count).map(|_| dealer.next()));
        }
        ranks
    }

    fn next(&mut self) -> Option<String> {
        let (entry, dealt) = self.next;
        let host = self.hosts.get(entry)?;
        let is_full = dealt + 1 == host.count;
        self.next = if is_full { ((entry + 1) % self.hosts.len(), 0) } else { (entry, dealt + 1) };
        Some(host.name.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(count: u32, hosts: &str) -> Program {
        let hosts = bootstrap::hosts::in_list(hosts).unwrap_or_default();
        Program { count, hosts, ..Program::default() }
    }

    fn deal(dealer: &mut Dealer, programs: &[Program], set_hosts: bool) -> String {
        dealer.deal(programs, set_hosts).into_iter().flatten().collect()
    }

    #[test]
    fn programs_and_spawned_jobs_go_on_where_the_last_stopped() {
        let dealer = &mut Dealer::default();
        assert_eq!(
            deal(dealer, &[program(1, "z"), program(2, "a:3,b"), program(3, "a:3,b")], true),
            "zaaaba"
        );
        assert_eq!(deal(dealer, &[program(2, "y"), program(4, "")], false), "yyaaba");
    }

    #[test]
    fn interleaved_hosts_keep_their_slots() {
        let hosts = interleave(&program(1, "a:3,b,c:2").hosts);
        let programs = [Program { count: 7, hosts, ..Program::default() }];
        assert_eq!(deal(&mut Dealer::default(), &programs, true), "abcacaa");
    }
}
