//! Starting the ranks of a job.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};

use bootstrap::Key;
use bootstrap::protocol::{Invitation, Program, SEAT_VARIABLE, Seat};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::unistd::Pid;
use os::process::{DescriptorLimit, Launch};

use super::NAME;
use super::binding::Binding;
use super::job::Job;
use super::output::Source;
use super::program::{Executable, RANK_VARIABLES, c_string};
use crate::failure::{Failure, Result};
use crate::prefix::Prefix;

/// Two output pipes, a lifeline, and the call that brings the lifeline.
const DESCRIPTORS_PER_RANK: u64 = 4;
const SPARE_DESCRIPTORS: u64 = 32;

/// What is the same for every job of a launcher.
pub struct Starter {
    key: Key,
    prefix: Prefix,
    null: File,
    /// What we were given, and so what ranks get.
    descriptors: DescriptorLimit,
}

/// What differs between the job on the command line and one that is spawned.
pub struct Placement<'a> {
    pub binding: &'a Binding,
    /// The rank that reads, and what.
    pub input: Option<(u32, BorrowedFd<'a>)>,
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

    /// Starts the ranks, adding each to `job` and its pipes to `sources`, so that the caller can
    /// clean up after a failure half way.
    pub fn start(
        &self,
        job: &mut Job,
        programs: &[Program],
        placement: &Placement<'_>,
        sources: &mut Vec<Source>,
    ) -> Result<()> {
        let prepare = |program| Executable::prepare(program, job.size, &self.prefix);
        let executables = programs.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let appnums: Vec<_> = (programs.iter().enumerate())
            .flat_map(|(appnum, program)| std::iter::repeat_n(appnum, program.count as usize))
            .collect();
        let threads: Vec<_> = appnums.iter().map(|&appnum| executables[appnum].threads).collect();
        for ((rank, appnum), cpus) in (0..).zip(appnums).zip(placement.binding.plan(&threads)) {
            if placement.binding.report {
                report_binding(rank, &cpus);
            }
            let seat = Seat { job: job.number, rank };
            let own = self.rank_variables(seat, job.size)?;
            let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
            let input = placement.input.filter(|(reader, _)| *reader == rank);
            let input = input.map_or(self.null.as_fd(), |(_, input)| input);
            let stdio = [input, out_writer.as_fd(), err_writer.as_fd()];
            let pid = (self.execute(&executables[appnum], &own, stdio, job.group(), &cpus))
                .map_err(|error| Failure::cannot_run(&programs[appnum].command, &error))?;
            job.add_rank(pid, appnum as u32)?;
            sources.push(Source { seat, pipes: [out, err] });
        }
        Ok(())
    }

    fn rank_variables(&self, seat: Seat, size: u32) -> Result<Vec<CString>> {
        let invitation = Invitation { seat, size, key: self.key }.encode();
        let ranks = RANK_VARIABLES.iter().map(|name| format!("{name}={}", seat.rank));
        ranks.chain([format!("{SEAT_VARIABLE}={invitation}")]).map(c_string).collect()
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

fn report_binding(rank: u32, cpus: &[usize]) {
    let list = cpus.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let place =
        if cpus.is_empty() { "is not pinned".into() } else { format!("runs on CPUs {list}") };
    // A report that nobody can read is no reason to stop.
    let _ = io::stderr().write_all(format!("{NAME}: rank {rank} {place}\n").as_bytes());
}
