//! Published names. Each is a door of its publisher's, with a key made from the user's id and the
//! name, so there is no server, and a name goes when its publisher does.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use crate::service::Service;
use crate::{Key, Link, door};

/// A published name. Dropping it withdraws the name.
#[derive(Debug)]
pub struct Publication {
    _service: Service,
}

/// Lets this user's processes on this host [`look_up`] `value`. Fails with `AddrInUse` if the name
/// is taken.
pub fn publish(name: &str, value: &str) -> io::Result<Publication> {
    let value = value.to_owned();
    let service = Service::start(key(name), move |link| of_this_user(link)?.send(&value))?;
    Ok(Publication { _service: service })
}

/// What was published as `name`, if anything.
pub fn look_up(name: &str) -> io::Result<Option<String>> {
    look_up_by(name, None)
}

/// For a thread that serves others too. A publisher that is stopped counts as none.
pub(crate) fn look_up_promptly(name: &str) -> Option<String> {
    look_up_by(name, Some(Instant::now() + Duration::from_secs(5))).ok()?
}

fn look_up_by(name: &str, deadline: Option<Instant>) -> io::Result<Option<String>> {
    match door::call(&key(name), deadline) {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(None),
        link => of_this_user(link?)?.receive().map(Some),
    }
}

fn key(name: &str) -> Key {
    Key::from_text(format!("{}:{name}", nix::unistd::geteuid()).as_bytes())
}

/// Anyone can make the key, so it is the kernel that vouches for the other side.
fn of_this_user(link: Link) -> io::Result<Link> {
    if !os::socket::peer(link.socket())?.same_user {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "another user holds the name"));
    }
    Ok(link)
}
