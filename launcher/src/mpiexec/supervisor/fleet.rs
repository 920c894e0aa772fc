//! The hosts that have agents or are about to, and the links to them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::time::Duration;

use bootstrap::settings::START_TIMEOUT;
use bootstrap::{Capacity, Door, Key, Link, Machine};
use os::tcp::Reach;

use super::{Alarm, Event, Supervisor};
use crate::VERSION;
use crate::failure::{Failure, Result, describe};
use crate::mpiexec::agent::Agent;
use crate::mpiexec::hosts::{self, Means};
use crate::mpiexec::input;
use crate::mpiexec::orders::{Briefing, Greeting, Introduction, Order};
use crate::mpiexec::output::{Source, Style};
use crate::mpiexec::watchlist::Token;

/// The place of the supervisor's own host.
pub const HERE: usize = 0;

/// How many agents one agent starts over ssh. Up to this many hosts need no ssh between them.
const FAN_OUT: usize = 32;
const USUAL_TIMEOUT: u32 = 25;

pub struct Host {
    pub name: String,
    /// There is one once its agent has called.
    pub introduction: Option<Introduction>,
    /// The link to its agent, while that is another process and is alive.
    link: Option<Token>,
    /// Its ranks' output and errors, until its agent has called.
    streams: [Option<OwnedFd>; 2],
    /// Whether an agent is wanted there, and has not failed to come.
    is_wanted: bool,
}

pub struct Fleet {
    pub hosts: Vec<Host>,
    places: HashMap<String, usize>,
    /// The wanted hosts that nobody has been told to summon yet.
    queue: VecDeque<usize>,
    means: Means,
    style: Style,
    /// What agents call on. It is opened for the first.
    door: Option<(Door, Briefing)>,
}

impl Fleet {
    pub fn new(agent: &Agent, means: Means, style: Style) -> Self {
        let (site, capacity, epoch) = (agent.site.clone(), Capacity::own(), os::clock::epoch());
        let mut here = Host::named(&site.name);
        here.introduction = Some(Introduction { site, capacity, epoch });
        Self {
            hosts: vec![here],
            places: HashMap::new(),
            queue: VecDeque::new(),
            means,
            style,
            door: None,
        }
    }

    /// The place of the host of this name, at which an agent is wanted from now on.
    pub fn enlist(&mut self, name: Option<&str>) -> usize {
        let Some(name) = name else { return HERE };
        if !self.places.contains_key(name) {
            let place = if hosts::is_this_host(name) { HERE } else { self.hosts.len() };
            self.hosts.extend((place != HERE).then(|| Host::named(name)));
            self.places.insert(name.into(), place);
        }
        let place = self.places[name];
        if place != HERE && !std::mem::replace(&mut self.hosts[place].is_wanted, true) {
            self.queue.push_back(place);
        }
        place
    }

    pub fn introduction(&self, place: usize) -> &Introduction {
        self.hosts[place].introduction.as_ref().expect("a job starts once its hosts have agents")
    }

    /// The places of the hosts whose agents can be given orders.
    pub fn manned(&self) -> Vec<usize> {
        (0..self.hosts.len()).filter(|&it| it == HERE || self.hosts[it].link.is_some()).collect()
    }
}

impl Host {
    fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            introduction: None,
            link: None,
            streams: [None, None],
            is_wanted: false,
        }
    }
}

impl Supervisor {
    pub(super) fn order(&mut self, host: usize, order: Order) {
        if host == HERE {
            if let Err(failure) = self.agent.obey(order) {
                self.fail(failure, Duration::ZERO);
            }
        } else if let Some(token) = self.fleet.hosts[host].link {
            // A link that has failed is noticed when it is read.
            let _ = self.list.link(token).send(&order);
        }
    }

    pub(super) fn order_all(&mut self, hosts: &[usize], order: &Order) {
        hosts.iter().for_each(|&host| self.order(host, order.clone()));
    }

    /// Has the agent of `host` start its share of the agents that are wanted.
    pub(super) fn summon_by(&mut self, host: usize) -> Result<()> {
        let fleet = &mut self.fleet;
        if fleet.queue.is_empty() {
            return Ok(());
        }
        let count = if fleet.means == Means::Slurm { usize::MAX } else { FAN_OUT };
        let places = Vec::from_iter(fleet.queue.drain(..count.min(fleet.queue.len())));
        let names = places.iter().map(|&place| fleet.hosts[place].name.clone()).collect();
        let (briefing, seconds) = (self.briefing()?, START_TIMEOUT.get()?.unwrap_or(USUAL_TIMEOUT));
        for host in places {
            self.set_alarm(
                Duration::from_secs(seconds.into()),
                Alarm::Unanswered { host, seconds },
            );
        }
        self.order(host, Order::Summon(names, Box::new(briefing)));
        Ok(())
    }

