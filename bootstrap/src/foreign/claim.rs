//! Telling a rank from a process that it started, which has the same variables.

use std::io;
use std::os::unix::net::UnixListener;

use crate::Key;

/// Those that differ between the ranks of a job, or between jobs.
const VARIABLES: [&str; 8] = [
    "OXMPI_RENDEZVOUS",
    "OXMPI_RANK",
    "PMIX_NAMESPACE",
    "PMIX_RANK",
    "PMI_FD",
    "PMI_ID",
    "PMI_RANK",
    "PMI_JOBID",
];

/// Says that this process has the rank that its variables name. It is a socket that nobody answers.
#[derive(Debug)]
pub(super) struct Claim {
    _socket: Option<UnixListener>,
}

impl Claim {
    pub(super) fn new() -> io::Result<Self> {
        match os::socket::listen(&name(std::process::id())) {
            // A process in another pid namespace has the same id and variables.
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => Ok(Self { _socket: None }),
            socket => Ok(Self { _socket: Some(socket?) }),
        }
    }

    pub(super) fn is_held_by_an_ancestor() -> bool {
        os::process::ancestors().any(|pid| os::socket::is_taken(&name(pid)))
    }
}

fn name(pid: u32) -> String {
    let (user, values) = (nix::unistd::geteuid(), VARIABLES.map(std::env::var_os));
    Key::from_text(format!("{user} {pid} {values:?}").as_bytes()).address()
}
