//! What runs the ranks of one host, on the supervisor's orders. It decides nothing about the job.

mod crew;
mod program;
mod remote;
mod start;
mod summons;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Instant;

use bootstrap::protocol::{Request, Seat};
use bootstrap::switchboard::Site;
use bootstrap::{Board, Door, Key, Link, Switchboard};
use nix::sys::signal::Signal;
use nix::unistd::Pid;
use os::poller::Poller;

use self::crew::Crew;
pub use self::remote::{FLAG, serve};
use self::start::Starter;
use self::summons::Summons;
use super::orders::{Commission, News, Order};
use super::output::{Output, Style};
use super::signals::Signals;
use super::watchlist::{Token, Watchlist};
use crate::failure::Result;

#[derive(Clone, Copy, Debug)]
enum Event {
    Door,
    /// A request has come, on the link with this token.
    Request(Token),
    Lifeline(Seat),
}

/// What all crews share.
pub struct Desk {
    list: Watchlist<Event>,
    switchboard: Switchboard,
    news: VecDeque<News>,
    /// Callers that get no answer, because their job is being ended.
    detained: Vec<Link>,
    /// Whether the reports of all ranks of a crew are being read.
    is_canvassing: bool,
}

pub struct Agent {
    pub site: Site,
    pub signals: Signals,
    pub output: Output,
    /// For the next job that has a rank to read it.
    pub input: Option<OwnedFd>,
    desk: Desk,
    door: Door,
    starter: Starter,
    crews: BTreeMap<u32, Crew>,
    /// The ranks whose fate matters; those of a dismissed job are not among them.
    seats: HashMap<Pid, Seat>,
    /// Who waits to hear of a job that it has asked for.
    spawners: HashMap<u64, Link>,
    spawns: u64,
    summonses: HashMap<Pid, Summons>,
}

impl Agent {
    /// Call it before starting a thread. If it `is_confined`, it listens on no network but
    /// loopback.
    pub fn new(expected_ranks: u64, style: Style, is_confined: bool) -> Result<Self> {
        let (key, site) = (Key::random()?, Site::here(Key::random()?));
        let starter = Starter::new(key, expected_ranks)?;
        let (signals, door, mut list) =
            (Signals::intercept()?, Door::open(key)?, Watchlist::new()?);
        list.nest(door.events(), Event::Door)?;
        let switchboard = Switchboard::open(site.key, is_confined)?;
        Ok(Self {
            site,
            signals,
            output: Output::start(style)?,
            input: None,
            desk: Desk {
                list,
                switchboard,
                news: VecDeque::new(),
                detained: vec![],
                is_canvassing: false,
            },
            door,
            starter,
            crews: BTreeMap::new(),
            seats: HashMap::new(),
            spawners: HashMap::new(),
            spawns: 0,
            summonses: HashMap::new(),
        })
    }

    /// What processes need to call on it.
    pub fn key(&self) -> Key {
        self.door.key()
    }

    /// A set that is ready whenever [`Agent::step`] has something to do.
    pub fn events(&self) -> &Poller {
        &self.desk.list.poller
    }

    pub fn next_news(&mut self) -> Option<News> {
        self.desk.news.pop_front()
    }

    /// Whether a command that started other agents is still running.
    pub fn has_summonses(&self) -> bool {
        !self.summonses.is_empty()
    }