    fn briefing(&mut self) -> Result<Briefing> {
        let Fleet { means, style, door, .. } = &mut self.fleet;
        if let Some((_, briefing)) = door {
            return Ok(briefing.clone());
        }
        let (key, reach) = (
            Key::random()?,
            if *means == Means::Fork { Reach::Loopback } else { Reach::Everywhere },
        );
        let (opened, addresses) = Door::open_tcp(key, reach).map_err(cannot_listen)?;
        self.list.nest(opened.events(), Event::Door)?;
        let (version, means, style) = (VERSION.into(), means.clone(), style.clone());
        Ok(door
            .insert((opened, Briefing { version, key, addresses, host: None, means, style }))
            .1
            .clone())
    }

    pub(super) fn admit_agent(&mut self) -> Result<()> {
        let (door, _) = self.fleet.door.as_mut().expect("it is watched");
        // A door that fails stays ready, so there is no carrying on.
        let caller = door.try_admit().inspect_err(|_| self.list.poller.unnest(door.events()))?;
        Ok(caller.map(|caller| self.list.add(caller, Event::Greeting)).transpose().map(drop)?)
    }

    pub(super) fn greet(&mut self, token: Token) -> Result<()> {
        let heard = self.list.link(token).try_receive::<(String, Greeting)>();
        let Some(heard) = heard.transpose() else { return Ok(()) };
        let link = self.list.remove(token);
        // An agent that tries several addresses hangs up on all but one.
        let Ok((name, greeting)) = heard else { return Ok(()) };
        let place = self.fleet.places.get(&name).or(self.fleet.places.get(&name.to_lowercase()));
        let Some(&place) = place.filter(|&&place| self.fleet.hosts[place].is_wanted) else {
            return Ok(());
        };
        match greeting {
            Greeting::Output(stream) => {
                link.fail_on_silence()?;
                // An agent that has died is missed when it does not call again.
                let _ = link.send(&());
                self.fleet.hosts[place].streams[stream] = Some(link.into_descriptor());
            }
            Greeting::Input => {
                self.input
                    .take()
                    .map(|input| input::relay(input, link.into_descriptor()))
                    .transpose()?;
            }
            Greeting::Agent(introduction) => return self.enrol(place, link, introduction),
        }
        Ok(())
    }

    fn enrol(&mut self, place: usize, link: Link, mut introduction: Introduction) -> Result<()> {
        let hosts = &mut self.fleet.hosts;
        let [Some(out), Some(err)] = std::mem::take(&mut hosts[place].streams) else {
            return Ok(());
        };
        if self.agent.output.is_finishing() {
            return Ok(());
        }
        // Two names for one machine are two hosts, each with shared memory of its own.
        let taken: HashSet<_> =
            hosts.iter().flat_map(|it| &it.introduction).map(|it| it.site.machine).collect();
        let site = &mut introduction.site;
        while taken.contains(&site.machine) {
            site.machine = Machine(site.machine.0.wrapping_add(1));
        }
        site.name.clone_from(&hosts[place].name);
        link.fail_on_silence()?;
        hosts[place].link = Some(self.list.add(link, |_| Event::News(place))?);
        hosts[place].introduction = Some(introduction);
        self.agent.output.add(vec![Source { seat: None, pipes: [out, err] }]);
        self.summon_by(place)?;
        self.start_ready_jobs();
        Ok(())
    }

    pub(super) fn hear_from_host(&mut self, host: usize) -> Result<()> {
        let token = self.fleet.hosts[host].link.expect("it is watched");
        for news in Vec::from_iter(self.list.link(token).arrivals()) {
            match news {
                Ok(news) => self.hear(host, news),
                Err(error) => {
                    self.list.remove(token);
                    return self.lose(host, &error);
                }
            }
        }
        Ok(())
    }

    fn lose(&mut self, host: usize, error: &io::Error) -> Result<()> {
        self.fleet.hosts[host].link = None;
        if self.agent.output.is_finishing() {
            return Ok(());
        }
        let why = match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "its agent has died".into(),
            _ => describe(error),
        };
        self.fail(
            Failure::new(1, format!("lost host {}: {why}", self.fleet.hosts[host].name)),
            Duration::ZERO,
        );
        for number in Vec::from_iter(self.jobs.keys().copied()) {
            self.jobs.entry(number).and_modify(|job| job.write_off(host));
            self.settle(number, Ok(()));
        }
        Ok(())
    }

    /// Fails the jobs that wait for the agent of `host`, if that has not called.
    pub(super) fn give_up_on(&mut self, host: usize, why: &str) {
        let Host { name, introduction: None, is_wanted: is_wanted @ true, .. } =
            &mut self.fleet.hosts[host]
        else {
            return;
        };
        *is_wanted = false;
        let text = format!("cannot start on host {name}: {why}");
        let waiting = self.jobs.iter().filter(|(_, job)| job.hosts.contains(&host));
        for number in Vec::from_iter(waiting.map(|(number, _)| *number)) {
            self.fail_job(number, Failure::new(1, &text));
        }
    }

    pub(super) fn note_summons_ended(&mut self, names: &[String], why: &str) {
        names.iter().for_each(|name| self.give_up_on(self.fleet.places[name], why));
    }
}

pub(super) fn cannot_listen(error: io::Error) -> Failure {
    Failure::new(1, format!("cannot listen for TCP: {}", describe(&error)))
}
