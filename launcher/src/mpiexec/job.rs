//! The ranks that were started together, and how far each has come.
//!
//! A rank is a process that we started. The process that calls `MPI_Init` in its seat, its holder,
//! may be that one or a descendant. A script may run several MPI programs in a row, so a job is a
//! series of worlds: the n-th holders of all seats make up the n-th.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use bootstrap::protocol::{Finding, Gravity, JoinReply, Report, Seat, Welcome, abort_status};
use bootstrap::{Board, JobId, Link, Offer, PortName, ProcessId};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};
use os::process::{Victim, arm_tripwire, disarm_tripwire};

use super::watchlist::{Event, Token, Watchlist};
use super::wiring::Wiring;
use crate::diagnosis::{Member, Presence, mistakes};
use crate::failure::Failure;
use crate::profile::Profiler;

pub struct Job {
    pub number: u32,
    pub size: u32,
    circumstances: Circumstances,
    ranks: Vec<Rank>,
    /// How many ranks have not exited.
    pub running: u32,
    /// How many holders' lifelines are open.
    pub holding: u32,
    /// A world is dropped once all its ranks have moved on.
    worlds: Vec<Option<World>>,
    /// Of the ranks that have exited, the one that joined the fewest worlds: (worlds, rank).
    first_absent: Option<(usize, u32)>,
    group: Option<Group>,
    /// Kept open until the job ends, in case it never meets its parents.
    pub spawner: Option<Link>,
    pub wiring: Option<Wiring>,
    /// What `--check` has found, until the supervisor takes it.
    pub findings: Vec<(Seat, Finding)>,
}

/// What a job's ranks are told about their surroundings.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub universe_size: u32,
    pub crowded: bool,
    pub checked: bool,
    pub parent_port: Option<PortName>,
}

struct Rank {
    /// `None` once it has exited.
    pid: Option<Pid>,
    appnum: u32,
    worlds_joined: usize,
    holder: Option<Holder>,
}

struct Holder {
    pid: Pid,
    world: JobId,
    board: Board,
    lifeline: Option<Token>,
    finalized: bool,
    /// Whether it has parted from all other jobs without finalizing.
    independent: bool,
}

struct World {
    id: JobId,
    segment: OwnedFd,
    offer: Offer,
    joined: u32,
    ledger_events: Option<usize>,
}

/// The job's process group. Both ends of the tether are ours and armed, so whichever closes first
/// kills the group, descendants included, even if we die by SIGKILL.
struct Group {
    id: Pid,
    tether: [UnixStream; 2],
}

impl Job {
    pub fn new(number: u32, size: u32, circumstances: Circumstances) -> Self {
        Self {
            number,
            size,
            circumstances,
            ranks: Vec::new(),
            running: 0,
            holding: 0,
            worlds: Vec::new(),
            first_absent: None,
            group: None,
            spawner: None,
            wiring: None,
            findings: Vec::new(),
        }
    }

    pub fn group(&self) -> Option<Pid> {
        self.group.as_ref().map(|group| group.id)
    }

    pub fn add_rank(&mut self, pid: Pid, appnum: u32) -> io::Result<()> {
        self.ranks.push(Rank { pid: Some(pid), appnum, worlds_joined: 0, holder: None });
        self.running += 1;
        if self.group.is_none() {
            let tether: [_; 2] = UnixStream::pair()?.into();
            tether.iter().try_for_each(|end| arm_tripwire(end, Victim::Group(pid)))?;
            self.group = Some(Group { id: pid, tether });
        }
        Ok(())
    }

    /// The ranks that have not exited.
    pub fn processes(&self) -> impl Iterator<Item = (Pid, Seat)> {
        let seats = (0..).map(|rank| Seat { job: self.number, rank });
        self.ranks.iter().zip(seats).filter_map(|(rank, seat)| Some((rank.pid?, seat)))
    }

