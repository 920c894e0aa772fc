//! The event loop that runs jobs and decides how they ended.

mod adoption;
mod ending;
mod fleet;
mod hangs;
mod job;
mod launch;
mod news;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use bootstrap::protocol::Seat;
use bootstrap::settings;

use self::fleet::{Fleet, HERE};
use self::job::{Draft, Job};
use super::agent::Agent;
use super::hosts::{Dealer, Means, count_ranks};
use super::input;
use super::options::Options;
use super::orders::Order;
use super::output::Style;
use super::watchlist::{Token, Watchlist};
use crate::diagnosis::mistakes::Mistakes;
use crate::failure::{Failure, Result};
use crate::profile::Profiler;

/// How long ssh or srun has to end by itself, once all output is out.
const SUMMONS_GRACE: Duration = Duration::from_secs(2);

/// What a descriptor's being readable means.
#[derive(Clone, Copy, Debug)]
enum Event {
    /// Our own host's agent has something to do.
    Agent,
    Signal,
    /// `oxmpi status` is asking.
    Status,
    /// All output has been written.
    Drained,
    /// Another host's agent is calling.
    Door,
    /// It says what for, on the link with this token.
    Greeting(Token),
    /// The agent of the host at this place in the fleet has news.
    News(usize),
    /// The lifeline of the lone process that started us.
    Parent(Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Alarm {
    Timeout {
        seconds: u32,
    },
    Deserted(Seat),
    /// The agent of a host should have called.
    Unanswered {
        host: usize,
        seconds: u32,
    },
    /// Look for a deadlock.
    Watch,
    /// Make do with the answers to a survey that have come.
    Survey(u64),
    Terminate,
    Kill,
    /// Stop waiting for a reader of our output, or for ssh.
    GiveUp,
}

pub struct Supervisor {
    list: Watchlist<Event>,
    agent: Agent,
    fleet: Fleet,
    dealer: Dealer,
    /// Standard input, until the host of the rank that reads it has taken it.
    input: Option<OwnedFd>,
    alarms: BinaryHeap<Reverse<(Instant, Alarm)>>,
    jobs: BTreeMap<u32, Job>,
    jobs_started: u32,
    hangs: hangs::Hangs,
    /// There are some under `--check`.
    mistakes: Option<Mistakes>,
    profiler: Option<Profiler>,
    /// How many CPUs of each host the flags confine the job to, if they do.
    cpu_limit: Option<u32>,
    universe_size: Option<u32>,
    slots: u32,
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
    /// The exit status, once all output is out.
    status: Option<u8>,
    has_given_up: bool,
}

impl Supervisor {
    fn new(ranks: u64, style: Style, means: Means) -> Result<Self> {
        let (agent, mut list) =
            (Agent::new(ranks, style.clone(), means == Means::Fork)?, Watchlist::new()?);
        list.nest(agent.events(), Event::Agent)?;
        list.watch(&agent.signals, Event::Signal)?;
        list.watch(&agent.output, Event::Drained)?;
        Ok(Self {
            list,
            fleet: Fleet::new(&agent, means, style),
            agent,
            dealer: Dealer::default(),
            input: None,
            alarms: BinaryHeap::new(),
            jobs: BTreeMap::new(),
            jobs_started: 0,
            hangs: hangs::Hangs::default(),
            mistakes: None,
            profiler: None,
            cpu_limit: None,
            universe_size: None,
            slots: 0,
            serving_parent: false,
            verdict: None,
            first_loss: None,
            terminated: false,
            interrupted: false,
            status: None,
            has_given_up: false,
        })
    }

    /// Starts the job that the command line describes.
    pub fn launch(options: &Options) -> Result<Self> {
        settings::check()?;
        let ranks = count_ranks(&options.programs)?;
        if let Some(reader) = options.reader.filter(|&reader| u64::from(reader) >= ranks) {
            return Err(Failure::usage(format!("-stdin: a job of {ranks} has no rank {reader}")));
        }
        let means = Means::choose(options.launcher.as_deref(), options.launcher_program.clone())?;
        let mut supervisor = Self::new(ranks, options.output.clone(), means)?;
        supervisor.universe_size = options.universe_size.or(settings::UNIVERSE_SIZE.get()?);
        supervisor.slots = options.slots;
        supervisor.cpu_limit = options.binding.cpu_count();
        if let Some(seconds @ 1..) = options.timeout.or(settings::TIMEOUT.get()?) {
            supervisor.set_alarm(Duration::from_secs(seconds.into()), Alarm::Timeout { seconds });
        }
        supervisor.watch_for_hangs(options)?;
        supervisor.mistakes = options.check.then(Mistakes::default);
        supervisor.profiler = Profiler::new(&options.profile, options.title())?;
        supervisor.input = options.reader.map(|_| input::open()).transpose()?;
        let (programs, binding) = (options.programs.clone(), options.binding.clone());
        supervisor
            .add_job(Draft { programs, binding, reader: options.reader, parent_port: None }, None);
        Ok(supervisor)
    }

    /// Serves the jobs until they have ended and their output is out. Gives the exit status.
    pub fn run(mut self) -> Result<u8> {
        loop {
            while let Some(news) = self.agent.next_news() {
                self.hear(HERE, news);
            }
            if self.jobs.is_empty() && !self.serving_parent && !self.agent.output.is_finishing() {
                self.conclude()?;
            }
            if let Some(status) =
                self.status.filter(|_| self.has_given_up || !self.agent.has_summonses())
            {
                return Ok(status);
            }
            let alarm = self.alarms.peek().map(|Reverse((time, _))| *time);
            let due = alarm.is_some_and(|time| time <= Instant::now());
            let event = if due { None } else { self.list.next(alarm)? };
            if let Err(failure) = self.handle(event) {
                self.fail(failure, Duration::ZERO);
            }
        }
    }

    /// Says all that is left to say once the jobs have ended. The verdict comes last.
    fn conclude(&mut self) -> Result<()> {
        self.order_all(&self.fleet.manned()[1..], &Order::Finish);
        let (mut last_words, mut failures) = (Vec::new(), Vec::from_iter(self.verdict.take()));
        // A job that failed before any rank joined has no profile, and files that hold one keep it.
        let has_run = failures.is_empty() || !self.hangs.own_jobs.is_empty();
        if let Some(profiler) = self.profiler.take().filter(|_| has_run) {
            profiler.conclude(&mut last_words, &mut failures);
        }
        if let Some(mistakes) = self.mistakes.take() {
            mistakes.conclude(&mut last_words, &mut failures);
        }
        last_words.extend(failures.iter().rev().map(|failure| failure.text.clone()));
        self.verdict = failures.into_iter().next();
        Ok(self.agent.output.finish(last_words)?)
    }

    fn handle(&mut self, event: Option<Event>) -> Result<()> {
        match event {
            Some(Event::Agent) => self.agent.step(),
            Some(Event::Signal) => self.take_signals(),
            Some(Event::Status) => self.show_status(),
            Some(Event::Door) => self.admit_agent(),
            Some(Event::Greeting(token)) => self.greet(token),
            Some(Event::News(host)) => self.hear_from_host(host),
            Some(Event::Parent(token)) => self.hear_from_parent(token),
            Some(Event::Drained) => {
                self.list.poller.remove(&self.agent.output);
                let lost =
                    self.first_loss.unwrap_or(u8::from(!self.agent.output.was_all_written()));
                self.status = Some(self.verdict.as_ref().map_or(lost, |verdict| verdict.status));
                self.set_alarm(SUMMONS_GRACE, Alarm::GiveUp);
                Ok(())
            }
            None => self.alarms.pop().map_or(Ok(()), |Reverse((_, alarm))| self.ring(alarm)),
        }
    }

    fn set_alarm(&mut self, after: Duration, alarm: Alarm) {
        self.alarms.push(Reverse((Instant::now() + after, alarm)));
    }
}
