//! Watching the jobs for a deadlock, and showing what they wait for.

use std::collections::HashSet;

use bootstrap::{Board, JobId};

use super::{Alarm, Supervisor};
use crate::diagnosis::status::Desk;
use crate::diagnosis::{Finding, Member, Policy, Scene, TICK, Watch};
use crate::failure::{Failure, Result};
use crate::mpiexec::job::Job;
use crate::mpiexec::options::Options;
use crate::mpiexec::watchlist::Event;

/// The exit status of a job that was ended as a deadlock.
const DEADLOCKED: u8 = 123;

#[derive(Default)]
pub(super) struct Hangs {
    /// Every job that a rank has joined, ended ones included.
    pub(super) own_jobs: HashSet<JobId>,
    policy: Policy,
    watch: Watch,
    desk: Option<Desk>,
    /// The programs, for `oxmpi status`.
    title: String,
}

impl Supervisor {
    pub(super) fn watch_for_hangs(&mut self, options: &Options) -> Result<()> {
        self.hangs.title = options.title();
        self.hangs.policy = options.deadlock;
        if options.deadlock != Policy::Off || options.check {
            self.set_alarm(TICK, Alarm::Watch);
        }
        // A launcher in another pid namespace may have the name. The job runs without it.
        self.hangs.desk = Desk::open().ok();
        if let Some(desk) = &self.hangs.desk {
            self.list.watch(desk, Event::Status)?;
        }
        Ok(())
    }

    pub(super) fn look_for_deadlock(&mut self) -> Result<()> {
        if self.verdict.is_some() {
            return Ok(());
        }
        self.set_alarm(TICK, Alarm::Watch);
        let members: Vec<_> = self.jobs.values().flat_map(Job::members).collect();
        let Hangs { own_jobs, policy, watch, .. } = &mut self.hangs;
        let Some(finding) = watch.tick(&members, || Scene::has_doubts(&members, own_jobs)) else {
            return Ok(());
        };
        let scene = Scene::read(&members, own_jobs);
        if let Some(mistakes) = &mut self.mistakes
            && finding == Finding::Proved
            && scene.holds_sends()
        {
            mistakes.note_standstill(&scene);
            members.iter().filter_map(Member::board).for_each(Board::allow_buffering);
            return Ok(());
        }
        if *policy == Policy::Off {
            return Ok(());
        }
        let what = match finding {
            Finding::Proved => "deadlock: every rank is blocked, and no message is on its way",
            Finding::Suspected => "suspected deadlock: every rank has been blocked for 10 s",
        };
        let mut text = scene.picture(what) + &scene.doubts();
        if self.mistakes.is_some() && scene.is_any_in_collective() {
            text += "\n  under --check, a collective waits for all its members, as MPI allows";
        }
        if policy.ends(finding) {
            return Err(Failure::new(DEADLOCKED, text));
        }
        self.output.say(text + "\n  the job is left running");
        Ok(())
    }

    /// `headline`, and the picture if any rank has called `MPI_Init`.
    pub(super) fn with_picture(&self, headline: String) -> String {
        if self.hangs.own_jobs.is_empty() { headline } else { self.scene().picture(&headline) }
    }

    pub(super) fn show_status(&mut self) -> Result<()> {
        let picture = || {
            let scene = self.scene();
            scene.picture(&self.hangs.title) + &scene.traffic()
        };
        // A desk that fails stays readable, and is no reason to end the job.
        if self.hangs.desk.as_ref().is_some_and(|desk| desk.serve(picture).is_err()) {
            self.hangs.desk.take().inspect(|desk| self.list.unwatch(desk));
        }
        Ok(())
    }

    fn scene(&self) -> Scene {
        let members: Vec<Member> = self.jobs.values().flat_map(Job::members).collect();
        Scene::read(&members, &self.hangs.own_jobs)
    }
}
