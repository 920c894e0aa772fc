//! One host's ranks of a job, and the processes that hold their seats.
//!
//! A rank is a process that we started. The process that calls `MPI_Init` in its seat, its holder,
//! may be that one or a descendant. A script may run several MPI programs in a row, so a job is a
//! series of worlds: the n-th holders of all seats make up the n-th.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use bootstrap::ledger::Ledger;
use bootstrap::protocol::{JoinReply, Report, Seat, Welcome};
use bootstrap::switchboard::Tenancy;
use bootstrap::{Board, Link, ProcessId};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};
use os::tether::Tether;

use super::{Desk, Event};
use crate::diagnosis::{Glimpse, Member, Presence};
use crate::mpiexec::orders::{Commission, News, desertion};
use crate::mpiexec::watchlist::Token;

pub struct Crew {
    pub commission: Arc<Commission>,
    /// This host's place among the job's sites.
    host: u32,
    ranks: BTreeMap<u32, Rank>,
    /// A world is dropped once all its ranks have moved on.
    worlds: Vec<Option<World>>,
    /// The process group, which dies with the tether, descendants included, even if we die by
    /// SIGKILL.
    group: Option<(Pid, Tether)>,
}

struct Rank {
    /// `None` once it has exited.
    pid: Option<Pid>,
    appnum: u32,
    worlds_joined: u32,
    holder: Option<Holder>,
}

struct Holder {
    pid: Pid,
    process: ProcessId,
    board: Board,
    /// It is taken when it is read.
    ledger: Option<Ledger>,
    lifeline: Option<Token>,
    finalized: bool,
}

struct World {
    segment: OwnedFd,
    tenancy: Tenancy,
    joined: usize,
}

impl Crew {
    /// Its first world is there from the start, since another job may ask for that at any time.
    pub fn new(commission: Arc<Commission>, host: u32, desk: &Desk) -> io::Result<Self> {
        let mut crew =
            Self { commission, host, ranks: BTreeMap::new(), worlds: vec![], group: None };
        crew.add_world(desk).map(|()| crew)
    }

    fn add_world(&mut self, desk: &Desk) -> io::Result<()> {
        let (id, segment) =
            (self.commission.id.nth(self.worlds.len() as u32), os::Segment::sparse()?);
        let tenancy = desk.switchboard.lodge(id, segment.try_clone()?);
        self.worlds.push(Some(World { segment, tenancy, joined: 0 }));
        Ok(())
    }

    pub fn planned_ranks(&self) -> Vec<u32> {
        self.commission.network.placement.ranks_on(self.host)
    }

    fn seat_of(&self, rank: u32) -> Seat {
        Seat { job: self.commission.number, rank }
    }

    pub fn group(&self) -> Option<Pid> {
        self.group.as_ref().map(|(id, _)| *id)
    }

    pub fn add_rank(&mut self, rank: u32, pid: Pid, appnum: u32) -> io::Result<()> {
        self.ranks.insert(rank, Rank { pid: Some(pid), appnum, worlds_joined: 0, holder: None });
        let (_, tether) = match &mut self.group {
            Some(group) => group,
            none => none.insert((pid, Tether::new(pid)?)),
        };
        tether.add_child(pid);
        Ok(())
    }

    /// The ranks that have not exited.
    pub fn processes(&self) -> impl Iterator<Item = (Pid, Seat)> {
        self.ranks.iter().filter_map(|(&rank, state)| Some((state.pid?, self.seat_of(rank))))
    }

    /// Whether some rank has neither exited nor been blocked for a while.
    pub fn is_any_free(&self) -> bool {
        self.ranks.values().any(|state| match state.holding() {
            Some(holder) => holder.board.edition().is_none(),
            None => state.pid.is_some(),
        })
    }

    pub fn members(&self, roll_call: u64) -> impl Iterator<Item = Member> {
        self.ranks.iter().map(move |(&rank, state)| Member {
            seat: self.seat_of(rank),
            process: state.holder.as_ref().map(|holder| holder.process),
            presence: match state.holding() {
                Some(Holder { board, finalized, .. }) => Presence::Joined {
                    glimpse: Glimpse::of(board, roll_call),
                    finalized: *finalized,
                },
                None if state.pid.is_some() => Presence::Outside,
                None => Presence::Exited,
            },
        })
    }

