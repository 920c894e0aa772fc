//! How jobs are brought to an end: a signal, a moment to act on it, and SIGKILL.

use std::time::Duration;

use nix::sys::signal::{Signal, raise};

use super::hangs::Purpose;
use super::{Alarm, Supervisor};
use crate::failure::{Failure, Result};
use crate::mpiexec::orders::{Order, desertion};
use crate::mpiexec::{NAME, signals};

/// How long ranks may go on after one that had finalized exits with an error.
pub const FINALIZED_GRACE: Duration = Duration::from_secs(3);
/// From SIGTERM to SIGKILL after a failure.
const FAILURE_GRACE: Duration = Duration::from_secs(1);
/// From a signal that we forward to SIGKILL. Longer, because programs save their state on one.
const SIGNAL_GRACE: Duration = Duration::from_secs(5);
/// How long a stalled reader of our output can keep us after we were told to stop.
const READER_GRACE: Duration = Duration::from_secs(3);

impl Supervisor {
    /// Makes `failure` the outcome if it is the first, and starts ending the jobs after `delay`.
    pub(super) fn fail(&mut self, failure: Failure, delay: Duration) {
        // Ranks are expected to die of a signal that we forwarded; the others keep their grace.
        if !self.interrupted && (self.verdict.is_none() || delay.is_zero()) {
            self.condemn(failure);
            if !self.terminated {
                self.terminated = delay.is_zero();
                self.set_alarm(delay, Alarm::Terminate);
            }
        }
    }

    /// Ends a job that has failed, and all others if any could be waiting for it.
    pub(super) fn fail_job(&mut self, number: u32, failure: Failure) {
        let Some(job) = self.jobs.get(&number) else { return };
        if let Some(spawner) = job.spawner.filter(|spawner| !spawner.is_answered) {
            // Not all its ranks have joined, so this is only its spawner's error.
            self.kill(number);
            self.order(spawner.host, Order::Answer(spawner.number, Err(failure.text)));
            self.dismiss(number, false);
        } else if self.verdict.is_none() && job.is_independent() {
            self.discard(number);
            self.note_loss(&failure);
        } else {
            self.fail(failure, Duration::ZERO);
        }
    }

    /// Reports a failure that the other jobs outlive.
    pub(super) fn note_loss(&mut self, failure: &Failure) {
        failure.report(NAME);
        self.first_loss.get_or_insert(failure.status);
    }

    pub(super) fn discard(&mut self, number: u32) {
        self.kill(number);
        self.dismiss(number, false);
    }

    fn kill(&mut self, number: u32) {
        let hosts = self.jobs.get(&number).map(|job| job.hosts.clone()).unwrap_or_default();
        self.order_all(&hosts, &Order::Kill(number));
    }

    fn condemn(&mut self, failure: Failure) {
        self.serving_parent = false;
        self.verdict.get_or_insert(failure);
        self.jobs.retain(|_, job| job.draft.is_none());
    }

    pub(super) fn ring(&mut self, alarm: Alarm) -> Result<()> {
        match alarm {
            Alarm::Timeout { seconds } => self.survey(Purpose::Timeout { seconds }),
            Alarm::Deserted(seat) => {
                if self.jobs.get(&seat.job).is_some_and(|job| job.is_deserted(seat.rank)) {
                    self.settle(seat.job, Err(desertion(seat)));
                }
            }
            Alarm::Unanswered { host, seconds } => {
                self.give_up_on(host, &format!("no answer in {seconds} s (OXMPI_START_TIMEOUT)"));
            }
            Alarm::Watch => self.look_for_deadlock(),
            Alarm::Survey(number) => self.close_survey(number),
            Alarm::Terminate => self.stop_with(Signal::SIGTERM, FAILURE_GRACE),
            Alarm::Kill => {
                Vec::from_iter(self.jobs.keys().copied()).into_iter().for_each(|it| self.kill(it))
            }
            Alarm::GiveUp => {
                self.has_given_up = true;
                self.status = self.status.or(self.verdict.as_ref().map(|verdict| verdict.status));
            }
        }
        Ok(())
    }

    /// Ends the jobs, and exits soon whatever the reader of our output does.
    pub(super) fn fail_promptly(&mut self, failure: Failure) {
        self.set_alarm(FAILURE_GRACE + READER_GRACE, Alarm::GiveUp);
        self.fail(failure, Duration::ZERO);
    }

    pub(super) fn take_signals(&mut self) -> Result<()> {
        while let Some(signal) = self.agent.signals.next()? {
            match signal {
                Signal::SIGCHLD => self.agent.reap(),
                Signal::SIGINT if self.interrupted => self.set_alarm(Duration::ZERO, Alarm::Kill),
                signal if signals::FATAL.contains(&signal) => self.interrupt(signal),
                Signal::SIGTSTP => {
                    self.forward(Signal::SIGTSTP);
                    raise(Signal::SIGSTOP)?;
                }
                signal => self.forward(signal),
            }
        }
        Ok(())
    }

    fn interrupt(&mut self, signal: Signal) {
        if !std::mem::replace(&mut self.interrupted, true) {
            let text = format!("ended the job on {}", signals::describe(signal as i32));
            self.condemn(Failure::new(128 + signal as u8, text));
            let grace = if self.jobs.is_empty() { Duration::ZERO } else { SIGNAL_GRACE };
            self.stop_with(signal, grace);
            self.set_alarm(grace + READER_GRACE, Alarm::GiveUp);
        }
    }

    fn stop_with(&mut self, signal: Signal, grace: Duration) {
        self.forward(signal);
        // A stopped rank could not act on it.
        self.forward(Signal::SIGCONT);
        self.set_alarm(grace, Alarm::Kill);
    }

    fn forward(&mut self, signal: Signal) {
        self.order_all(&self.fleet.manned(), &Order::Signal(signal as i32));
    }
}
