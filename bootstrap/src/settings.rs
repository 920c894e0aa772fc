//! The one table of settings. Each is an environment variable, and empty means unset.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard};

use os::backend::Backend;
use serde::{Deserialize, Serialize};

/// What there is to say about a setting of any type.
pub trait Describe: Sync {
    /// The environment variable.
    fn name(&self) -> &'static str;
    /// What holds when it is unset, in words.
    fn default(&self) -> &'static str;
    /// What it does.
    fn help(&self) -> &'static str;
    /// The value in force as text, or `None` for the default.
    fn current(&self) -> Result<Option<String>, Invalid>;
    /// Has this process see `value` from now on, in place of the environment's, if it is valid.
    fn replace(&self, value: &str) -> Result<(), Invalid>;
}

/// A setting whose values are `T`.
#[derive(Debug)]
pub struct Setting<T> {
    name: &'static str,
    /// The name that other MPI libraries know it by. Ours wins if both are set.
    alias: Option<&'static str>,
    default: &'static str,
    help: &'static str,
    kind: Kind<T>,
}

#[derive(Debug)]
struct Kind<T> {
    expected: &'static str,
    parse: fn(&str) -> Option<T>,
}

const POSITIVE: Kind<u32> = Kind {
    expected: "a positive whole number",
    parse: |text| text.parse::<i32>().ok().filter(|&number| number > 0).map(i32::cast_unsigned),
};

const SECONDS: Kind<u32> =
    Kind { expected: "a whole number of seconds", parse: |text| text.parse().ok() };

const TEXT: Kind<String> = Kind { expected: "text", parse: |text| Some(text.to_owned()) };

/// How long `mpiexec` lets a job run.
pub static TIMEOUT: Setting<u32> = Setting {
    name: "OXMPI_TIMEOUT",
    alias: Some("MPIEXEC_TIMEOUT"),
    default: "0",
    help: "Seconds after which mpiexec ends the job; 0 for no limit",
    kind: SECONDS,
};

/// The value of `MPI_UNIVERSE_SIZE`.
pub static UNIVERSE_SIZE: Setting<u32> = Setting {
    name: "OXMPI_UNIVERSE_SIZE",
    alias: Some("MPIEXEC_UNIVERSE_SIZE"),
    default: "the usable CPUs or the hosts' slots, and at least one more than the job's ranks",
    help: "The value of MPI_UNIVERSE_SIZE",
    kind: POSITIVE,
};

/// Algorithms to use instead of those that the table of collectives would pick.
pub static COLL_ALGORITHMS: Setting<String> = Setting {
    name: "OXMPI_COLL_ALGORITHMS",
    alias: None,
    default: "chosen by size",
    help: "Collective algorithms to force, such as allreduce=ring,bcast=flat",
    kind: TEXT,
};

/// How long `MPI_Comm_connect` waits to be accepted.
pub static CONNECT_TIMEOUT: Setting<u32> = Setting {
    name: "OXMPI_CONNECT_TIMEOUT",
    alias: Some("MPIR_CVAR_CH4_COMM_CONNECT_TIMEOUT"),
    default: "180",
    help: "Seconds that MPI_Comm_connect waits to be accepted; 0 for no limit",
    kind: SECONDS,
};

/// How operations reach a window from `MPI_Win_allocate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RmaPath {
    /// By loads and stores in shared memory.
    Direct,
    /// By messages, as they reach created and dynamic windows.
    Messages,
}

impl fmt::Display for RmaPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Direct { "direct" } else { "messages" })
    }
}

/// The path of allocated windows.
pub static RMA_PATH: Setting<RmaPath> = Setting {
    name: "OXMPI_RMA_PATH",
    alias: None,
    default: "direct",
    help: "How windows from MPI_Win_allocate are reached: direct or messages",
    kind: Kind {
        expected: "direct or messages",
        parse: |text| {
            [RmaPath::Direct, RmaPath::Messages].into_iter().find(|path| path.to_string() == text)
        },
    },
};

/// Who can reach memory from `MPI_Alloc_mem`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// The job's ranks on the host.
    Shared,
    /// The process alone.
    Private,
}

impl fmt::Display for Sharing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Shared { "shared" } else { "private" })
    }
}

/// What `MPI_Alloc_mem` gives.
pub static ALLOC_MEM: Setting<Sharing> = Setting {
    name: "OXMPI_ALLOC_MEM",
    alias: None,
    default: "shared",
    help: "What MPI_Alloc_mem gives: shared memory, which saves a copy, or private, as malloc does",
    kind: Kind {
        expected: "shared or private",
        parse: |text| {
            [Sharing::Shared, Sharing::Private].into_iter().find(|it| it.to_string() == text)
        },
    },
};

/// What carries messages between the ranks of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transport {
    /// Shared memory.
    Shm,
    /// TCP, even within a host.
    Tcp,
    /// libfabric, even within a host.
    Ofi,
    /// Shared memory within a host, and libfabric between hosts.
    ShmOfi,
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shm => "shm",
            Self::Tcp => "tcp",
            Self::Ofi => "ofi",
            Self::ShmOfi => "shm+ofi",
        })
    }
}

