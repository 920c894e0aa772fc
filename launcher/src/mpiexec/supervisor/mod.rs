//! The event loop that runs jobs and decides how they ended.

mod ending;
mod hangs;
mod requests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use bootstrap::protocol::{Program, Seat, default_universe_size};
use bootstrap::{Door, Key, Link, PortName, settings};
use nix::sys::signalfd::SignalFd;
use nix::unistd::Pid;

use super::job::{Circumstances, Job};
use super::options::Options;
use super::output::{Output, Style};
use super::start::{Placement, Starter};
use super::watchlist::{Event, Watchlist};
use super::wiring::Wiring;
use super::{input, signals};
use crate::diagnosis::mistakes::Mistakes;
use crate::failure::{Failure, Result};
use crate::profile::Profiler;

/// How long a script has to pass on the status of an MPI program that died under it.
const SCRIPT_GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Alarm {
    Timeout {
        seconds: u32,
    },
    Deserted {
        job: u32,
        rank: u32,
    },
    /// Look for a deadlock.
    Watch,
    Terminate,
    Kill,
    /// Stop waiting for a reader of our output.
    GiveUp,
}

pub struct Supervisor {
    list: Watchlist,
    door: Door,
    signals: SignalFd,
    starter: Starter,
    output: Output,
    alarms: BinaryHeap<Reverse<(Instant, Alarm)>>,
    jobs: BTreeMap<u32, Job>,
    jobs_started: u32,
    /// The ranks whose fate matters; those of a discarded job are not among them.
    seats: HashMap<Pid, Seat>,
    /// Who waits to hear that all ranks of a spawned job have joined.
    spawners: HashMap<u32, Link>,
    hangs: hangs::Hangs,
    /// There are some under `--check`.
    mistakes: Option<Mistakes>,
    profiler: Option<Profiler>,
    usable_cpus: u32,
    universe_size: Option<u32>,
    /// Whether a lone process that started us may still spawn.
    serving_parent: bool,
    /// The first failure that concerns everyone. From then on we are ending all jobs.
    verdict: Option<Failure>,
    /// The status of the first spawned job that failed after it had parted from the others.
    first_loss: Option<u8>,
    /// Whether SIGTERM is on its way to the ranks because of a failure.
    terminated: bool,
    /// Whether we were told to stop by a signal.
    interrupted: bool,
    /// The exit status, once there is nothing left to wait for.
    done: Option<u8>,
}

impl Supervisor {
    fn new(ranks: u64, universe_size: Option<u32>, style: Style) -> Result<Self> {
        let signals = signals::intercept()?;
        let key = Key::random()?;
        let starter = Starter::new(key, ranks)?;
        starter.check_room(ranks)?;
        let (door, output) = (Door::open(key)?, Output::start(style)?);
        let mut list = Watchlist::new()?;
        list.watch(&door, Event::Door)?;
        list.watch(&signals, Event::Signal)?;
        list.watch(&output, Event::Drained)?;
        Ok(Self {
            list,
            door,
            signals,
            starter,
            output,
            alarms: BinaryHeap::new(),
            jobs: BTreeMap::new(),
            jobs_started: 0,
            seats: HashMap::new(),
            spawners: HashMap::new(),
            hangs: hangs::Hangs::default(),
            mistakes: None,
            profiler: None,
            usable_cpus: os::cpus::usable(),
            universe_size,
            serving_parent: false,
            verdict: None,
            first_loss: None,
            terminated: false,
            interrupted: false,
            done: None,
        })
    }

