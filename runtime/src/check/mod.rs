//! `mpiexec --check`: finding mistakes that would otherwise pass silently.
//!
//! A communicator is checked if all its members are. Its sends and receives are then a `transfer`,
//! whose receive buffers `claims` watches. Each run of one is a `flight`, which sends a `docket`
//! with the message and has `holds` keep the send from completing until it is received. Its
//! collectives start with an `audit`.

mod audit;
mod call;
mod claims;
mod docket;
mod flight;
pub mod holds;
mod signature;
mod transfer;

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use bootstrap::protocol::{Finding, Gravity, MISTAKEN};
use pml::{Context, ProcessId};
use rustc_hash::FxBuildHasher;

pub use audit::{Audited, Terms};
pub use call::Form;
pub use transfer::Transfer;

use self::docket::Docket;
use crate::request::{Operation, Rich};
use crate::{Comm, Instance, Object, Type, comm, lock};

/// The most findings that one process reports, apart from a fatal one.
const FINDINGS: usize = 32;
const OF_ONE_SORT: usize = 2;

/// Whether the calling thread is in the call that a finding is about, or one that completes it.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Here,
    Unknown,
}

fn instance() -> &'static Instance {
    Instance::started().expect("only a job is checked")
}

/// Tells the launcher, unless it has heard enough from this process. Findings are of one `sort` if
/// they differ only in peers, tags, counts and communicators, so that a loop cannot crowd others
/// out.
#[cold]
fn report(gravity: Gravity, site: Site, sort: impl Hash, text: String) {
    static REPORTED: Mutex<Vec<(u64, String)>> = Mutex::new(Vec::new());
    let (mut reported, sort) = (lock(&REPORTED), FxBuildHasher.hash_one(sort));
    let alike: Vec<_> = reported.iter().filter(|it| it.0 == sort).map(|it| &it.1).collect();
    let is_enough =
        reported.len() >= FINDINGS || alike.len() >= OF_ONE_SORT || alike.contains(&&text);
    if is_enough && gravity != Gravity::Fatal {
        return;
    }
    reported.push((sort, text.clone()));
    let calls = if site == Site::Here { os::stack::calls() } else { Vec::new() };
    let stack = calls.into_iter().map(|(file, address)| (file.into(), address)).collect();
    instance().membership().report_finding(Finding { gravity, text, stack });
}

/// Ends the job, which would hang or compute nonsense.
#[cold]
fn report_and_stop(site: Site, text: String) -> ! {
    os::process::flush_c_streams();
    report(Gravity::Fatal, site, "fatal", text);
    os::process::exit_at_once(MISTAKEN)
}

fn name_process(process: ProcessId) -> String {
    let owner = if process.job == instance().process().job { "" } else { " of another job" };
    format!("rank {}{owner}", process.rank)
}

fn name_comm(context: Context) -> String {
    match comm::registry::find(context).map(|comm| (comm.name.get(), comm.channel().size())) {
        Some((name, _)) if name.starts_with("MPI_COMM_") => name.escape_debug().to_string(),
        Some((name, size)) if name.is_empty() => format!("an unnamed communicator of {size}"),
        Some((name, _)) => format!("{name:?}"),
        None => "a freed communicator".into(),
    }
}

/// The operation of a request that is rich only so that it counts if it is leaked.
pub struct Counted;

impl Operation for Counted {}

/// Reports what the program leaves behind, once all ranks have come to `MPI_Finalize`.
pub fn report_leftovers(instance: &Instance) {
    let mut engine = instance.pml().lock();
    engine.drain(usize::MAX);
    for (envelope, docket) in engine.unreceived_dockets() {
        // A session may yet receive its own.
        if comm::registry::find(envelope.context).is_none_or(|comm| comm.session.is_none()) {
            let message = Docket::parse(docket).describe(envelope);
            report(
                Gravity::Unreceived,
                Site::Unknown,
                "unreceived",
                format!("never received: {message}"),
            );
        }
    }
    let leaks = [
        (Rich::table().handles(), "request"),
        (Comm::table().handles(), "communicator"),
        (Type::table().handles(), "datatype"),
    ];
    let leaks = leaks.into_iter().filter(|(count, _)| *count > 0);
    let leaks =
        leaks.map(|(count, noun)| format!("{count} {noun}{}", if count > 1 { "s" } else { "" }));
    let leaks = leaks.collect::<Vec<_>>().join(", ");
    if !leaks.is_empty() {
        report(
            Gravity::Warning,
            Site::Unknown,
            "leaks",
            format!("not freed before MPI_Finalize: {leaks}"),
        );
    }
}