    /// The id of the world that `rank` last joined.
    pub fn world_of(&self, rank: u32) -> Option<JobId> {
        self.ranks[rank as usize].holder.as_ref().map(|holder| holder.world)
    }

    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        self.ranks.iter().zip(0..).map(|(state, rank)| Member {
            seat: Seat { job: self.number, rank },
            process: self.world_of(rank).map(|job| ProcessId { job, rank }),
            presence: match &state.holder {
                Some(Holder { lifeline: Some(_), board, finalized, .. }) => {
                    Presence::Joined { board, finalized: *finalized }
                }
                _ if state.pid.is_some() => Presence::Outside,
                _ => Presence::Exited,
            },
        })
    }

    pub fn has_rank(&self, rank: u32) -> bool {
        (rank as usize) < self.ranks.len()
    }

    pub fn is_spawned(&self) -> bool {
        self.circumstances.parent_port.is_some()
    }

    pub fn name(&self, rank: u32) -> String {
        if self.is_spawned() {
            format!("rank {rank} of spawned job {}", self.number)
        } else {
            format!("rank {rank}")
        }
    }

    /// Whether this job, which has failed, was spawned, and no other could be waiting for it.
    pub fn is_independent(&mut self, list: &mut Watchlist) -> bool {
        self.is_spawned()
            && (0..self.size).all(|rank| {
                // A further failure is no news.
                let _ = self.listen(rank, list);
                let holder = self.ranks[rank as usize].holder.as_ref();
                holder.is_some_and(|holder| holder.independent || holder.finalized)
            })
    }

    /// Whether every rank has called `MPI_Init`.
    pub fn is_complete(&self) -> bool {
        self.worlds
            .first()
            .is_some_and(|first| first.as_ref().is_none_or(|w| w.joined == self.size))
    }

    pub fn has_finalized(&self, rank: u32) -> bool {
        self.ranks[rank as usize].holder.as_ref().is_some_and(|holder| holder.finalized)
    }

    /// Gives `caller` the seat, unless it only inherited the environment of the process that has it.
    pub fn seat(
        &mut self,
        rank: u32,
        mut caller: Link,
        list: &mut Watchlist,
        profiler: Option<&mut Profiler>,
    ) -> io::Result<()> {
        let pid = Pid::from_raw(os::socket::peer(caller.socket())?.pid);
        let lifeline = Link::from(caller.take_attached()?);
        if let Some(holder) = &self.ranks[rank as usize].holder {
            if !holder.finalized || (holder.pid != pid && kill(holder.pid, None).is_ok()) {
                return caller.send(&JoinReply::Taken).or(Ok(()));
            }
            self.release(rank, list);
        }
        let (index, mut profiler) = (self.ranks[rank as usize].worlds_joined, profiler);
        if index == self.worlds.len() {
            let segment = os::Segment::sparse()?;
            let (id, offer) =
                (JobId::random(self.circumstances.crowded)?, bootstrap::share(&segment)?);
            let id = if self.circumstances.checked { id.checked() } else { id };
            let ledger_events = profiler.as_mut().map(|profiler| profiler.allot_events(self.size));
            self.worlds.push(Some(World { id, segment, offer, joined: 0, ledger_events }));
        }
        let &World { id: world, ledger_events, .. } =
            self.worlds[index].as_ref().expect("a world lasts until all have joined it");
        let board_memory = os::Segment::sparse()?;
        let board = Board::map(board_memory.as_fd())?;
        let seat = Seat { job: self.number, rank };
        let mut memories = vec![board_memory];
        if let Some((profiler, events)) = profiler.zip(ledger_events) {
            memories.push(profiler.open(seat, ProcessId { job: world, rank }, events)?);
        }
        let lifeline = Some(list.add(lifeline, |_| Event::Lifeline(seat))?);
        self.holding += 1;
        let state = &mut self.ranks[rank as usize];
        state.holder =
            Some(Holder { pid, world, board, lifeline, finalized: false, independent: false });
        state.worlds_joined += 1;
        self.welcome(rank, index, &caller, &memories)
    }

    fn welcome(
        &mut self,
        rank: u32,
        index: usize,
        caller: &Link,
        memories: &[OwnedFd],
    ) -> io::Result<()> {
        let world = self.worlds[index].as_mut().expect("a world lasts until all have joined it");
        let Circumstances { universe_size, parent_port, .. } = self.circumstances;
        let welcome = JoinReply::Welcome(Welcome {
            job: world.id,
            size: self.size,
            appnum: self.ranks[rank as usize].appnum,
            universe_size,
            ticket: Some(world.offer.ticket()),
            parent_port: parent_port.filter(|_| index == 0),
            network: self.wiring.as_ref().map(|wiring| wiring.network.clone()),
            ledger_events: world.ledger_events,
        });
        let sent = caller.send_with(&welcome, world.segment.as_fd());
        let sent = sent
            .and_then(|()| memories.iter().try_for_each(|it| caller.send_with(&(), it.as_fd())));
        world.joined += 1;
        if world.joined == self.size && index > 0 {
            self.worlds[index - 1] = None;
        }
        // A caller that has died is noticed by its lifeline.
        sent.or_else(
            |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
        )
    }

    /// Reads what the holder has reported. An abort or a fatal finding is the failure.
    pub fn listen(&mut self, rank: u32, list: &mut Watchlist) -> Result<(), Failure> {
        while let Some(holder) = &mut self.ranks[rank as usize].holder
            && let Some(token) = holder.lifeline
        {
            match list.link(token).try_receive() {
                Ok(None) => break,
                Ok(Some(Report::Finalized)) => holder.finalized = true,
                Ok(Some(Report::Resumed)) => holder.finalized = false,
                Ok(Some(Report::Independent(now))) => holder.independent = now,
                Ok(Some(Report::Abort { code, text })) => {
                    let text = format!("{} aborted the job: {}", self.name(rank), text.trim_end());
                    return Err(Failure::new(abort_status(code), text));
                }
                Ok(Some(Report::Found(finding))) => {
                    let seat = Seat { job: self.number, rank };
                    if finding.gravity == Gravity::Fatal {
                        return Err(mistakes::fatal(seat, &finding));
                    }
                    self.findings.push((seat, finding));
                }
                Err(_) => self.release(rank, list),
            }
        }
        Ok(())
    }

    /// The MPI call that the holder is in, or died in.
    pub fn last_call(&self, rank: u32) -> Option<String> {
        self.ranks[rank as usize].holder.as_ref()?.board.call().get()
    }

    /// Whether the holder has gone without finalizing.
    pub fn is_deserted(&self, rank: u32) -> bool {
        let holder = self.ranks[rank as usize].holder.as_ref();
        holder.is_some_and(|holder| holder.lifeline.is_none() && !holder.finalized)
    }

    pub fn desertion(&self, rank: u32) -> Failure {
        Failure::new(1, format!("{} ended without calling MPI_Finalize", self.name(rank)))
    }

    /// Closes the holder's lifeline, which kills it if it is alive.
    fn release(&mut self, rank: u32, list: &mut Watchlist) {
        let holder = self.ranks[rank as usize].holder.as_mut();
        if let Some(token) = holder.and_then(|holder| holder.lifeline.take()) {
            list.remove(token);
            self.holding -= 1;
        }
    }

    pub fn note_exit(&mut self, rank: u32) {
        let state = &mut self.ranks[rank as usize];
        state.pid = None;
        self.running -= 1;
        let absent = (state.worlds_joined, rank);
        self.first_absent = Some(self.first_absent.map_or(absent, |other| other.min(absent)));
    }

    /// Fails if `rank`, which has exited, should have finalized.
    pub fn check_finalized(&self, rank: u32) -> Result<(), Failure> {
        match self.ranks[rank as usize].holder {
            Some(Holder { finalized: false, .. }) => Err(self.desertion(rank)),
            _ => Ok(()),
        }
    }

    /// Fails if ranks or parents would wait for ever for a rank that has exited.
    pub fn check_attendance(&self) -> Result<(), Failure> {
        let expected = self.worlds.len().max(self.is_spawned().into());
        match self.first_absent {
            Some((joined, rank)) if joined < expected => {
                let text = "exited without calling MPI_Init, and others are waiting for it";
                Err(Failure::new(1, format!("{} {text}", self.name(rank))))
            }
            _ => Ok(()),
        }
    }

    /// Signals each process once: the group, and the ranks and holders that have left it.
    pub fn signal(&self, signal: Signal) {
        let Some(group) = self.group() else { return };
        let mut inhabited = false;
        for rank in &self.ranks {
            let holder = rank.holder.as_ref().filter(|holder| holder.lifeline.is_some());
            let holder = holder.map(|holder| holder.pid).filter(|&pid| Some(pid) != rank.pid);
            for pid in rank.pid.into_iter().chain(holder).filter(|pid| pid.as_raw() > 0) {
                // A process that has just gone needs no signal.
                let _ = match getpgid(Some(pid)) {
                    Ok(its) if its == group => {
                        inhabited = true;
                        continue;
                    }
                    Ok(its) if its == pid => killpg(its, signal),
                    Ok(its) if Some(its) == rank.pid => continue,
                    _ => kill(pid, signal),
                };
            }
        }
        // The id of an empty group may be someone else's by now.
        if inhabited {
            let _ = killpg(group, signal);
        }
    }

    /// Kills all that is left of the job.
    pub fn kill(&mut self, list: &mut Watchlist) {
        self.signal(Signal::SIGKILL);
        self.group = None;
        (0..self.ranks.len() as u32).for_each(|rank| self.release(rank, list));
    }

    /// Lets go of a job that ended well, sparing what its ranks left running in the background.
    pub fn retire(mut self, list: &mut Watchlist) -> io::Result<()> {
        (0..self.ranks.len() as u32).for_each(|rank| self.release(rank, list));
        self.group.iter().flat_map(|group| &group.tether).try_for_each(disarm_tripwire)
    }
}
