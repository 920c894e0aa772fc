//! Being the launcher of a process that was started without one, and wants to spawn.

use std::io;
use std::os::fd::AsFd;

use bootstrap::protocol::Report;
use bootstrap::{Link, settings};

use super::{Event, Supervisor};
use crate::failure::{Failure, Result};
use crate::mpiexec::hosts::Means;
use crate::mpiexec::output::Style;
use crate::mpiexec::watchlist::Token;

impl Supervisor {
    /// The process is at the other end of our standard input.
    pub fn serve_lone_parent() -> Result<u8> {
        let parent = Link::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut supervisor = Self::new(0, Style::default(), Means::choose(None, None)?)?;
        supervisor.universe_size = settings::UNIVERSE_SIZE.get()?;
        supervisor.list.add(Link::from(parent.socket().try_clone()?), Event::Parent)?;
        supervisor.serving_parent = true;
        // The parent is job 0.
        supervisor.jobs_started = 1;
        parent.send(&supervisor.agent.key())?;
        let status = supervisor.run()?;
        // A parent that is still listening exits with it.
        let _ = parent.send(&status);
        Ok(status)
    }

    pub(super) fn hear_from_parent(&mut self, token: Token) -> Result<()> {
        let report = self.list.link(token).try_receive();
        if let Ok(None) = report {
            return Ok(());
        }
        self.list.remove(token);
        self.serving_parent = false;
        match report {
            Ok(Some(Report::Finalized)) => Ok(()),
            _ if self.jobs.is_empty() => Ok(()),
            _ => Err(Failure::new(1, "ended the spawned processes, because their parent has gone")),
        }
    }
}
