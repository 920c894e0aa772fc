//! Tying the lives of processes to that of another, even if that one dies by SIGKILL.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};

use nix::sys::signal::{Signal, raise};
use nix::unistd::Pid;

/// Kills a process group when it is dropped, or when this process dies.
#[derive(Debug)]
pub struct Tether(Knot);

#[derive(Debug)]
enum Knot {
    /// Both ends are ours and armed, so whichever closes first kills the group.
    #[cfg(target_os = "linux")]
    Tripwire([UnixStream; 2]),
    /// A shell in the group, which runs [`SENTINEL`].
    Sentinel(Option<ChildStdin>),
}

/// Reads `add PID`, `drop PID` and `spare`. If its input ends first, it kills those and its group.
const SENTINEL: &str = r#"
    trap '' HUP INT QUIT TERM USR1 USR2 TSTP
    pids=
    while read -r verb pid; do
        case $verb in
            add) pids="$pids $pid"; eval "live$pid=$pid" ;;
            drop) unset "live$pid" ;;
            spare) exit ;;
        esac
    done
    for pid in $pids; do eval "kill -KILL \$live$pid"; done
    kill -KILL 0
"#;

impl Tether {
    /// `group` must have a member, if only one that has ended and has not been collected.
    pub fn new(group: Pid) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if crate::backend::is_linux() {
            let ends: [_; 2] = UnixStream::pair()?.into();
            ends.iter().try_for_each(|end| tripwire::arm(end, -group.as_raw()))?;
            return Ok(Self(Knot::Tripwire(ends)));
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SENTINEL]).env_clear().process_group(group.as_raw());
        // Whoever starts ranks collects all children.
        #[allow(clippy::zombie_processes)]
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self(Knot::Sentinel(shell.stdin)))
    }

    /// Has a child that [`Launch`](crate::Launch) started die with us even if it leaves the group.
    pub fn add_child(&mut self, child: Pid) {
        self.tell_sentinel(&format!("add {child}\n"));
    }

    /// Forgets an added child that has been collected, since its id may be given to a stranger.
    pub fn drop_child(&mut self, child: Pid) {
        self.tell_sentinel(&format!("drop {child}\n"));
    }

    /// Spares the group.
    pub fn untie(mut self) -> io::Result<()> {
        self.tell_sentinel("spare\n");
        match &self.0 {
            #[cfg(target_os = "linux")]
            Knot::Tripwire(ends) => ends.iter().try_for_each(tripwire::disarm),
            Knot::Sentinel(_) => Ok(()),
        }
    }

    /// Linux has none, and kills our children itself.
    fn tell_sentinel(&mut self, line: &str) {
        if let Knot::Sentinel(Some(input)) = &mut self.0 {
            // A sentinel that cannot be told has gone, and so kills nobody.
            let _ = input.write_all(line.as_bytes());
        }
    }
}

/// Has this process killed when the other end of `socket` closes. That end must never write, which
/// would have the same effect.
pub fn die_with_peer(socket: &UnixStream) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if crate::backend::is_linux() {
        return tripwire::arm(socket, nix::unistd::getpid().as_raw());
    }
    let socket = socket.try_clone()?;
    let watch = move || {
        if crate::poller::wait_readable([socket.as_fd()], None).is_ok() {
            // Nothing is left to do if even this fails.
            let _ = raise(Signal::SIGKILL);
        }
    };
    crate::thread::spawn_attendant("oxmpi-lifeline", watch).map(drop)
}

/// Linux can send SIGKILL when a socket becomes readable, with no thread or handler to watch for
/// it.
#[cfg(target_os = "linux")]
mod tripwire {
    use std::ffi::c_int;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::net::UnixStream;

    use nix::errno::Errno;

    /// `victim` is a process, or the negative of a group.
    pub(super) fn arm(socket: &UnixStream, victim: c_int) -> io::Result<()> {
        const F_SETSIG: c_int = 10;
        control(socket, libc::F_SETOWN, victim)?;
        control(socket, F_SETSIG, libc::SIGKILL)?;
        control(socket, libc::F_SETFL, libc::O_ASYNC)
    }

    pub(super) fn disarm(socket: &UnixStream) -> io::Result<()> {
        control(socket, libc::F_SETFL, 0)
    }

    fn control(socket: &UnixStream, command: c_int, value: c_int) -> io::Result<()> {
        // SAFETY: every command passed here takes an integer and touches no memory.
        Errno::result(unsafe { libc::fcntl(socket.as_raw_fd(), command, value) })?;
        Ok(())
    }
}
