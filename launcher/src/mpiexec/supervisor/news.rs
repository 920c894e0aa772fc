//! What follows from the agents' news.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use bootstrap::protocol::{Gravity, Report, Seat, abort_status};

use super::fleet::HERE;
use super::job::{Draft, Spawner};
use super::{Alarm, Supervisor, ending};
use crate::diagnosis::mistakes;
use crate::failure::{Failure, Result};
use crate::mpiexec::binding::Binding;
use crate::mpiexec::hosts::count_ranks;
use crate::mpiexec::orders::{News, Order, name};

/// How long a script has to pass on the status of an MPI program that died under it.
const SCRIPT_GRACE: Duration = Duration::from_millis(500);

impl Supervisor {
    /// News of a job that has been dismissed is stale, but for its accounts.
    pub(super) fn hear(&mut self, host: usize, news: News) {
        let of_host = |Failure { status, text }| match &self.fleet.hosts[host].name {
            name if host != HERE => Failure::new(status, format!("on host {name}: {text}")),
            _ => Failure::new(status, text),
        };
        match news {
            News::Joined(Seat { job: number, rank }, process) => {
                self.hangs.own_jobs.insert(process.job);
                if let Some(outcome) = self.jobs.get_mut(&number).map(|job| job.note_joined(rank)) {
                    self.settle(number, outcome);
                }
            }
            News::Report(seat, report) if self.jobs.contains_key(&seat.job) => {
                let outcome = self.take_report(seat, report);
                self.settle(seat.job, outcome);
            }
            News::Left(seat) if let Some(job) = self.jobs.get_mut(&seat.job) => {
                job.note_left(seat.rank);
                if job.is_deserted(seat.rank) {
                    self.set_alarm(SCRIPT_GRACE, Alarm::Deserted(seat));
                }
                self.settle(seat.job, Ok(()));
            }
            News::Account(seat, process, mut account)
                if let Some(profiler) = &mut self.profiler =>
            {
                account.shift(
                    self.fleet.introduction(host).epoch - self.fleet.introduction(HERE).epoch,
                );
                profiler.file(seat, process, account);
            }
            News::Exited(seat, status, call) => {
                self.note_exit(seat, ExitStatus::from_raw(status), host, call)
            }
            News::Failed(number, failure) if self.jobs.contains_key(&number) => {
                self.fail_to_start(number, of_host(failure));
            }
            News::Broke(failure) => self.fail(of_host(failure), Duration::ZERO),
            News::Spawn(number, programs, _) if let Err(failure) = count_ranks(&programs) => {
                self.order(host, Order::Answer(number, Err(failure.text)));
                self.order(host, Order::HangUp(number));
            }
            News::Spawn(number, programs, port) if self.verdict.is_none() => {
                let draft = Draft {
                    programs,
                    binding: Binding::none(),
                    reader: None,
                    parent_port: Some(port),
                };
                self.add_job(draft, Some(Spawner { host, number, is_answered: false }));
            }
            News::Seen(survey, members) => self.note_seen(survey, host, members),
            News::SummonsEnded(names, why) => self.note_summons_ended(&names, &why),
            News::Report(..)
            | News::Left(_)
            | News::Account(..)
            | News::Failed(..)
            | News::Spawn(..) => {}
        }
    }

    /// An abort or a fatal finding is the failure.
    fn take_report(&mut self, seat: Seat, report: Report) -> Result<()> {
        self.jobs.entry(seat.job).and_modify(|job| job.note_report(seat.rank, &report));
        match report {
            Report::Abort { code, text } => {
                let text = format!("{} aborted the job: {}", name(seat), text.trim_end());
                Err(Failure::new(abort_status(code), text))
            }
            Report::Found(finding) if finding.gravity == Gravity::Fatal => {
                self.mistakes.iter_mut().for_each(mistakes::Mistakes::note_fatal);
                Err(mistakes::fatal(seat, &finding))
            }
            Report::Found(finding) => {
                let text = self.mistakes.as_mut().and_then(|mistakes| mistakes.hear(seat, finding));
                text.into_iter().for_each(|text| self.agent.output.say(text));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn note_exit(&mut self, seat: Seat, status: ExitStatus, host: usize, call: Option<String>) {
        let Some(job) = self.jobs.get_mut(&seat.job) else { return };
        match job.note_exit(seat.rank, status, &self.fleet.hosts[host].name, call) {
            // The others are past their last communication too, and may be printing the reason.
            Err(failure)
                if status.code().is_some_and(|code| code != 0) && job.has_finalized(seat.rank) =>
            {
                if job.spawner.is_some() && self.verdict.is_none() {
                    self.note_loss(&failure);
                } else {
                    self.fail(failure, ending::FINALIZED_GRACE);
                }
                self.settle(seat.job, Ok(()));
            }
            outcome => self.settle(seat.job, outcome),
        }
    }

    /// Acts on the latest news of a job: a failure, the last rank's joining, or its end.
    pub(super) fn settle(&mut self, number: u32, outcome: Result<()>) {
        if let Err(failure) = outcome {
            self.fail_job(number, failure);
        }
        let Some(job) = self.jobs.get_mut(&number) else { return };
        let (is_complete, running, holding) = (job.is_complete(), job.running, job.holding);
        if let Some(spawner) = job.spawner.as_mut().filter(|it| is_complete && !it.is_answered) {
            spawner.is_answered = true;
            let (host, order) = (spawner.host, Order::Answer(spawner.number, Ok(())));
            self.order(host, order);
        }
        if running == 0 && (self.verdict.is_none() || holding == 0) {
            self.dismiss(number, self.verdict.is_none());
        }
    }

    pub(super) fn dismiss(&mut self, number: u32, ended_well: bool) {
        if let Some(job) = self.jobs.remove(&number) {
            self.order_all(&job.hosts, &Order::Dismiss { job: number, ended_well });
            // It was kept waiting in case the job never met its parents.
            job.spawner.inspect(|spawner| self.order(spawner.host, Order::HangUp(spawner.number)));
        }
    }
}