/// The transport of a job. It is read once, by `mpiexec` or else by rank 0.
pub static TRANSPORT: Setting<Transport> = Setting {
    name: "OXMPI_TRANSPORT",
    alias: None,
    default: "shm within a host, and tcp between hosts",
    help: "What carries a job's messages: shm, tcp, ofi, or shm+ofi for ofi only between hosts",
    kind: Kind {
        expected: "shm, tcp, ofi or shm+ofi",
        parse: |text| {
            let all = [Transport::Shm, Transport::Tcp, Transport::Ofi, Transport::ShmOfi];
            all.into_iter().find(|it| it.to_string() == text)
        },
    },
};

/// How `mpiexec` gets a shell on another host.
pub static SSH: Setting<String> = Setting {
    name: "OXMPI_SSH",
    alias: None,
    default: "ssh -x -o BatchMode=yes",
    help: "The command that runs a command on another host, with its options",
    kind: TEXT,
};

/// How long the parts of a job wait for each other at its start.
pub static START_TIMEOUT: Setting<u32> = Setting {
    name: "OXMPI_START_TIMEOUT",
    alias: None,
    default: "25 for a host, and 300 for a rendezvous",
    help: "Seconds that mpiexec waits for a host to answer, and a rendezvous for its ranks",
    kind: POSITIVE,
};

/// Where processes with no launcher find each other.
pub static RENDEZVOUS: Setting<String> = Setting {
    name: "OXMPI_RENDEZVOUS",
    alias: None,
    default: "none",
    help: "A shared folder in which processes with no launcher meet, by OXMPI_RANK and OXMPI_SIZE",
    kind: TEXT,
};

/// The system calls to use.
pub static OS: Setting<Backend> = Setting {
    name: os::backend::VARIABLE,
    alias: None,
    default: "linux on Linux",
    help: "The system calls to use: linux, or posix for only those that macOS has too",
    kind: Kind { expected: "linux or posix", parse: Backend::parse },
};

/// The seed of delays that shake out races.
pub static JITTER: Setting<u32> = Setting {
    name: "OXMPI_JITTER",
    alias: None,
    default: "none",
    help: "A seed for random delays at the protocols' decision points, to shake out races",
    kind: POSITIVE,
};

/// A predefined error handler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Errors {
    /// `MPI_ERRORS_ARE_FATAL`.
    #[default]
    AreFatal,
    /// `MPI_ERRORS_ABORT`.
    Abort,
    /// `MPI_ERRORS_RETURN`.
    Return,
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AreFatal => "mpi_errors_are_fatal",
            Self::Abort => "mpi_errors_abort",
            Self::Return => "mpi_errors_return",
        })
    }
}

/// The handler that the predefined communicators start with, and that hears of errors outside them.
pub static INITIAL_ERRHANDLER: Setting<Errors> = Setting {
    name: "OXMPI_INITIAL_ERRHANDLER",
    alias: None,
    default: "mpi_errors_are_fatal",
    help: "The error handler that a program starts with",
    kind: Kind {
        expected: "mpi_errors_are_fatal, mpi_errors_abort or mpi_errors_return",
        parse: |text| {
            let handlers = [Errors::AreFatal, Errors::Abort, Errors::Return];
            handlers.into_iter().find(|handler| handler.to_string().eq_ignore_ascii_case(text))
        },
    },
};

/// Every setting.
pub static ALL: &[&dyn Describe] = &[
    &ALLOC_MEM,
    &COLL_ALGORITHMS,
    &CONNECT_TIMEOUT,
    &INITIAL_ERRHANDLER,
    &JITTER,
    &OS,
    &RENDEZVOUS,
    &RMA_PATH,
    &SSH,
    &START_TIMEOUT,
    &TIMEOUT,
    &TRANSPORT,
    &UNIVERSE_SIZE,
];

/// A setting's value makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{name} is {value:?}, but must be {expected}")]
pub struct Invalid {
    name: &'static str,
    value: String,
    expected: &'static str,
}

/// The values that a tool has given, by name.
fn replacements() -> MutexGuard<'static, BTreeMap<&'static str, String>> {
    static REPLACEMENTS: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
    os::lock(&REPLACEMENTS)
}

impl<T> Setting<T> {
    /// The value that a tool or else the environment gives, if any.
    pub fn get(&self) -> Result<Option<T>, Invalid> {
        if let Some(value) = replacements().get(self.name) {
            return self.parse(self.name, value);
        }
        let set = |name| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?));
        let found = set(self.name).or_else(|| set(self.alias?));
        found.map_or(Ok(None), |(name, value)| self.parse(name, &value.to_string_lossy()))
    }

    /// Checks a value that was given under `name`, which may be an info key or a flag.
    pub fn parse(&self, name: &'static str, value: &str) -> Result<Option<T>, Invalid> {
        let invalid = || Invalid { name, value: value.to_owned(), expected: self.kind.expected };
        (!value.is_empty()).then(|| (self.kind.parse)(value.trim()).ok_or_else(invalid)).transpose()
    }
}

impl<T: fmt::Display> Describe for Setting<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn default(&self) -> &'static str {
        self.default
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn current(&self) -> Result<Option<String>, Invalid> {
        Ok(self.get()?.map(|value| value.to_string()))
    }

    fn replace(&self, value: &str) -> Result<(), Invalid> {
        self.parse(self.name, value)?;
        replacements().insert(self.name, value.to_owned());
        Ok(())
    }
}

/// Finds the first setting with a bad value.
pub fn check() -> Result<(), Invalid> {
    ALL.iter().try_for_each(|setting| setting.current().map(drop))
}
