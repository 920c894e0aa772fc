//! A process's place in its job.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use crate::foreign::{self, Pact};
use crate::ledger::Ledger;
use crate::link::hung_up;
use crate::network::Network;
use crate::protocol::{
    Finding, Invitation, JoinReply, Program, Report, Request, SEAT_VARIABLE, Welcome, abort_status,
    default_universe_size,
};
use crate::spawn::{PrivateLauncher, spawn};
use crate::switchboard::{Site, Tenancy};
use crate::{Board, JobId, Key, Link, Meeting, PortName, ProcessId, Switchboard, door, settings};

/// Why a process could not take its place.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The launcher's variable has been damaged.
    #[error("{SEAT_VARIABLE} does not hold what mpiexec put in it")]
    Malformed,
    /// The launcher is gone or out of reach.
    #[error("this process is rank {rank} of {size}, but it cannot reach its mpiexec: {cause}")]
    Unreachable {
        /// The rank that the environment gives.
        rank: u32,
        /// The size that the environment gives.
        size: u32,
        /// What went wrong.
        cause: io::Error,
    },
    /// Another launcher, or none, was to tell the ranks of each other.
    #[error("{0}")]
    Foreign(String),
    /// A setting has a bad value.
    #[error(transparent)]
    Setting(#[from] settings::Invalid),
    /// The system refused something.
    #[error("cannot set up a job: {0}")]
    System(#[from] io::Error),
}

/// The result of [`join`].
pub type Result<T> = std::result::Result<T, Error>;

/// A process's place in its job, and its line to whoever ends the job when a rank fails.
#[derive(Debug)]
pub struct Membership {
    rank: u32,
    welcome: Welcome,
    segment: OwnedFd,
    overseer: Overseer,
    board: Option<Board>,
    ledger: Option<Ledger>,
    stand_ins: Mutex<StandIns>,
}

#[derive(Debug)]
enum Overseer {
    Nobody,
    /// The key of our launcher, and the lifeline to it.
    Launcher(Key, Link),
    /// The ranks watch each other.
    Pact(Pact),
}

/// What a process does itself, for want of our launcher.
#[derive(Debug, Default)]
struct StandIns {
    switchboard: Option<(Switchboard, Tenancy)>,
    launcher: Option<PrivateLauncher>,
}

/// Joins the job that started this process, or makes a world of one if none did.
pub fn join() -> Result<Membership> {
    settings::check()?;
    let Some(text) = std::env::var_os(SEAT_VARIABLE) else {
        let Some(seat) = foreign::join()? else { return Membership::alone() };
        let overseer = Overseer::Pact(seat.pact);
        let membership = Membership::new(seat.rank, seat.welcome, seat.segment, overseer);
        membership.stand_ins().switchboard = seat.switchboard;
        return Ok(membership);
    };
    let invitation = text.to_str().and_then(Invitation::decode).ok_or(Error::Malformed)?;
    let Invitation { seat, size, .. } = invitation;
    let seated = take_seat(&invitation);
    let seated = seated.map_err(|cause| Error::Unreachable { rank: seat.rank, size, cause })?;
    seated.map_or_else(Membership::alone, Ok)
}

fn take_seat(invitation: &Invitation) -> io::Result<Option<Membership>> {
    let mut link = door::call(&invitation.key, None)?;
    let (ours, theirs) = UnixStream::pair()?;
    link.send_with(&Request::Join(invitation.seat), theirs.as_fd())?;
    drop(theirs);
    let JoinReply::Welcome(welcome) = link.receive()? else { return Ok(None) };
    let segment = link.take_attached()?;
    let mut next_memory = || link.receive::<()>().and_then(|()| link.take_attached());
    let board = Some(Board::map(next_memory()?.as_fd())?);
    let ledger = welcome.ledger_events.map(|events| Ledger::map(next_memory()?.as_fd(), events));
    let (ledger, overseer) = (ledger.transpose()?, hold_lifeline(ours)?);
    let overseer = Overseer::Launcher(invitation.key, overseer);
    let membership = Membership::new(invitation.seat.rank, welcome, segment, overseer);
    Ok(Some(Membership { board, ledger, ..membership }))
}

/// Makes this process die when the launcher lets go of the other end.
fn hold_lifeline(socket: UnixStream) -> io::Result<Link> {
    os::tether::die_with_peer(&socket)?;
    match os::poller::wait_readable([socket.as_fd()], Some(Instant::now()))? {
        Some(_) => Err(hung_up()),
        None => Ok(Link::from(socket)),
    }
}

impl Welcome {
    /// For a job that our launcher did not start, on hosts with so many CPUs in all.
    pub(crate) fn unaided(job: JobId, network: Network, cpus: u32) -> Result<Self> {
        let usual = default_universe_size(cpus, network.size());
        Ok(Self {
            job,
            network: Arc::new(network),
            appnum: 0,
            universe_size: settings::UNIVERSE_SIZE.get()?.unwrap_or(usual),
            has_other_hosts: false,
            parent_port: None,
            ledger_events: None,
        })
    }
}

impl Membership {
    fn new(rank: u32, welcome: Welcome, segment: OwnedFd, overseer: Overseer) -> Self {
        let stand_ins = Mutex::default();
        Self { rank, welcome, segment, overseer, board: None, ledger: None, stand_ins }
    }

    fn alone() -> Result<Self> {
        let key = Key::random()?;
        let network = Network::on_one_host(Site::here(key), 1, key.fingerprint());
        let welcome = Welcome::unaided(JobId::random(false)?, network, os::cpus::usable())?;
        Ok(Self::new(0, welcome, os::Segment::sparse()?, Overseer::Nobody))
    }

    /// This process's name.
    pub fn process(&self) -> ProcessId {
        ProcessId { job: self.welcome.job, rank: self.rank }
    }

    /// How many ranks the job has.
    pub fn size(&self) -> u32 {
        self.network().size()
    }

    /// Which of the job's programs this process runs.
    pub fn appnum(&self) -> u32 {
        self.welcome.appnum
    }

    /// How many processes it makes sense to run, spawned ones included.
    pub fn universe_size(&self) -> u32 {
        self.welcome.universe_size
    }

    /// The shared memory of the job's ranks on this host, which starts empty.
    pub fn segment(&self) -> BorrowedFd<'_> {
        self.segment.as_fd()
    }

    /// The board that the launcher watches, if there is a launcher.
    pub fn board(&self) -> Option<&Board> {
        self.board.as_ref()
    }

    /// Where calls and messages are counted, if the job is profiled.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.ledger.as_ref()
    }

    /// Where the ranks are.
    pub fn network(&self) -> &Arc<Network> {
        &self.welcome.network
    }

    /// This process's host.
    pub fn site(&self) -> &Site {
        self.network().site_of(self.rank)
    }

    /// Makes sure that the switchboard of [`Membership::site`] is there for other jobs to call.
    pub fn receive_visitors(&self) -> io::Result<()> {
        if let (Overseer::Nobody, vacant @ None) =
            (&self.overseer, &mut self.stand_ins().switchboard)
        {
            let switchboard = Switchboard::open(self.site().key, false)?;
            let tenancy = switchboard.lodge(self.welcome.job, self.segment.try_clone()?);
            *vacant = Some((switchboard, tenancy));
        }
        Ok(())
    }

    /// Whether a launcher would end this process if a job of this [`Network::family`] failed.
    pub fn is_kin(&self, family: u64) -> bool {
        let private = self.stand_ins().launcher.as_ref().map(|it| it.key.fingerprint());
        family == self.network().family || Some(family) == private
    }

    /// Where the parents wait, if this job was spawned.
    pub fn parent_port(&self) -> Option<&PortName> {
        self.welcome.parent_port.as_ref()
    }

    /// Starts a job, and waits to trade greetings with its rank 0.
    pub fn spawn(&self, programs: Vec<Program>, greeting: &[u8]) -> io::Result<Meeting> {
        let key = match (&self.overseer, &mut self.stand_ins().launcher) {
            (Overseer::Launcher(key, _), _) => *key,
            (_, Some(private)) => private.key,
            (_, vacant) => vacant.insert(PrivateLauncher::start()?).key,
        };
        spawn(&key, programs, self.welcome.has_other_hosts, greeting)
    }

    fn stand_ins(&self) -> MutexGuard<'_, StandIns> {
        os::lock(&self.stand_ins)
    }

    /// Ends the whole job with `code`. `text` says why, and is printed once.
    pub fn abort(&self, code: i32, text: &str) -> ! {
        // The launcher ends this process too, as soon as it hears.
        os::process::flush_c_streams();
        if let Overseer::Pact(pact) = &self.overseer {
            pact.end(abort_status(code), &format!("rank {} aborted the job: {text}", self.rank));
        }
        if !self.report(&Report::Abort { code, text: text.into() }) {
            os::stdio::complain(text);
        }
        os::process::exit_at_once(abort_status(code))
    }

    /// Says that this process may exit.
    pub fn finalize(&self) {
        self.report(&Report::Finalized);
        if let Overseer::Pact(pact) = &self.overseer {
            pact.set_finalized(true);
        }
        let mut stand_ins = self.stand_ins();
        stand_ins.switchboard.iter().for_each(|(_, tenancy)| tenancy.take_leave());
        // One that cannot be told has gone already.
        let _ = stand_ins.launcher.take().map(PrivateLauncher::dismiss);
    }

    /// Takes [`Membership::finalize`] back, for a session that starts after the last one ended.
    pub fn resume(&self) {
        self.report(&Report::Resumed);
        if let Overseer::Pact(pact) = &self.overseer {
            pact.set_finalized(false);
        }
    }

    /// Waits, just before exit, for the ranks that depend on this process's stand-ins.
    pub fn linger(&self) {
        if let Overseer::Pact(pact) = &self.overseer {
            pact.await_dependants();
        }
    }

    /// Tells the launcher whether this process has parted from all other jobs.
    pub fn set_independent(&self, independent: bool) {
        self.report(&Report::Independent(independent));
    }

    /// Tells the launcher what `--check` has found.
    pub fn report_finding(&self, finding: Finding) {
        self.report(&Report::Found(finding));
    }

    /// Whether there was a launcher to tell.
    fn report(&self, report: &Report) -> bool {
        matches!(&self.overseer, Overseer::Launcher(_, lifeline) if lifeline.send(report).is_ok())
    }
}
