//! Starting the ranks of a job.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};

use bootstrap::Key;
use bootstrap::protocol::{Invitation, Program, SEAT_VARIABLE, Seat};
use bootstrap::switchboard::Site;
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::unistd::Pid;
use os::Launch;
use os::backend::{self, Backend};
use os::process::DescriptorLimit;

use super::crew::Crew;
use super::program::{Environment, Executable, c_string};
use crate::failure::{Failure, Result};
use crate::mpiexec::NAME;
use crate::mpiexec::orders::Commission;
use crate::mpiexec::output::Source;
use crate::prefix::Prefix;

/// The names by which wrapper scripts written for any launcher learn their place in the job, and
/// among the ranks of their host.
const RANK_VARIABLES: &[&str] = &["OXMPI_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"];
const SIZE_VARIABLES: &[&str] = &["OXMPI_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"];
const LOCAL_RANK_VARIABLES: &[&str] =
    &["MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK"];
const LOCAL_SIZE_VARIABLES: &[&str] = &["MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"];

/// Two output pipes, a lifeline, and the call that brings the lifeline.
const DESCRIPTORS_PER_RANK: u64 = 4;
const SPARE_DESCRIPTORS: u64 = 32;

/// What is the same for every job of an agent.
pub struct Starter {
    key: Key,
    prefix: Prefix,
    null: File,
    /// What we were given, and so what ranks get.
    descriptors: DescriptorLimit,
}

impl Starter {
    /// Raises our own descriptor limit. Call it before starting a thread.
    pub fn new(key: Key, ranks: u64) -> Result<Self> {
        let descriptors = DescriptorLimit::current()?;
        DescriptorLimit { soft: descriptors.hard, ..descriptors }.apply()?;
        let null = File::open("/dev/null")?;
        // Once there are threads, each doubling of the descriptor table stalls for milliseconds.
        let expected = (ranks * DESCRIPTORS_PER_RANK).clamp(1 << 10, 1 << 20).min(descriptors.hard);
        if let Ok(highest) = fcntl(&null, FcntlArg::F_DUPFD_CLOEXEC(expected as i32 - 1)) {
            nix::unistd::close(highest)?;
        }
        Ok(Self { key, prefix: Prefix::find()?, null, descriptors })
    }

    /// Refuses a number of live ranks that we could not serve.
    pub fn check_room(&self, ranks: u64) -> Result<()> {
        let (needed, hard) =
            (ranks * DESCRIPTORS_PER_RANK + SPARE_DESCRIPTORS, self.descriptors.hard);
        if needed > hard {
            let text = format!(
                "{ranks} ranks need {needed} open files, but the hard limit (ulimit -Hn) is {hard}"
            );
            return Err(Failure::new(1, text));
        }
        Ok(())
    }

    /// Starts this host's ranks, adding each to `crew` and its pipes to `sources`, so that the
    /// caller can clean up after a failure half way.
    pub fn start(
        &self,
        crew: &mut Crew,
        input: Option<BorrowedFd<'_>>,
        sources: &mut Vec<Source>,
    ) -> Result<()> {
        let (job, ranks) = (crew.commission.clone(), crew.planned_ranks());
        let Commission { programs, binding, network, .. } = &*job;
        let mut ends = Vec::from_iter(programs.iter().map(|program| program.count));
        (1..ends.len()).for_each(|appnum| ends[appnum] += ends[appnum - 1]);
        let appnums =
            Vec::from_iter(ranks.iter().map(|&rank| ends.partition_point(|&end| end <= rank)));
        let mut executables = BTreeMap::new();
        for &appnum in &appnums {
            if let Entry::Vacant(place) = executables.entry(appnum) {
                let adjust = |it: &mut _| self.adjust(it, network.size(), ranks.len());
                place.insert(Executable::prepare(&programs[appnum], adjust)?);
            }
        }
        let plan = binding.plan(&Vec::from_iter(appnums.iter().map(|it| executables[it].threads)));
        for (place, ((rank, appnum), cpus)) in ranks.into_iter().zip(appnums).zip(plan).enumerate()
        {
            if binding.report {
                report_binding(
                    rank,
                    &cpus,
                    (network.sites.len() > 1).then(|| network.site_of(rank)),
                );
            }
            let seat = Seat { job: job.number, rank };
            let own = self.rank_variables(seat, network.size(), place)?;
            let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
            let input = input.filter(|_| job.reader == Some(rank)).unwrap_or(self.null.as_fd());
            let stdio = [input, out_writer.as_fd(), err_writer.as_fd()];
            let pid = (self.execute(&executables[&appnum], &own, stdio, crew.group(), &cpus))
                .map_err(|error| Failure::cannot_run(&programs[appnum].command, &error))?;
            crew.add_rank(rank, pid, appnum as u32)?;
            sources.push(Source { seat: Some(seat), pipes: [out.into(), err.into()] });
        }
        Ok(())
    }

