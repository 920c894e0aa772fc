//! Starting the agents of other hosts.
//!
//! The command only starts an agent and hands it a briefing, on standard input, so that the secret
//! is on no command line. All else, the ranks' arguments too, goes over the agent's own
//! connections.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::ExitStatus;

use os::tether::Tether;

use super::{Agent, FLAG};
use crate::failure::{Failure, Result};
use crate::mpiexec::hosts::Means;
use crate::mpiexec::orders::{Briefing, News};

/// How many of its last lines say why a command failed.
const LINES_SHOWN: usize = 3;

/// A command that is running.
pub(super) struct Summons {
    hosts: Vec<String>,
    /// What it has printed.
    log: File,
    /// An ssh that never answers must not outlive the job.
    tether: Tether,
}

impl Summons {
    pub(super) fn end(mut self, status: ExitStatus) -> News {
        // What it has left running, such as a shared ssh connection, is not ours to end.
        let _ = self.tether.untie();
        let mut bytes = Vec::new();
        // The status is something to go on even without the log.
        let _ = self.log.rewind().and_then(|()| self.log.read_to_end(&mut bytes));
        let log = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let said = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("; ");
        let text = if said.is_empty() { format!("the command ended ({status})") } else { said };
        News::SummonsEnded(self.hosts, text)
    }
}

impl Agent {
    pub(super) fn summon(&mut self, hosts: Vec<String>, briefing: &Briefing) {
        let each = if briefing.means == Means::Slurm { hosts.len() } else { 1 };
        for hosts in hosts.chunks(each) {
            if let Err(failure) = self.issue(hosts, briefing) {
                self.desk.news.push_back(News::SummonsEnded(hosts.into(), failure.text));
            }
        }
    }

    fn issue(&mut self, hosts: &[String], briefing: &Briefing) -> Result<()> {
        let host = (briefing.means != Means::Slurm).then(|| hosts[0].clone());
        let bytes = postcard::to_stdvec(&Briefing { host, ..briefing.clone() });
        let ((input, mut writer), log) = (io::pipe()?, File::from(os::Segment::sparse()?));
        writer.write_all(&bytes.expect("plain data serialises"))?;
        let words = command(&briefing.means, hosts)?;
        let pid = self.starter.run(words, [input.as_fd(), log.as_fd(), log.as_fd()])?;
        self.summonses.insert(pid, Summons { hosts: hosts.into(), log, tether: Tether::new(pid)? });
        Ok(())
    }
}

fn command(means: &Means, hosts: &[String]) -> Result<Vec<OsString>> {
    let agent = [std::env::current_exe()?.into_os_string(), FLAG.into()];
    Ok(match means {
        Means::Fork => agent.into(),
        Means::Shell(words) => {
            let line = shlex::bytes::try_join(agent.iter().map(|word| word.as_bytes()));
            let line = line.map_err(|error| Failure::new(1, error.to_string()))?;
            [&words[..], &[hosts[0].clone().into(), OsString::from_vec(line)]].concat()
        }
        Means::Slurm => {
            let (count, list) = (hosts.len(), hosts.join(","));
            // An agent takes all that the job has on its host, beside whatever else runs there.
            let words = format!(
                "srun --mpi=none --overlap --whole --cpu-bind=none --input=all --kill-on-bad-exit=1 \
                 --ntasks-per-node=1 --nodes={count} --ntasks={count} --nodelist={list}"
            );
            words.split_whitespace().map(OsString::from).chain(agent).collect()
        }
    })
}
