//! A process's place in its job.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use os::process::{Victim, arm_tripwire};

use crate::ledger::Ledger;
use crate::link::hung_up;
use crate::network::Network;
use crate::protocol::{
    Finding, Invitation, JoinReply, Program, Report, Request, SEAT_VARIABLE, Welcome, abort_status,
    default_universe_size,
};
use crate::spawn::{PrivateLauncher, spawn};
use crate::{
    Board, JobId, Key, Link, Meeting, Offer, PortName, ProcessId, Ticket, door, settings, share,
};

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
    /// Another library's launcher started this process.
    #[error("{0} says that this job has {1} ranks, but oxmpi's mpiexec did not start it")]
    Foreign(&'static str, u32),
    /// A setting has a bad value.
    #[error(transparent)]
    Setting(#[from] settings::Invalid),
    /// The system refused something.
    #[error("cannot set up a job: {0}")]
    System(#[from] io::Error),
}

/// The result of [`join`].
pub type Result<T> = std::result::Result<T, Error>;

/// A process's place in its job, and its line to the launcher.
#[derive(Debug)]
pub struct Membership {
    rank: u32,
    welcome: Welcome,
    segment: OwnedFd,
    /// The key of the launcher that started this process, and the lifeline to it.
    launcher: Option<(Key, Link)>,
    board: Option<Board>,
    ledger: Option<Ledger>,
    stand_ins: Mutex<StandIns>,
}

/// What a process with no launcher starts when it first needs what a launcher does.
#[derive(Debug, Default)]
struct StandIns {
    offer: Option<Offer>,
    launcher: Option<PrivateLauncher>,
}

/// Joins the job that started this process, or makes a world of one if none did.
pub fn join() -> Result<Membership> {
    settings::check()?;
    let Some(text) = std::env::var_os(SEAT_VARIABLE) else {
        refuse_foreign_launcher()?;
        return Membership::alone();
    };
    let invitation = text.to_str().and_then(Invitation::decode).ok_or(Error::Malformed)?;
    let Invitation { seat, size, .. } = invitation;
    let seated = take_seat(&invitation);
    let seated = seated.map_err(|cause| Error::Unreachable { rank: seat.rank, size, cause })?;
    seated.map_or_else(Membership::alone, Ok)
}

/// N worlds of one in place of one world of N would compute nonsense in silence.
fn refuse_foreign_launcher() -> Result<()> {
    for name in ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE"] {
        if let Some(size @ 2..) = std::env::var(name).ok().and_then(|size| size.parse().ok()) {
            return Err(Error::Foreign(name, size));
        }
    }
    Ok(())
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
    let (ledger, stand_ins) = (ledger.transpose()?, Mutex::default());
    let (rank, launcher) = (invitation.seat.rank, Some((invitation.key, hold_lifeline(ours)?)));
    Ok(Some(Membership { rank, welcome, segment, launcher, board, ledger, stand_ins }))
}

/// Makes this process die when the launcher lets go of the other end.
fn hold_lifeline(socket: UnixStream) -> io::Result<Link> {
    arm_tripwire(&socket, Victim::Us)?;
    match os::poller::wait_readable([socket.as_fd()], Some(Instant::now()))? {
        Some(_) => Err(hung_up()),
        None => Ok(Link::from(socket)),
    }
}

impl Membership {
    fn alone() -> Result<Self> {
        let welcome = Welcome {
            job: JobId::random(false)?,
            size: 1,
            appnum: 0,
            universe_size: settings::UNIVERSE_SIZE
                .get()?
                .unwrap_or_else(|| default_universe_size(os::cpus::usable(), 1)),
            ticket: None,
            parent_port: None,
            network: None,
            ledger_events: None,
        };
        let segment = os::Segment::sparse()?;
        Ok(Self {
            rank: 0,
            welcome,
            segment,
            launcher: None,
            board: None,
            ledger: None,
            stand_ins: Mutex::default(),
        })
    }

    /// This process's name.
    pub fn process(&self) -> ProcessId {
        ProcessId { job: self.welcome.job, rank: self.rank }
    }

    /// How many ranks the job has.
    pub fn size(&self) -> u32 {
        self.welcome.size
    }

    /// Which of the job's programs this process runs.
    pub fn appnum(&self) -> u32 {
        self.welcome.appnum
    }

    /// How many processes it makes sense to run, spawned ones included.
    pub fn universe_size(&self) -> u32 {
        self.welcome.universe_size
    }

    /// The job's shared memory, which starts empty.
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

    /// Where the ranks are, if the job uses TCP.
    pub fn network(&self) -> Option<&Network> {
        self.welcome.network.as_ref()
    }

    /// What a process of another job needs to [`fetch`](crate::fetch) the segment.
    pub fn ticket(&self) -> io::Result<Ticket> {
        match (self.welcome.ticket, &mut self.stand_ins().offer) {
            (Some(ticket), _) => Ok(ticket),
            (None, Some(offer)) => Ok(offer.ticket()),
            (None, vacant) => Ok(vacant.insert(share(&self.segment)?).ticket()),
        }
    }

    /// Where the parents wait, if this job was spawned.
    pub fn parent_port(&self) -> Option<PortName> {
        self.welcome.parent_port
    }

    /// Starts a job, and waits to trade greetings with its rank 0.
    pub fn spawn(&self, programs: Vec<Program>, greeting: &[u8]) -> io::Result<Meeting> {
        let key = match (&self.launcher, &mut self.stand_ins().launcher) {
            (Some((key, _)), _) => *key,
            (None, Some(private)) => private.key,
            (None, vacant) => vacant.insert(PrivateLauncher::start()?).key,
        };
        spawn(&key, programs, greeting)
    }

    fn stand_ins(&self) -> MutexGuard<'_, StandIns> {
        self.stand_ins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the whole job with `code`. `text` says why, and is printed once.
    pub fn abort(&self, code: i32, text: &str) -> ! {
        // The launcher ends this process too, as soon as it hears.
        os::process::flush_c_streams();
        if !self.report(&Report::Abort { code, text: text.into() }) {
            let _ = io::stderr().write_all(format!("oxmpi: {text}\n").as_bytes());
        }
        os::process::exit_at_once(abort_status(code))
    }

    /// Tells the launcher that this process may exit.
    pub fn finalize(&self) {
        self.report(&Report::Finalized);
        // One that cannot be told has gone already.
        let _ = self.stand_ins().launcher.take().map(PrivateLauncher::dismiss);
    }

    /// Takes [`Membership::finalize`] back, for a session that starts after the last one ended.
    pub fn resume(&self) {
        self.report(&Report::Resumed);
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
        self.launcher.as_ref().is_some_and(|(_, lifeline)| lifeline.send(report).is_ok())
    }
}