    pub fn obey(&mut self, order: Order) -> Result<()> {
        let (desk, crews) = (&mut self.desk, &mut self.crews);
        match order {
            Order::Summon(hosts, briefing) => self.summon(hosts, &briefing),
            Order::Start(commission, host) => {
                let number = commission.number;
                let failure = self.start(commission, host).err();
                self.desk.news.extend(failure.map(|failure| News::Failed(number, failure)));
            }
            Order::Signal(number) => {
                let signal = Signal::try_from(number)?;
                crews.values().for_each(|crew| crew.signal(signal));
            }
            Order::Kill(job) => crews.get_mut(&job).into_iter().for_each(|crew| crew.kill(desk)),
            Order::Dismiss { job, ended_well } => {
                if let Some(crew) = crews.remove(&job) {
                    crew.processes().for_each(|(pid, _)| _ = self.seats.remove(&pid));
                    crew.dismiss(ended_well, desk)?;
                }
            }
            Order::Look { survey, roll_call, in_any_case } => {
                let is_wanted = in_any_case || !crews.values().any(Crew::is_any_free);
                let members = || crews.values().flat_map(|crew| crew.members(roll_call)).collect();
                desk.news.push_back(News::Seen(survey, is_wanted.then(members)));
            }
            Order::CallRoll(number) => self.boards().for_each(|board| board.call_roll(number)),
            Order::AllowBuffering => self.boards().for_each(Board::allow_buffering),
            // A spawner that has died is noticed by its lifeline.
            Order::Answer(number, reply) => {
                _ = self.spawners.get(&number).map(|it| it.send(&reply))
            }
            Order::HangUp(number) => _ = self.spawners.remove(&number),
            Order::Finish => self.output.finish(Vec::new())?,
        }
        Ok(())
    }

    fn boards(&self) -> impl Iterator<Item = &Board> {
        self.crews.values().flat_map(Crew::boards)
    }

    fn start(&mut self, commission: Arc<Commission>, host: u32) -> Result<()> {
        let input = commission.reader.and_then(|_| self.input.take());
        let (mut crew, mut sources) = (Crew::new(commission, host, &self.desk)?, Vec::new());
        self.starter.check_room((self.seats.len() + crew.planned_ranks().len()) as u64)?;
        let started = self.starter.start(&mut crew, input.as_ref().map(AsFd::as_fd), &mut sources);
        started.inspect_err(|_| crew.kill(&mut self.desk))?;
        self.output.add(sources);
        self.seats.extend(crew.processes());
        self.crews.insert(crew.commission.number, crew);
        Ok(())
    }

    /// Deals with one event, if there is any.
    pub fn step(&mut self) -> Result<()> {
        let desk = &mut self.desk;
        match desk.list.next(Some(Instant::now()))? {
            None => {}
            Some(Event::Door) => {
                // A door that fails stays ready, so there is no carrying on.
                let admitted = self.door.try_admit();
                let caller =
                    admitted.inspect_err(|_| desk.list.poller.unnest(self.door.events()))?;
                caller.map(|caller| desk.list.add(caller, Event::Request)).transpose()?;
            }
            Some(Event::Request(token)) => self.serve(token)?,
            Some(Event::Lifeline(Seat { job, rank })) => {
                self.crews
                    .get_mut(&job)
                    .expect("a lifeline closes with its job")
                    .listen(rank, desk);
            }
        }
        Ok(())
    }

    fn serve(&mut self, token: Token) -> Result<()> {
        let list = &mut self.desk.list;
        let Some(request) = list.link(token).try_receive().transpose() else { return Ok(()) };
        let caller = list.remove(token);
        match request {
            Ok(Request::Join(Seat { job, rank })) => match self.crews.get_mut(&job) {
                Some(crew) => crew.seat(rank, caller, &mut self.desk)?,
                // Something that a rank of a finished job left running.
                None => crew::turn_away(&caller)?,
            },
            Ok(Request::Spawn { programs, parent_port }) => {
                self.spawns += 1;
                self.spawners.insert(self.spawns, caller);
                self.desk.news.push_back(News::Spawn(self.spawns, programs, parent_port));
            }
            // The caller has died, or will report that we hung up.
            Err(_) => {}
        }
        Ok(())
    }

    /// Collects the children that have ended.
    pub fn reap(&mut self) {
        while let Some((pid, status)) = os::process::reap() {
            if let Some(Seat { job, rank }) = self.seats.remove(&pid) {
                let crew = self.crews.get_mut(&job).expect("a crew outlasts its ranks");
                crew.note_exit(rank, status.into_raw(), &mut self.desk);
            } else if let Some(summons) = self.summonses.remove(&pid) {
                self.desk.news.push_back(summons.end(status));
            }
        }
    }
}
