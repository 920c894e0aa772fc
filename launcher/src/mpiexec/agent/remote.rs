//! An agent as a process of its own, on another host than the supervisor's.

use std::io::{self, Read};
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use bootstrap::{Capacity, Link, dial};
use nix::sys::signal::Signal;
use nix::unistd::{dup2_stderr, dup2_stdout};
use os::tcp::Reach;

use super::Agent;
use crate::VERSION;
use crate::failure::{Failure, Result};
use crate::mpiexec::hosts::{self, Means};
use crate::mpiexec::orders::{Briefing, Greeting, Introduction, News, Order};
use crate::mpiexec::watchlist::Watchlist;
use crate::mpiexec::{input, signals};

/// The only argument of such a process.
pub const FLAG: &str = "--agent";

/// Less than the supervisor's, so that it hears why its addresses have failed.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
enum Event {
    Orders,
    Ranks,
    Signal,
    /// All output has been written.
    Drained,
    /// The supervisor has read all of this stream.
    Received(usize),
}

struct Remote {
    briefing: Briefing,
    host: String,
}

/// Runs the agent until it is told to finish. If the supervisor is lost, it exits, and so kills the
/// ranks.
pub fn serve() -> Result<()> {
    let mut remote = Remote::read()?;
    let said =
        [io::stdout().as_fd().try_clone_to_owned()?, io::stderr().as_fd().try_clone_to_owned()?];
    let streams = [remote.open_output(0)?, remote.open_output(1)?];
    redirect(&streams)?;
    let is_confined = remote.briefing.means == Means::Fork;
    let agent = Agent::new(0, remote.briefing.style.clone(), is_confined);
    let outcome = agent.and_then(|agent| remote.run(agent, &streams));
    // A failure goes to the command that started us, whose last words the supervisor may show.
    redirect(&said).and(outcome)
}

fn redirect([out, err]: &[impl AsFd; 2]) -> Result<()> {
    Ok(dup2_stdout(out).and_then(|()| dup2_stderr(err))?)
}

impl Remote {
    fn read() -> Result<Self> {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        let garbled = |_| Failure::usage(format!("{FLAG} is for mpiexec's own use"));
        let version: String = postcard::from_bytes(&bytes).map_err(garbled)?;
        if version != VERSION {
            return Err(Failure::new(1, format!("oxmpi is version {VERSION} here, not {version}")));
        }
        let briefing: Briefing = postcard::from_bytes(&bytes).map_err(garbled)?;
        let host =
            briefing.host.clone().or_else(hosts::name_in_slurm).unwrap_or_else(os::host::name);
        Ok(Self { briefing, host })
    }

    /// Later calls go to the address that answered.
    fn call(&mut self, greeting: &Greeting) -> Result<Link> {
        let Briefing { key, addresses, .. } = &mut self.briefing;
        let (link, answered) = dial(*key, addresses, Some(Instant::now() + PATIENCE))
            .map_err(|error| Failure::new(1, format!("cannot call back: {error}")))?;
        *addresses = vec![answered];
        link.send(&(&self.host, greeting))?;
        Ok(link)
    }

    fn open_output(&mut self, stream: usize) -> Result<TcpStream> {
        let mut link = self.call(&Greeting::Output(stream))?;
        link.receive::<()>()?;
        Ok(link.into_descriptor().into())
    }

    /// A pipe, because a socket cannot be opened as `/dev/stdin`.
    fn open_input(&mut self) -> Result<OwnedFd> {
        let (reader, writer) = io::pipe()?;
        input::relay(self.call(&Greeting::Input)?.into_descriptor(), writer.into())?;
        Ok(reader.into())
    }

    fn run(&mut self, mut agent: Agent, streams: &[TcpStream; 2]) -> Result<()> {
        agent.site.open(Reach::Everywhere)?;
        let (site, capacity, epoch) = (agent.site.clone(), Capacity::own(), os::clock::epoch());
        let mut link = self.call(&Greeting::Agent(Introduction { site, capacity, epoch }))?;
        link.fail_on_silence()?;
        let (uplink, mut list) = (start_uplink(&link)?, Watchlist::new()?);
        list.watch(&link, Event::Orders)?;
        list.nest(agent.events(), Event::Ranks)?;
        list.watch(&agent.signals, Event::Signal)?;
        list.watch(&agent.output, Event::Drained)?;
        let mut streams_open = streams.len();
        // The kernel soon drops what a process that has exited has yet to send. And an agent that
        // outlived its ssh might be killed with that session.
        while streams_open > 0 || agent.has_summonses() {
            let outcome = match list.next(None)? {
                Some(Event::Orders) => {
                    let Ok(orders) = link.arrivals().collect::<io::Result<Vec<_>>>() else {
                        return Ok(());
                    };
                    Vec::from_iter(orders.into_iter().map(|it| self.obey(it, &mut agent)))
                        .into_iter()
                        .collect()
                }
                None | Some(Event::Ranks) => agent.step(),
                Some(Event::Signal) => take_signals(&mut agent),
                Some(Event::Drained) => {
                    list.poller.remove(&agent.output);
                    streams.iter().enumerate().try_for_each(|(number, stream)| {
                        // It fails only if the supervisor has closed it already.
                        let _ = stream.shutdown(Shutdown::Write);
                        Ok(list.watch(stream, Event::Received(number))?)
                    })
                }
                Some(Event::Received(number)) => {
                    list.poller.remove(&streams[number]);
                    streams_open -= 1;
                    Ok(())
                }
            };
            let news =
                std::iter::from_fn(|| agent.next_news()).chain(outcome.err().map(News::Broke));
            // If the link has failed, reading it will say so.
            news.for_each(|news| drop(uplink.send(news)));
        }
        Ok(())
    }

    fn obey(&mut self, order: Order, agent: &mut Agent) -> Result<()> {
        if let Order::Start(job, host) = &order
            && job.reader.is_some_and(|rank| job.network.placement.host_of(rank) == *host)
        {
            match self.open_input() {
                Ok(input) => agent.input = Some(input),
                Err(failure) => {
                    agent.desk.news.push_back(News::Failed(job.number, failure));
                    return Ok(());
                }
            }
        }
        agent.obey(order)
    }
}

fn take_signals(agent: &mut Agent) -> Result<()> {
    while let Some(signal) = agent.signals.next()? {
        if signal == Signal::SIGCHLD {
            agent.reap();
        } else if signals::FATAL.contains(&signal) {
            let text = format!("the agent got {}", signals::describe(signal as i32));
            return Err(Failure::new(128 + signal as u8, text));
        }
    }
    Ok(())
}

/// A thread sends the news, so that this one always reads and the supervisor can always write.
fn start_uplink(link: &Link) -> Result<Sender<News>> {
    let (link, (uplink, queue)) = (Link::from(link.socket().try_clone()?), channel());
    std::thread::Builder::new()
        .spawn(move || queue.iter().try_for_each(|news| link.send(&news)))?;
    Ok(uplink)
}