    pub fn boards(&self) -> impl Iterator<Item = &Board> {
        self.ranks.values().filter_map(|state| Some(&state.holding()?.board))
    }

    /// Gives `caller` the seat, unless it only inherited the environment of the process that has
    /// it.
    pub fn seat(&mut self, rank: u32, mut caller: Link, desk: &mut Desk) -> io::Result<()> {
        let (seat, pid) =
            (self.seat_of(rank), Pid::from_raw(os::socket::peer(caller.socket())?.pid));
        let lifeline = Link::from(caller.take_attached()?);
        self.listen(rank, desk);
        let Some(state) = self.ranks.get(&rank) else { return turn_away(&caller) };
        let (index, appnum) = (state.worlds_joined, state.appnum);
        match &state.holder {
            Some(Holder { lifeline: None, finalized: false, .. }) => {
                desk.news.push_back(News::Failed(seat.job, desertion(seat)));
                // It would print an error of its own if it were hung up on before it is killed.
                desk.detained.push(caller);
                return Ok(());
            }
            Some(it) if !it.finalized || (it.pid != pid && kill(it.pid, None).is_ok()) => {
                return turn_away(&caller);
            }
            _ => self.release(rank, desk),
        }
        self.close_ledger(rank, desk);
        if index as usize == self.worlds.len() {
            self.add_world(desk)?;
        }
        let process = ProcessId { job: self.commission.id.nth(index), rank };
        // The later worlds together get half as much room as the first.
        let share = if index == 0 { 0 } else { index + 1 };
        let ledger_events = self.commission.ledger_events.map(|room| room.unbounded_shr(share));
        let mut memories = vec![os::Segment::sparse()?];
        memories.extend(ledger_events.map(|_| os::Segment::sparse()).transpose()?);
        let board = Board::map(memories[0].as_fd())?;
        let ledger =
            ledger_events.map(|room| Ledger::map(memories[1].as_fd(), room)).transpose()?;
        let lifeline = Some(desk.list.add(lifeline, |_| Event::Lifeline(seat))?);
        let holder = Holder { pid, process, board, ledger, lifeline, finalized: false };
        self.ranks
            .entry(rank)
            .and_modify(|it| (it.holder, it.worlds_joined) = (Some(holder), index + 1));
        desk.news.push_back(News::Joined(seat, process));
        let job = &self.commission;
        let welcome = Welcome {
            job: process.job,
            network: job.network.clone(),
            appnum,
            universe_size: job.universe_size,
            has_other_hosts: job.has_other_hosts,
            parent_port: job.parent_port.clone().filter(|_| index == 0),
            ledger_events,
        };
        self.welcome(index as usize, &caller, welcome, &memories)
    }

    fn welcome(
        &mut self,
        index: usize,
        caller: &Link,
        welcome: Welcome,
        memories: &[OwnedFd],
    ) -> io::Result<()> {
        let world = self.worlds[index].as_mut().expect("a world lasts until all have joined it");
        let sent = caller.send_with(&JoinReply::Welcome(welcome), world.segment.as_fd());
        let sent = sent
            .and_then(|()| memories.iter().try_for_each(|it| caller.send_with(&(), it.as_fd())));
        world.joined += 1;
        if world.joined == self.ranks.len() && index > 0 {
            self.worlds[index - 1].take().inspect(|earlier| earlier.tenancy.take_leave());
        }
        // A caller that has died is noticed by its lifeline.
        sent.or_else(
            |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
        )
    }