    /// Starts the job that the command line describes.
    pub fn launch(options: &Options) -> Result<Self> {
        settings::check()?;
        let ranks = count_ranks(&options.programs);
        if let Some(reader) = options.reader.filter(|&reader| u64::from(reader) >= ranks) {
            return Err(Failure::usage(format!("-stdin: a job of {ranks} has no rank {reader}")));
        }
        let universe_size = options.universe_size.or(settings::UNIVERSE_SIZE.get()?);
        let mut supervisor = Self::new(ranks, universe_size, options.output.clone())?;
        if let Some(confined) = options.binding.cpu_count() {
            supervisor.usable_cpus = supervisor.usable_cpus.min(confined);
        }
        if let Some(seconds @ 1..) = options.timeout.or(settings::TIMEOUT.get()?) {
            supervisor.set_alarm(Duration::from_secs(seconds.into()), Alarm::Timeout { seconds });
        }
        supervisor.watch_for_hangs(options)?;
        supervisor.mistakes = options.check.then(Mistakes::default);
        supervisor.profiler = Profiler::new(&options.profile, options.title())?;
        let input = options.reader.map(|_| input::open()).transpose()?;
        let input = options.reader.zip(input.as_ref().map(AsFd::as_fd));
        let placement = Placement { binding: &options.binding, input };
        supervisor.start_job(&options.programs, &placement, None)?;
        Ok(supervisor)
    }

    fn start_job(
        &mut self,
        programs: &[Program],
        placement: &Placement<'_>,
        parent_port: Option<PortName>,
    ) -> Result<u32> {
        let size = count_ranks(programs);
        let all = size + self.seats.len() as u64 + u64::from(self.serving_parent);
        self.starter.check_room(all)?;
        let crowded = all > self.usable_cpus.into();
        let universe_size =
            self.universe_size.unwrap_or(default_universe_size(self.usable_cpus, size as u32));
        let checked = self.mistakes.is_some();
        let circumstances = Circumstances { universe_size, crowded, checked, parent_port };
        let number = self.jobs_started;
        let (mut job, mut sources) = (Job::new(number, size as u32, circumstances), Vec::new());
        job.wiring = Wiring::on_one_host(programs, job.size)?;
        self.jobs_started += 1;
        let started = self.starter.start(&mut job, programs, placement, &mut sources);
        started.inspect_err(|_| job.kill(&mut self.list))?;
        self.output.add(sources);
        self.seats.extend(job.processes());
        self.jobs.insert(number, job);
        Ok(number)
    }

    /// Serves the jobs until they have ended and their output is out. Gives the exit status.
    pub fn run(mut self) -> Result<u8> {
        loop {
            if self.jobs.is_empty() && !self.serving_parent && !self.output.is_finishing() {
                self.conclude()?;
            }
            let alarm = self.alarms.peek().map(|Reverse((time, _))| *time);
            let due = alarm.is_some_and(|time| time <= Instant::now());
            let event = if due { None } else { self.list.next(alarm)? };
            if let Err(failure) = self.handle(event) {
                self.fail(failure, Duration::ZERO);
            }
            if let Some(status) = self.done {
                return Ok(status);
            }
        }
    }

    /// Says all that is left to say once the jobs have ended. The verdict comes last.
    fn conclude(&mut self) -> Result<()> {
        let (mut last_words, mut failures) = (Vec::new(), Vec::from_iter(self.verdict.take()));
        if let Some(profiler) = self.profiler.take() {
            profiler.conclude(&mut last_words, &mut failures);
        }
        if let Some(mistakes) = self.mistakes.take() {
            mistakes.conclude(&mut last_words, &mut failures);
        }
        last_words.extend(failures.iter().rev().map(|failure| failure.text.clone()));
        self.verdict = failures.into_iter().next();
        Ok(self.output.finish(last_words)?)
    }

    fn handle(&mut self, event: Option<Event>) -> Result<()> {
        match event {
            Some(Event::Door) => self.admit(),
            Some(Event::Request(token)) => self.serve(token),
            Some(Event::Lifeline(seat)) => self.hear_from(seat),
            Some(Event::Parent(token)) => self.hear_from_parent(token),
            Some(Event::Signal) => self.take_signals(),
            Some(Event::Status) => self.show_status(),
            Some(Event::Drained) => {
                let lost = self.first_loss.unwrap_or(u8::from(!self.output.was_all_written()));
                self.done = Some(self.verdict.as_ref().map_or(lost, |verdict| verdict.status));
                Ok(())
            }
            None => self.alarms.pop().map_or(Ok(()), |Reverse((_, alarm))| self.ring(alarm)),
        }
    }

