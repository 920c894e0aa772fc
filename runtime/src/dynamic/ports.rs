//! Connecting jobs that were started separately.

use std::io::ErrorKind;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use bootstrap::{Meeting, Port, PortName, settings};
use rustc_hash::FxHashMap;

use super::{aside, checked_root, connect_groups, failure};
use crate::{Class, Comm, Error, Hints, Id, Instance, Object, Result, fail, lock};

static OPEN: LazyLock<Mutex<FxHashMap<PortName, Arc<Port>>>> = LazyLock::new(Mutex::default);

/// The arguments of `MPI_Comm_accept` and `MPI_Comm_connect` that count on the root alone.
pub struct Target {
    /// The port's name.
    pub port: String,
    /// The info argument.
    pub hints: Hints,
}

/// `MPI_Open_port`.
pub fn open() -> Result<String> {
    let port = Port::open(true).map_err(failure(Class::Port, "cannot open a port"))?;
    let name = port.name().clone();
    lock(&OPEN).insert(name.clone(), Arc::new(port));
    Ok(name.to_string())
}

/// `MPI_Close_port`.
pub fn close(name: &str) -> Result<()> {
    let port = lock(&OPEN).remove(&parse(name)?).ok_or_else(|| not_ours(name))?;
    port.close().map_err(failure(Class::Port, "cannot close the port"))
}

pub(crate) fn any_open() -> bool {
    !lock(&OPEN).is_empty()
}

pub(super) fn close_all() {
    lock(&OPEN).clear();
}

/// `MPI_Comm_accept`. Only the root calls `target`.
pub fn accept(target: impl FnOnce() -> Result<Target>, root: i32, comm: &Comm) -> Result<Id<Comm>> {
    let channel = connect_groups(comm, checked_root(comm, root)?, |greeting| {
        let name = target()?.port;
        let port = lock(&OPEN).get(&parse(&name)?).cloned().ok_or_else(|| not_ours(&name))?;
        aside(Instance::get()?, move || port.accept(&greeting))
            .map_err(failure(Class::Port, "cannot accept"))?
            .ok_or_else(|| Error::new(Class::Port, "the port was closed by another thread"))
    })?;
    Ok(comm.child(channel).into_handle())
}

/// `MPI_Comm_connect`. Only the root calls `target`.
pub fn connect(
    target: impl FnOnce() -> Result<Target>,
    root: i32,
    comm: &Comm,
) -> Result<Id<Comm>> {
    let channel = connect_groups(comm, checked_root(comm, root)?, |greeting| {
        let Target { port, hints } = target()?;
        let (name, seconds) = (parse(&port)?, timeout(&hints)?);
        let patience = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
        aside(Instance::get()?, move || name.connect(&greeting, patience)).or_else(|cause| {
            match cause.kind() {
                ErrorKind::ConnectionRefused => fail!(Port, "{port:?} is not open: {cause}"),
                ErrorKind::TimedOut => {
                    fail!(Port, "nobody accepted at {port:?} in {seconds} s: {cause}")
                }
                _ => fail!(Port, "cannot connect to {port:?}: {cause}"),
            }
        })
    })?;
    Ok(comm.child(channel).into_handle())
}

/// `MPI_Comm_join`. As the standard allows, there is no communicator, and no error, when the other
/// process is out of reach.
pub fn join(fd: i32) -> Result<Option<Id<Comm>>> {
    let socket = os::socket::duplicate(fd).map_err(failure(Class::Arg, format!("fd {fd}")))?;
    let (alone, mut reachable) = (Comm::lookup(Comm::SELF.get())?, true);
    let channel = connect_groups(alone, 0, |greeting| {
        let meeting = aside(Instance::get()?, move || Meeting::through(&socket, &greeting))
            .map_err(failure(Class::Other, format!("cannot join through fd {fd}")))?;
        reachable = meeting.is_some();
        meeting.ok_or_else(|| Error::new(Class::Port, "the other process is out of reach"))
    });
    reachable.then(|| Ok(alone.child(channel?).into_handle())).transpose()
}

fn timeout(hints: &Hints) -> Result<u32> {
    const DEFAULT: u32 = 180;
    match hints.get("timeout") {
        Some(text) => (text.trim().parse()).map_err(|_| {
            Error::new(
                Class::InfoValue,
                format!("timeout is {text:?}, not a whole number of seconds"),
            )
        }),
        None => {
            let setting = settings::CONNECT_TIMEOUT.get();
            Ok(setting.map_err(|invalid| Error::new(Class::Other, invalid))?.unwrap_or(DEFAULT))
        }
    }
}

fn parse(name: &str) -> Result<PortName> {
    name.parse().map_err(|_| {
        Error::new(Class::Port, format!("{name:?} is not a name that MPI_Open_port gives"))
    })
}

fn not_ours(name: &str) -> Error {
    Error::new(Class::Port, format_args!("this process has no open port {name:?}"))
}