    /// Passes on what the holder has reported.
    pub fn listen(&mut self, rank: u32, desk: &mut Desk) {
        let seat = self.seat_of(rank);
        while let Some(holder) = self.ranks.get_mut(&rank).and_then(|state| state.holder.as_mut())
            && let Some(token) = holder.lifeline
            && let Some(heard) = desk.list.link(token).try_receive().transpose()
        {
            let Ok(report) = heard else { return self.release(rank, desk) };
            match report {
                Report::Finalized => holder.finalized = true,
                Report::Resumed => holder.finalized = false,
                Report::Abort { .. } => self.listen_to_others(rank, desk),
                _ => {}
            }
            desk.news.push_back(News::Report(seat, report));
        }
    }

    /// What follows from a failure in a spawned job depends on whether all its ranks have parted
    /// from the other jobs, so their reports go first.
    fn listen_to_others(&mut self, failed: u32, desk: &mut Desk) {
        if self.commission.parent_port.is_some()
            && !std::mem::replace(&mut desk.is_canvassing, true)
        {
            let others = Vec::from_iter(self.ranks.keys().copied().filter(|&rank| rank != failed));
            others.into_iter().for_each(|rank| self.listen(rank, desk));
            desk.is_canvassing = false;
        }
    }

    /// Closes the holder's lifeline, which kills it if it is alive.
    fn release(&mut self, rank: u32, desk: &mut Desk) {
        let holder = self.ranks.get_mut(&rank).and_then(|state| state.holder.as_mut());
        if let Some(token) = holder.and_then(|holder| holder.lifeline.take()) {
            desk.list.remove(token);
            desk.news.push_back(News::Left(self.seat_of(rank)));
        }
    }

    fn close_ledger(&mut self, rank: u32, desk: &mut Desk) {
        let seat = self.seat_of(rank);
        if let Some(holder) = self.ranks.get_mut(&rank).and_then(|state| state.holder.as_mut())
            && let Some(ledger) = holder.ledger.take()
        {
            let account = ledger.read(os::clock::nanoseconds());
            desk.news.push_back(News::Account(seat, holder.process, account));
        }
    }

    pub fn note_exit(&mut self, rank: u32, status: i32, desk: &mut Desk) {
        self.listen(rank, desk);
        self.close_ledger(rank, desk);
        let state = self.ranks.get_mut(&rank).expect("only ranks have seats");
        if let (Some(pid), Some((_, tether))) = (state.pid.take(), &mut self.group) {
            tether.drop_child(pid);
        }
        let last_call = state.holder.as_ref().and_then(|holder| holder.board.call().get());
        if status != 0 || state.holder.as_ref().is_some_and(|holder| !holder.finalized) {
            self.listen_to_others(rank, desk);
        }
        desk.news.push_back(News::Exited(self.seat_of(rank), status, last_call));
    }

    /// Signals each process once: the group, and the ranks and holders that have left it.
    pub fn signal(&self, signal: Signal) {
        let Some(group) = self.group() else { return };
        let mut inhabited = false;
        for rank in self.ranks.values() {
            let holder =
                rank.holding().map(|holder| holder.pid).filter(|&pid| Some(pid) != rank.pid);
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
    pub fn kill(&mut self, desk: &mut Desk) {
        self.signal(Signal::SIGKILL);
        self.group = None;
        Vec::from_iter(self.ranks.keys().copied())
            .into_iter()
            .for_each(|rank| self.release(rank, desk));
    }

    /// Lets go of the job. If it has ended well, what its ranks left running is spared.
    pub fn dismiss(mut self, ended_well: bool, desk: &mut Desk) -> io::Result<()> {
        for rank in Vec::from_iter(self.ranks.keys().copied()) {
            self.release(rank, desk);
            self.close_ledger(rank, desk);
        }
        if !ended_well {
            return Ok(());
        }
        self.worlds.iter().flatten().for_each(|world| world.tenancy.take_leave());
        self.group.map_or(Ok(()), |(_, tether)| tether.untie())
    }
}

impl Rank {
    /// The holder, while its lifeline is open.
    fn holding(&self) -> Option<&Holder> {
        self.holder.as_ref().filter(|holder| holder.lifeline.is_some())
    }
}

pub fn turn_away(caller: &Link) -> io::Result<()> {
    caller.send(&JoinReply::Taken).or(Ok(()))
}
