//! What processes ask of the launcher: a seat, or a new job.

use std::io;
use std::os::fd::AsFd;

use bootstrap::protocol::{JoinReply, Report, Request, Seat, SpawnReply};
use bootstrap::{Link, settings};

use super::Supervisor;
use crate::failure::{Failure, Result};
use crate::mpiexec::binding::Binding;
use crate::mpiexec::output::Style;
use crate::mpiexec::start::Placement;
use crate::mpiexec::watchlist::{Event, Token};

impl Supervisor {
    /// Runs as the launcher of the lone process on our standard input, which wants to spawn.
    pub fn serve_lone_parent() -> Result<u8> {
        let parent = Link::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut supervisor = Self::new(0, settings::UNIVERSE_SIZE.get()?, Style::default())?;
        supervisor.list.add(Link::from(parent.socket().try_clone()?), Event::Parent)?;
        supervisor.serving_parent = true;
        // The parent is job 0.
        supervisor.jobs_started = 1;
        parent.send(&supervisor.door.key())?;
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

    pub(super) fn admit(&mut self) -> Result<()> {
        // A door that fails stays readable, so there is no carrying on.
        let admitted = self.door.try_admit().inspect_err(|_| self.list.unwatch(&self.door))?;
        if let Some(caller) = admitted {
            self.list.add(caller, Event::Request)?;
        }
        Ok(())
    }

    pub(super) fn serve(&mut self, token: Token) -> Result<()> {
        let Some(request) = self.list.link(token).try_receive().transpose() else { return Ok(()) };
        let caller = self.list.remove(token);
        match request {
            Ok(Request::Join(seat)) => self.join(seat, caller),
            Ok(Request::Spawn { .. }) if self.verdict.is_some() => Ok(()),
            Ok(Request::Spawn { programs, parent_port }) => {
                let placement = Placement { binding: &Binding::none(), input: None };
                match self.start_job(&programs, &placement, Some(parent_port)) {
                    Ok(number) => drop(self.spawners.insert(number, caller)),
                    Err(failure) => answer_spawn(&caller, Err(failure.text)),
                }
                Ok(())
            }
            // The caller has died, or will report that we hung up.
            Err(_) => Ok(()),
        }
    }

    fn join(&mut self, Seat { job: number, rank }: Seat, caller: Link) -> Result<()> {
        let Some(job) = self.jobs.get_mut(&number).filter(|job| job.has_rank(rank)) else {
            // Something that a rank of a finished job left running.
            return caller.send(&JoinReply::Taken).or(Ok(()));
        };
        let outcome = (job.listen(rank, &mut self.list))
            .and_then(|()| if job.is_deserted(rank) { Err(job.desertion(rank)) } else { Ok(()) })
            .and_then(|()| Ok(job.seat(rank, caller, &mut self.list, self.profiler.as_mut())?))
            .and_then(|()| job.check_attendance());
        self.hangs.own_jobs.extend(job.world_of(rank));
        self.settle(number, outcome)
    }
}

pub(super) fn answer_spawn(spawner: &Link, reply: SpawnReply) {
    // A spawner that has died is noticed by its lifeline.
    let _ = spawner.send(&reply);
}
