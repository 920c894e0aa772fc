//! How jobs are brought to an end: a signal, a moment to act on it, and SIGKILL.

use std::time::Duration;

use nix::sys::signal::{Signal, raise};

use super::{Alarm, Supervisor, requests};
use crate::failure::{Failure, Result};
use crate::mpiexec::{NAME, signals};

/// How long ranks may go on after one that had finalized exits with an error.
pub const FINALIZED_GRACE: Duration = Duration::from_secs(3);
/// From SIGTERM to SIGKILL after a failure.
const FAILURE_GRACE: Duration = Duration::from_secs(1);
/// From a signal that we forward to SIGKILL. Longer, because programs save their state on one.
const SIGNAL_GRACE: Duration = Duration::from_secs(5);
/// How long a stalled reader of our output can keep us after we were told to stop.
const READER_GRACE: Duration = Duration::from_secs(3);
/// As for the `timeout` command.
const TIMED_OUT: u8 = 124;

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
        if let Some(spawner) = self.spawners.remove(&number) {
            // Not all its ranks have joined, so this is only its spawner's error.
            self.discard(number);
            requests::answer_spawn(&spawner, Err(failure.text));
        } else if self.verdict.is_none()
            && self.jobs.get_mut(&number).is_some_and(|job| job.is_independent(&mut self.list))
        {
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

    fn discard(&mut self, number: u32) {
        if let Some(mut job) = self.jobs.remove(&number) {
            job.kill(&mut self.list);
            for (pid, _) in job.processes() {
                self.seats.remove(&pid);
            }
        }
    }

    fn condemn(&mut self, failure: Failure) {
        self.serving_parent = false;
        self.verdict.get_or_insert(failure);
    }

    pub(super) fn ring(&mut self, alarm: Alarm) -> Result<()> {
        match alarm {
            Alarm::Timeout { seconds } => {
                self.set_alarm(FAILURE_GRACE + READER_GRACE, Alarm::GiveUp);
                return Err(Failure::new(
                    TIMED_OUT,
                    self.with_picture(format!("the job timed out after {seconds} s")),
                ));
            }
            Alarm::Deserted { job: number, rank } => {
                if let Some(job) = self.jobs.get(&number).filter(|job| job.is_deserted(rank)) {
                    return self.settle(number, Err(job.desertion(rank)));
                }
            }
            Alarm::Watch => return self.look_for_deadlock(),
            Alarm::Terminate => self.stop_with(Signal::SIGTERM, FAILURE_GRACE),
            Alarm::Kill => {
                self.jobs.values_mut().for_each(|job| job.kill(&mut self.list));
                self.jobs.retain(|_, job| job.running > 0);
            }
            Alarm::GiveUp => self.done = self.verdict.as_ref().map(|verdict| verdict.status),
        }
        Ok(())
    }

    pub(super) fn take_signals(&mut self) -> Result<()> {
        while let Some(received) = self.signals.read_signal()? {
            match Signal::try_from(received.ssi_signo as i32)? {
                Signal::SIGCHLD => self.reap()?,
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

    fn forward(&self, signal: Signal) {
        self.jobs.values().for_each(|job| job.signal(signal));
    }
}
