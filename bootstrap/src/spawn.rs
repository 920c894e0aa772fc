//! Having a launcher start a new job, and starting a launcher for a process that has none.

use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::protocol::{ADOPT_FLAG, Program, Report, Request, SpawnReply};
use crate::{Key, Link, Meeting, Port, door};

/// How long finalizing waits for the children and the private launcher to go. It is limited because
/// a child that has disconnected may run for as long as it likes.
const EXIT_WAIT: Duration = Duration::from_secs(1);

/// Has the launcher that `key` opens start a job, and meets its rank 0.
pub(crate) fn spawn(
    key: &Key,
    programs: Vec<Program>,
    has_other_hosts: bool,
    greeting: &[u8],
) -> io::Result<Meeting> {
    let mut named = programs.iter().flat_map(|program| &program.hosts);
    let names_others = named.any(|host| !os::host::is_this_host(&host.name));
    let port = Port::open(has_other_hosts || names_others)?;
    let mut launcher = door::call(key, None)?;
    launcher.send(&Request::Spawn { programs, parent_port: port.name().clone() })?;
    launcher.receive::<SpawnReply>()?.map_err(io::Error::other)?;
    // The launcher hangs up when the job ends.
    let meeting = port.accept_until(launcher.as_fd(), greeting)?;
    meeting.ok_or_else(|| io::Error::other("the processes ended without calling MPI_Init"))
}

/// A launcher that is this process's child. Each ends when the other does.
#[derive(Debug)]
pub(crate) struct PrivateLauncher {
    pub key: Key,
    process: Child,
    /// Its standard input, which is readable once it is about to exit.
    input: Link,
    dismissed: Arc<AtomicBool>,
    /// Runs [`follow`].
    follower: JoinHandle<()>,
}

impl PrivateLauncher {
    pub fn start() -> io::Result<Self> {
        let program = find_launcher()?;
        let (ours, theirs) = UnixStream::pair()?;
        // In a group of its own it outlives a Ctrl-C long enough to clean up.
        let process = Command::new(&program)
            .arg(ADOPT_FLAG)
            .stdin(OwnedFd::from(theirs))
            .process_group(0)
            .spawn();
        let within =
            |error| io::Error::other(format!("cannot start {}: {error}", program.display()));
        let (mut process, mut input) = (process.map_err(within)?, Link::from(ours));
        let dismissed = Arc::default();
        match input.receive().and_then(|key| Ok((key, follow(&input, &dismissed)?))) {
            Ok((key, follower)) => Ok(Self { key, process, input, dismissed, follower }),
            Err(error) => {
                let _ = process.kill().and_then(|()| process.wait());
                Err(within(error))
            }
        }
    }

    /// Tells it to go once its jobs have ended, and no longer to take this process with it.
    pub fn dismiss(mut self) -> io::Result<()> {
        self.dismissed.store(true, SeqCst);
        self.input.send(&Report::Finalized)?;
        let deadline = Some(Instant::now() + EXIT_WAIT);
        if os::poller::wait_readable([self.input.as_fd()], deadline)?.is_some() {
            self.process.wait()?;
        }
        self.input.socket().shutdown(Shutdown::Both)?;
        self.follower.join().map_err(|_| io::Error::other("the follower panicked"))
    }
}

/// Starts a thread that ends this process when the launcher ends, and with the same status.
fn follow(input: &Link, dismissed: &Arc<AtomicBool>) -> io::Result<JoinHandle<()>> {
    let (mut input, dismissed) = (Link::from(input.socket().try_clone()?), dismissed.clone());
    os::thread::spawn_without_signals("oxmpi-follow", move || {
        let status = input.receive::<u8>();
        if !dismissed.load(SeqCst) {
            os::process::exit_at_once(status.unwrap_or_else(|_| {
                os::stdio::complain("the launcher of the spawned processes has died");
                1
            }));
        }
    })
}

/// The `mpiexec` of the prefix that this library is in, as `lib/NAME` or `lib/oxmpi/NAME`.
fn find_launcher() -> io::Result<PathBuf> {
    let library = os::process::loaded_from().unwrap_or_default();
    let mut candidates = library.ancestors().skip(2).take(2).map(|root| root.join("bin/mpiexec"));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        io::Error::other(format!("there is no ../bin/mpiexec beside {}", library.display()))
    })
}
