//! Having a launcher start a new job, and starting a launcher for a process that has none.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::membership::hold_lifeline;
use crate::protocol::{ADOPT_FLAG, Program, Report, Request, SpawnReply};
use crate::{Key, Link, Meeting, Port, door};

/// How long finalizing waits for the children and the private launcher to go. It is limited because
/// a child that has disconnected may run for as long as it likes.
const EXIT_WAIT: Duration = Duration::from_secs(1);

/// Has the launcher that `key` opens start a job, and meets its rank 0.
pub(crate) fn spawn(key: &Key, programs: Vec<Program>, greeting: &[u8]) -> io::Result<Meeting> {
    let port = Port::open()?;
    let mut launcher = door::call(key, None)?;
    launcher.send(&Request::Spawn { programs, parent_port: port.name() })?;
    launcher.receive::<SpawnReply>()?.map_err(io::Error::other)?;
    // The launcher hangs up when the job ends.
    let meeting = port.accept_until(launcher.as_fd(), greeting)?;
    meeting.ok_or_else(|| io::Error::other("the processes ended without calling MPI_Init"))
}

/// A launcher that is this process's child. Each ends when the other dies.
#[derive(Debug)]
pub(crate) struct PrivateLauncher {
    pub key: Key,
    process: Child,
    /// Its standard input, which closes when it exits.
    input: Link,
    lifeline: Link,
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
        match introduce(&mut input) {
            Ok((key, lifeline)) => Ok(Self { key, process, input, lifeline }),
            Err(error) => {
                let _ = process.kill().and_then(|()| process.wait());
                Err(within(error))
            }
        }
    }

    /// Tells it to go once its jobs have ended, and no longer to take this process with it.
    pub fn dismiss(mut self) -> io::Result<()> {
        os::process::disarm_tripwire(self.lifeline.socket())?;
        self.lifeline.send(&Report::Finalized)?;
        let deadline = Some(Instant::now() + EXIT_WAIT);
        if os::poller::wait_readable([self.input.as_fd()], deadline)?.is_some() {
            self.process.wait()?;
        }
        Ok(())
    }
}

fn introduce(input: &mut Link) -> io::Result<(Key, Link)> {
    let (ours, theirs) = UnixStream::pair()?;
    input.send_with(&(), theirs.as_fd())?;
    drop(theirs);
    Ok((input.receive()?, hold_lifeline(ours)?))
}

/// The `mpiexec` of the prefix that this library is in, as `lib/NAME` or `lib/oxmpi/NAME`.
fn find_launcher() -> io::Result<PathBuf> {
    let library = os::process::loaded_from().unwrap_or_default();
    let mut candidates = library.ancestors().skip(2).take(2).map(|root| root.join("bin/mpiexec"));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        io::Error::other(format!("there is no ../bin/mpiexec beside {}", library.display()))
    })
}
