//! Watching the jobs for a deadlock, and showing what they wait for.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use bootstrap::JobId;

use super::{Alarm, Event, Supervisor};
use crate::diagnosis::status::Desk;
use crate::diagnosis::{Finding, Member, Policy, Scene, TICK, Watch};
use crate::failure::{Failure, Result};
use crate::mpiexec::options::Options;
use crate::mpiexec::orders::Order;

/// The exit status of a job that was ended as a deadlock.
const DEADLOCKED: u8 = 123;
/// As for the `timeout` command.
const TIMED_OUT: u8 = 124;
/// How long a picture waits for the hosts' parts of it.
const SURVEY_TIME: Duration = Duration::from_secs(2);

/// Why the agents are asked what their ranks are doing.
pub(super) enum Purpose {
    /// Only the host that last had a free rank is asked, which spares all the others a wake-up.
    Sample,
    Deadlock,
    Timeout {
        seconds: u32,
    },
    Status(UnixStream),
}

struct Survey {
    purpose: Purpose,
    awaited: Vec<usize>,
    members: Vec<Member>,
    /// Whether a host has said only that one of its ranks is free.
    is_moot: bool,
}

#[derive(Default)]
pub(super) struct Hangs {
    /// Every job that a rank has joined, ended ones included.
    pub(super) own_jobs: HashSet<JobId>,
    policy: Policy,
    watch: Watch,
    surveys: HashMap<u64, Survey>,
    surveys_begun: u64,
    busy_host: Option<usize>,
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

    pub(super) fn look_for_deadlock(&mut self) {
        if self.verdict.is_none() {
            self.survey(if self.hangs.busy_host.is_some() {
                Purpose::Sample
            } else {
                Purpose::Deadlock
            });
        }
    }

    pub(super) fn show_status(&mut self) -> Result<()> {
        match self.hangs.desk.as_ref().map_or(Ok(None), Desk::next_caller) {
            Ok(caller) => {
                caller.into_iter().for_each(|caller| self.survey(Purpose::Status(caller)))
            }
            // A desk that fails stays readable, and is no reason to end the job.
            Err(_) => _ = self.hangs.desk.take().inspect(|desk| self.list.poller.remove(desk)),
        }
        Ok(())
    }

    pub(super) fn survey(&mut self, purpose: Purpose) {
        self.hangs.surveys_begun += 1;
        let (survey, roll_call) = (self.hangs.surveys_begun, self.hangs.watch.roll_calls);
        let in_any_case = !matches!(purpose, Purpose::Sample | Purpose::Deadlock);
        let hosts = match purpose {
            Purpose::Sample => Vec::from_iter(self.hangs.busy_host.take()),
            _ => self.fleet.manned(),
        };
        self.order_all(&hosts, &Order::Look { survey, roll_call, in_any_case });
        if in_any_case {
            self.set_alarm(SURVEY_TIME, Alarm::Survey(survey));
        }
        self.hangs
            .surveys
            .insert(survey, Survey { purpose, awaited: hosts, members: vec![], is_moot: false });
    }

    pub(super) fn note_seen(&mut self, number: u64, host: usize, members: Option<Vec<Member>>) {
        let Some(survey) = self.hangs.surveys.get_mut(&number) else { return };
        survey.awaited.retain(|&other| other != host);
        match members {
            Some(members) => survey.members.extend(members),
            None => (survey.is_moot, self.hangs.busy_host) = (true, Some(host)),
        }
        if survey.awaited.is_empty() {
            self.close_survey(number);
        }
    }

    pub(super) fn close_survey(&mut self, number: u64) {
        let Some(Survey { purpose, awaited, mut members, is_moot }) =
            self.hangs.surveys.remove(&number)
        else {
            return;
        };
        members.sort_by_key(|member| member.seat);
        let scene = || Scene::read(&members, &self.hangs.own_jobs);
        let silent = awaited
            .iter()
            .map(|&it| format!("\n  host {} does not answer", self.fleet.hosts[it].name));
        let silent: String = silent.collect();
        match purpose {
            Purpose::Sample if !is_moot => self.survey(Purpose::Deadlock),
            Purpose::Sample | Purpose::Deadlock => {
                self.set_alarm(TICK, Alarm::Watch);
                self.judge(if is_moot { &[] } else { &members });
            }
            Purpose::Timeout { seconds } => {
                let headline = format!("the job timed out after {seconds} s");
                let text = if self.hangs.own_jobs.is_empty() {
                    headline
                } else {
                    scene().picture(&headline)
                };
                self.fail_promptly(Failure::new(TIMED_OUT, text + &silent));
            }
            Purpose::Status(mut caller) => {
                let scene = scene();
                let text = scene.picture(&self.hangs.title) + &silent + &scene.traffic();
                // A caller that has left is its own concern.
                let _ = caller.write_all(text.as_bytes());
            }
        }
    }

    /// Takes one look for a deadlock. No members mean that some rank is free.
    fn judge(&mut self, members: &[Member]) {
        let Hangs { own_jobs, policy, watch, .. } = &mut self.hangs;
        let (policy, last_call) = (*policy, watch.roll_calls);
        let finding = watch.tick(members, || Scene::has_doubts(members, own_jobs));
        let Some(finding) = finding.filter(|_| self.verdict.is_none()) else {
            let call = Some(watch.roll_calls).filter(|&call| call != last_call);
            call.inspect(|&call| self.order_all(&self.fleet.manned(), &Order::CallRoll(call)));
            return;
        };
        let scene = Scene::read(members, own_jobs);
        if let Some(mistakes) = &mut self.mistakes
            && finding == Finding::Proved
            && scene.holds_sends()
        {
            mistakes.note_standstill(&scene);
            return self.order_all(&self.fleet.manned(), &Order::AllowBuffering);
        }
        let what = match finding {
            _ if policy == Policy::Off => return,
            Finding::Proved => "deadlock: every rank is blocked, and no message is on its way",
            Finding::Suspected => "suspected deadlock: every rank has been blocked for 10 s",
        };
        let mut text = scene.picture(what) + &scene.doubts();
        if self.mistakes.is_some() && scene.is_any_in_collective() {
            text += "\n  under --check, a collective waits for all its members, as MPI allows";
        }
        if policy.ends(finding) {
            self.fail(Failure::new(DEADLOCKED, text), Duration::ZERO);
        } else {
            self.agent.output.say(text + "\n  the job is left running");
        }
    }
}
