//! Standard input for the one rank that reads it.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::{getpgrp, tcgetpgrp};

const BACKGROUND_PAUSE: Duration = Duration::from_millis(200);

/// Our own input, so that nothing is copied and nothing is taken that the rank does not read. Only
/// a terminal is relayed, because ranks are not in its foreground process group.
pub fn open() -> io::Result<OwnedFd> {
    if !io::stdin().is_terminal() {
        return io::stdin().as_fd().try_clone_to_owned();
    }
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || {
        // SIGTTIN is blocked, so in the background a read fails where it would stop us. Nothing
        // announces a return to the foreground.
        while let Err(error) = io::copy(&mut io::stdin(), &mut writer)
            && error.raw_os_error() == Some(Errno::EIO as i32)
            && tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp())
        {
            std::thread::sleep(BACKGROUND_PAUSE);
        }
    })?;
    Ok(reader.into())
}

/// Copies `from` to `to` on a thread of its own, and then closes both.
pub fn relay(from: OwnedFd, to: OwnedFd) -> io::Result<()> {
    let (mut from, mut to, mut chunk) = (File::from(from), File::from(to), vec![0; 64 << 10]);
    // `io::copy` would splice, which keeps a pipe locked while it waits for a socket. A reader that
    // leaves early has had all that it wants.
    let copy = move || {
        while let Ok(count @ 1..) = from.read(&mut chunk)
            && to.write_all(&chunk[..count]).is_ok()
        {}
    };
    std::thread::Builder::new().spawn(copy).map(drop)
}
