//! Both ends of `oxmpi status`.
//!
//! Each launcher listens on a Unix socket named after its user and process id. It reads nothing
//! there: a caller of the same user gets the picture, and any other gets nothing.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::ExitCode;
use std::time::Duration;

use crate::failure::{Failure, Result, answer, describe};

/// How long a caller that does not read can hold up one write of the launcher's.
const WRITE_LIMIT: Duration = Duration::from_secs(1);
/// How long a launcher has to answer. It may be stopped.
const READ_LIMIT: Duration = Duration::from_secs(10);

fn prefix() -> String {
    format!("oxmpi-status-{}-", nix::unistd::geteuid())
}

/// The launcher's end. It is readable when somebody asks.
pub struct Desk(UnixListener);

impl Desk {
    pub fn open() -> io::Result<Self> {
        os::socket::listen(&format!("{}{}", prefix(), std::process::id())).map(Self)
    }

    /// The next caller that is to get the picture. After an error the desk is of no more use.
    pub fn next_caller(&self) -> io::Result<Option<UnixStream>> {
        let caller = match self.0.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            accepted => accepted?.0,
        };
        caller.set_write_timeout(Some(WRITE_LIMIT))?;
        Ok(os::socket::peer(&caller)?.same_user.then_some(caller))
    }
}

impl AsFd for Desk {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Prints the picture of the launcher `pid`, or of all the user's launchers.
pub fn show(pid: Option<u32>) -> Result<ExitCode> {
    if let Some(pid) = pid {
        let missing = || Failure::new(1, format!("process {pid} is not an mpiexec of yours"));
        return answer(ask(pid).ok_or_else(missing)?);
    }
    let pictures: Vec<_> = launchers()?.into_iter().filter_map(ask).collect();
    answer(if pictures.is_empty() { "no jobs are running\n".into() } else { pictures.join("\n") })
}

fn launchers() -> Result<BTreeSet<u32>> {
    let unlisted = |error| Failure::new(1, format!("cannot list sockets: {}", describe(&error)));
    let sockets = std::fs::read("/proc/net/unix").map_err(unlisted)?;
    let (sockets, prefix) = (String::from_utf8_lossy(&sockets), format!(" @{}", prefix()));
    Ok(sockets.lines().filter_map(|line| line.split_once(&prefix)?.1.parse().ok()).collect())
}

/// `None` if there is no such launcher of this user's.
fn ask(pid: u32) -> Option<String> {
    let mut socket = os::socket::connect(&format!("{}{pid}", prefix())).ok()?;
    os::socket::peer(&socket).ok().filter(|peer| peer.same_user)?;
    let mut picture = String::new();
    let heard = socket.set_read_timeout(Some(READ_LIMIT));
    match heard.and_then(|()| socket.read_to_string(&mut picture)) {
        Ok(1..) => Some(format!("mpiexec {pid}: {picture}\n")),
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            Some(format!("mpiexec {pid}: no answer\n"))
        }
        _ => None,
    }
}