    fn set_alarm(&mut self, after: Duration, alarm: Alarm) {
        self.alarms.push(Reverse((Instant::now() + after, alarm)));
    }

    fn hear_from(&mut self, Seat { job: number, rank }: Seat) -> Result<()> {
        let job = self.jobs.get_mut(&number).expect("a lifeline closes with its job");
        let heard = job.listen(rank, &mut self.list);
        if job.is_deserted(rank) {
            self.set_alarm(SCRIPT_GRACE, Alarm::Deserted { job: number, rank });
        }
        self.settle(number, heard)
    }

    fn reap(&mut self) -> Result<()> {
        while let Some((pid, status)) = os::process::reap() {
            if let Some(seat) = self.seats.remove(&pid) {
                self.note_exit(seat, status)?;
            }
        }
        Ok(())
    }

    fn note_exit(&mut self, Seat { job: number, rank }: Seat, status: ExitStatus) -> Result<()> {
        let job = self.jobs.get_mut(&number).expect("a job outlasts its ranks");
        job.note_exit(rank);
        if let Some(profiler) = &mut self.profiler {
            profiler.close(Seat { job: number, rank });
        }
        let outcome = (job.listen(rank, &mut self.list))
            .and_then(|()| check_status(status, job, rank))
            .and_then(|()| job.check_finalized(rank))
            .and_then(|()| job.check_attendance());
        match outcome {
            // The others are past their last communication too, and may be printing the reason.
            Err(failure)
                if status.code().is_some_and(|code| code != 0) && job.has_finalized(rank) =>
            {
                if job.is_spawned() && self.verdict.is_none() {
                    self.note_loss(&failure);
                } else {
                    self.fail(failure, ending::FINALIZED_GRACE);
                }
                self.settle(number, Ok(()))
            }
            outcome => self.settle(number, outcome),
        }
    }

    /// Acts on the latest news of a job: a failure, the last rank's joining, or its end.
    fn settle(&mut self, number: u32, outcome: Result<()>) -> Result<()> {
        if let Some((job, mistakes)) = self.jobs.get_mut(&number).zip(self.mistakes.as_mut()) {
            for text in
                job.findings.drain(..).filter_map(|(seat, finding)| mistakes.hear(seat, finding))
            {
                self.output.say(text);
            }
        }
        if let Err(failure) = outcome {
            self.fail_job(number, failure);
        }
        let Some(job) = self.jobs.get_mut(&number) else { return Ok(()) };
        if job.is_complete()
            && let Some(spawner) = self.spawners.remove(&number)
        {
            requests::answer_spawn(&spawner, Ok(()));
            job.spawner = Some(spawner);
        }
        if job.running == 0 && self.verdict.is_none() {
            self.jobs.remove(&number).map_or(Ok(()), |job| job.retire(&mut self.list))?;
        } else if job.running == 0 && job.holding == 0 {
            self.jobs.remove(&number);
        }
        Ok(())
    }
}

fn count_ranks(programs: &[Program]) -> u64 {
    programs.iter().map(|program| u64::from(program.count)).sum()
}

fn check_status(status: ExitStatus, job: &Job, rank: u32) -> Result<()> {
    let who = || job.name(rank);
    let place = || job.last_call(rank).map(|call| format!(", in {call}")).unwrap_or_default();
    match (status.signal(), status.code().unwrap_or(0)) {
        (Some(signal), _) => {
            let (cause, host) = (signals::describe(signal), os::host::name());
            let text = format!("{} was killed by {cause} on host {host}{}", who(), place());
            Err(Failure::new(128 + signal as u8, text))
        }
        (None, 0) => Ok(()),
        // The status with which the loader gives up.
        (None, code @ 127) => {
            let advice = "If a library or symbol is missing, `oxmpi info PROGRAM` says what to do";
            Err(Failure::new(code as u8, format!("{} exited with code {code}. {advice}", who())))
        }
        (None, code) => {
            Err(Failure::new(code as u8, format!("{} exited with code {code}{}", who(), place())))
        }
    }
}