    /// Starts a command of our own, in a process group that the terminal's signals do not reach.
    pub fn run(&self, mut words: Vec<OsString>, stdio: [BorrowedFd<'_>; 3]) -> Result<Pid> {
        let (command, environment) = (words.remove(0), std::env::vars_os().collect());
        let program = Program { command, arguments: words, environment, ..Program::default() };
        (self.execute(&Executable::prepare(&program, |_| ())?, &[], stdio, None, &[]))
            .map_err(|error| Failure::cannot_run(&program.command, &error))
    }

    /// Sets the variables that all ranks of a host have in common.
    fn adjust(&self, environment: &mut Environment, size: u32, local_size: usize) {
        for name in RANK_VARIABLES.iter().chain(LOCAL_RANK_VARIABLES).chain([&SEAT_VARIABLE]) {
            environment.remove(OsStr::new(name));
        }
        let sizes = SIZE_VARIABLES.iter().map(|name| (name, size.to_string()));
        let sizes =
            sizes.chain(LOCAL_SIZE_VARIABLES.iter().map(|name| (name, local_size.to_string())));
        environment.extend(sizes.map(|(name, size)| (name.into(), size.into())));
        // Processes that share memory must wake each other in the same way.
        if environment.contains_key(OsStr::new(backend::VARIABLE))
            || Backend::current() != Backend::Linux
        {
            environment.insert(backend::VARIABLE.into(), Backend::current().to_string().into());
        }
        let ours = self.prefix.variables(|name| environment.get(OsStr::new(name)).cloned());
        environment.extend(ours.into_iter().map(|(name, value)| (name.into(), value)));
    }

    fn rank_variables(&self, seat: Seat, size: u32, place: usize) -> Result<Vec<CString>> {
        let invitation = Invitation { seat, size, key: self.key }.encode();
        let ranks = RANK_VARIABLES.iter().map(|name| format!("{name}={}", seat.rank));
        let places = LOCAL_RANK_VARIABLES.iter().map(|name| format!("{name}={place}"));
        ranks.chain(places).chain([format!("{SEAT_VARIABLE}={invitation}")]).map(c_string).collect()
    }

    fn execute(
        &self,
        executable: &Executable,
        own_variables: &[CString],
        stdio: [BorrowedFd<'_>; 3],
        group: Option<Pid>,
        cpus: &[usize],
    ) -> io::Result<Pid> {
        let environment = executable.environment.iter().chain(own_variables);
        let environment: Vec<_> = environment.map(CString::as_c_str).collect();
        let arguments: Vec<_> = executable.arguments.iter().map(CString::as_c_str).collect();
        let launch = Launch {
            program: &executable.path,
            arguments: &arguments,
            environment: &environment,
            directory: executable.directory.as_deref(),
            stdio,
            group,
            cpus,
            descriptors: self.descriptors,
        };
        match launch.start() {
            // Like a shell, take a text file with no `#!` line for a shell script.
            Err(error) if error.raw_os_error() == Some(Errno::ENOEXEC as i32) => {
                const SHELL: &CStr = c"/bin/sh";
                if !executable.is_text() {
                    return Err(error);
                }
                let arguments = &[&[SHELL, launch.program], &arguments[1..]].concat();
                Launch { program: SHELL, arguments, ..launch }.start()
            }
            outcome => outcome,
        }
    }
}

fn report_binding(rank: u32, cpus: &[usize], site: Option<&Site>) {
    let host = site.map(|site| format!(" on {}", site.name)).unwrap_or_default();
    let list = cpus.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let place =
        if cpus.is_empty() { "is not pinned".into() } else { format!("runs on CPUs {list}") };
    // A report that nobody can read is no reason to stop.
    let _ = io::stderr().write_all(format!("{NAME}: rank {rank}{host} {place}\n").as_bytes());
}
