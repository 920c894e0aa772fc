//! What serves the jobs of one host: their shared memory, and one TCP listener for all their ranks.
//!
//! It runs on a thread of the launcher's agent or, where there is none, of the host's first rank.
//! It lets in the holders of its key, hears which rank each wants, and hands the socket itself to
//! that rank. So ranks listen on no port and exchange no addresses, and no message passes here.

mod operator;
mod site;

use std::collections::HashMap;
use std::io;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::{Deserialize, Serialize};

use self::operator::Operator;
pub use self::site::{Line, Site, Watch};
use crate::{JobId, Key, Link, ProcessId};

/// What a caller says once it is in.
#[derive(Debug, Serialize, Deserialize)]
enum Call {
    /// The answer is whether the job is here, with its shared memory attached if so.
    Fetch(JobId),
    /// Has it listen for TCP. The answer is where, or why not.
    Open { everywhere: bool },
    /// The link is this process's line. It can also be reached by libfabric, under this name.
    Listen(ProcessId, Vec<u8>),
    /// The link is for `to` to have, after one byte in answer.
    Connect { from: ProcessId, to: ProcessId },
    /// The answer is the process's name for libfabric, if it has one yet. There is none if it has
    /// left.
    Locate(ProcessId),
    /// The link closes when the job ends, after an empty message if it has ended well.
    Watch(JobId),
    /// The answer is what has been published under this name on this host.
    LookUp(String),
}

/// The jobs that have ranks here.
#[derive(Debug, Default)]
struct Tenants(Mutex<HashMap<JobId, Tenant>>);

#[derive(Debug)]
struct Tenant {
    segment: OwnedFd,
    watchers: Vec<Link>,
}

impl Tenants {
    fn lock(&self) -> MutexGuard<'_, HashMap<JobId, Tenant>> {
        os::lock(&self.0)
    }
}

/// Answers calls, on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct Switchboard {
    tenants: Arc<Tenants>,
    stop: UnixStream,
}

impl Switchboard {
    /// Opens the switchboard of `key`. It touches no network until [`Site::open`] is called, and
    /// never any but loopback if it is `confined`.
    pub fn open(key: Key, confined: bool) -> io::Result<Self> {
        let (tenants, (stop, stopped)) = (Arc::<Tenants>::default(), UnixStream::pair()?);
        let mut operator = Operator::new(key, confined, tenants.clone(), stopped)?;
        os::thread::spawn_without_signals("oxmpi-switch", move || {
            // The lines close with it, which the ranks take for the end of the job.
            if let Err(error) = operator.run() {
                os::stdio::complain(format!("cannot take connections any more: {error}"));
            }
        })?;
        Ok(Self { tenants, stop })
    }

    /// Serves `segment` as the shared memory of `job`.
    pub fn lodge(&self, job: JobId, segment: OwnedFd) -> Tenancy {
        self.tenants.lock().insert(job, Tenant { segment, watchers: Vec::new() });
        Tenancy { job, tenants: self.tenants.clone() }
    }
}

impl Drop for Switchboard {
    fn drop(&mut self) {
        // It fails only if the thread has gone already.
        let _ = self.stop.shutdown(Shutdown::Both);
    }
}

/// A job's place at a switchboard. Dropping it tells those who watch the job that it has ended.
#[derive(Debug)]
pub struct Tenancy {
    job: JobId,
    tenants: Arc<Tenants>,
}

impl Tenancy {
    /// Tells those who watch the job that it has parted from them as it should.
    pub fn take_leave(&self) {
        let watchers = self.tenants.lock().get_mut(&self.job).map(|it| it.watchers.split_off(0));
        // One that cannot be told has gone already.
        watchers.iter().flatten().for_each(|watcher| drop(watcher.send(&())));
    }
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        self.tenants.lock().remove(&self.job);
    }
}
