//! Every flag of `mpiexec`. One dash is as good as two, and `--flag=value` as `--flag value`.

use std::ffi::OsString;

use bootstrap::hosts;
use bootstrap::settings::{Describe, INITIAL_ERRHANDLER, TRANSPORT};

use super::options::{Parser, Question, Rejection, number, text};
use crate::diagnosis::Policy;
use crate::spelling;

type Action = fn(&mut Parser, &[OsString]) -> Result<(), Rejection>;

pub struct Flag {
    names: &'static [&'static str],
    /// A placeholder for each value that follows.
    pub values: &'static [&'static str],
    pub help: &'static str,
    pub action: Action,
}

impl Flag {
    /// Its names and placeholders.
    pub fn spelling(&self) -> String {
        format!("-{} {}", self.names.join(", -"), self.values.join(" ")).trim_end().into()
    }
}

const fn flag(
    names: &'static [&'static str],
    values: &'static [&'static str],
    help: &'static str,
    action: Action,
) -> Flag {
    Flag { names, values, help, action }
}

fn set<T>(place: &mut T, value: T) -> Result<(), Rejection> {
    *place = value;
    Ok(())
}

fn initial_errhandler(parser: &mut Parser, values: &[OsString]) -> Result<(), Rejection> {
    INITIAL_ERRHANDLER.parse("the handler", text(&values[0])?).map_err(|why| why.to_string())?;
    parser.part.variables.set(INITIAL_ERRHANDLER.name().as_ref(), &values[0])
}

fn launcher(parser: &mut Parser, values: &[OsString]) -> Result<(), Rejection> {
    match text(&values[0])? {
        name @ ("ssh" | "rsh" | "slurm" | "fork") => {
            set(&mut parser.options.launcher, Some(name.into()))
        }
        name => Err(format!("{name:?} is not ssh, rsh, slurm or fork")),
    }
}

fn reader(parser: &mut Parser, values: &[OsString]) -> Result<(), Rejection> {
    let word = &values[0];
    let rank = || number(word, 0).map_err(|_| format!("{word:?} is neither a rank nor none"));
    set(&mut parser.options.reader, (word != "none").then(rank).transpose()?)
}

fn transport(parser: &mut Parser, values: &[OsString]) -> Result<(), Rejection> {
    TRANSPORT.parse("the transport", text(&values[0])?).map_err(|why| why.to_string())?;
    parser.variables.set(TRANSPORT.name().as_ref(), &values[0])
}

#[rustfmt::skip]
const FOR_ONE_PROGRAM: &[Flag] = &[
    flag(&["n", "np", "c"], &["N"], "Run N ranks (default: the hosts' slots, or 1)",
        |p, v| set(&mut p.part.count, Some(number(&v[0], 1)?))),
    flag(&["host", "hosts", "H"], &["HOST[:N],.."], "Run on these hosts, as do the programs that follow",
        |p, v| set(&mut p.part.hosts, Some(hosts::in_list(text(&v[0])?)?))),
    flag(&["hostfile", "f", "machinefile"], &["FILE"], "As -host, one host a line",
        |p, v| set(&mut p.part.hosts, Some(hosts::in_file(&v[0])?))),
    flag(&["wdir", "wd"], &["DIR"], "Run in DIR",
        |p, v| set(&mut p.part.directory, Some(v[0].clone()))),
    flag(&["path"], &["DIRS"], "Look for the program in DIRS before PATH",
        |p, v| set(&mut p.part.search_path, Some(v[0].clone()))),
    flag(&["env"], &["NAME", "VALUE"], "Set a variable; NAME=VALUE works too",
        |p, v| p.part.variables.set(&v[0], &v[1])),
    flag(&["envlist"], &["A,B"], "Pass on only these of our variables",
        |p, v| p.part.variables.keep_only(text(&v[0])?)),
    flag(&["envnone"], &[], "Pass on none of our variables",
        |p, _| p.part.variables.keep_only("")),
    flag(&["initial-errhandler"], &["NAME"], "Start with this error handler, as mpi_errors_return",
        initial_errhandler),
];

#[rustfmt::skip]
const FOR_THE_JOB: &[Flag] = &[
    flag(&["genv"], &["NAME", "VALUE"], "As -env, for every program",
        |p, v| p.variables.set(&v[0], &v[1])),
    flag(&["x"], &["NAME[=VALUE]"], "Pass on or set a variable for every program",
        |p, v| p.variables.export(&v[0])),
    flag(&["genvlist"], &["A,B"], "As -envlist, for every program",
        |p, v| p.variables.keep_only(text(&v[0])?)),
    flag(&["genvnone"], &[], "As -envnone, for every program",
        |p, _| p.variables.keep_only("")),
    flag(&["gwdir"], &["DIR"], "As -wdir, for every program",
        |p, v| set(&mut p.directory, Some(v[0].clone()))),
    flag(&["ppn", "N", "npernode", "perhost"], &["N"], "Give each host N slots",
        |p, v| set(&mut p.per_host, Some(number(&v[0], 1)?))),
    flag(&["pernode"], &[], "As -ppn 1",
        |p, _| set(&mut p.per_host, Some(1))),
    flag(&["npersocket"], &["N"], "As -map-by ppr:N:socket",
        |p, v| p.options.binding.map_by(&format!("ppr:{}:socket", number(&v[0], 1)?))),
    flag(&["bynode"], &[], "As -map-by node",
        |p, _| p.options.binding.map_by("node")),
    flag(&["launcher", "bootstrap"], &["ssh|rsh|slurm|fork"], "Reach other hosts this way",
        launcher),
    flag(&["launcher-exec", "bootstrap-exec"], &["PROGRAM"], "Run this in place of ssh",
        |p, v| set(&mut p.options.launcher_program, Some(v[0].clone()))),
    flag(&["transport"], &["shm|tcp|ofi|shm+ofi"], "Carry messages this way (default: OXMPI_TRANSPORT)",
        transport),
    flag(&["configfile", "app"], &["FILE"], "Read flags and programs from FILE, one program a line",
        |p, v| p.include(&v[0])),
    flag(&["bind-to", "binding"], &["UNIT"],
        "Pin ranks to: none, hwthread, core, l1cache..l3cache, numa, socket, user:A,B+C",
        |p, v| p.options.binding.bind_to(text(&v[0])?)),
    flag(&["bind-to-core"], &[], "As -bind-to core",
        |p, _| p.options.binding.bind_to("core")),
    flag(&["bind-to-socket"], &[], "As -bind-to socket",
        |p, _| p.options.binding.bind_to("socket")),
    flag(&["bind-to-none"], &[], "As -bind-to none",
        |p, _| p.options.binding.bind_to("none")),
    flag(&["map-by"], &["UNIT[:PE=N]"], "Deal ranks out over nodes, or pinned ones over UNITs; or ppr:N:UNIT",
        |p, v| p.options.binding.map_by(text(&v[0])?)),
    flag(&["cpus-per-rank", "cpus-per-proc"], &["N"], "Pin each rank to N cores",
        |p, v| set(&mut p.options.binding.width, Some(number(&v[0], 1)?))),
    flag(&["cpu-set", "cpu-list"], &["LIST"], "Use only these CPUs, as in 0-3,8",
        |p, v| p.options.binding.confine(text(&v[0])?)),
    flag(&["report-bindings", "display-map", "print-rank-map"], &[], "Print where each rank may run",
        |p, _| set(&mut p.options.binding.report, true)),
    flag(&["l", "prepend-rank", "tag-output", "label"], &[], "Start each line with [RANK]",
        |p, _| set(&mut p.options.output.label, Some("[%r] ".into()))),
    flag(&["prepend-pattern"], &["TEXT"], "Start each line with TEXT, in which %r is the rank",
        |p, v| set(&mut p.options.output.label, Some(text(&v[0])?.into()))),
    flag(&["merge-stderr-to-stdout"], &[], "Send the ranks' errors to standard output",
        |p, _| set(&mut p.options.output.merge, true)),
    flag(&["output"], &["tag,merge"], "As -l, -merge-stderr-to-stdout, or both",
        |p, v| p.options.output.choose(text(&v[0])?)),
    flag(&["stdin", "s"], &["RANK|none"], "Give standard input to RANK (default: 0)",
        reader),
    flag(&["timeout"], &["SECONDS"], "End the job after this long (default: OXMPI_TIMEOUT)",
        |p, v| set(&mut p.options.timeout, Some(number(&v[0], 0)?))),
    flag(&["deadlock"], &["abort|report|off"], "End suspected deadlocks too, end none, or say nothing",
        |p, v| set(&mut p.options.deadlock, Policy::parse(text(&v[0])?)?)),
    flag(&["check"], &[], "Look for mistakes in the use of MPI, and fail if there are any",
        |p, _| set(&mut p.options.check, true)),
    flag(&["profile"], &[], "Print where the time went",
        |p, _| set(&mut p.options.profile.summary, true)),
    flag(&["report"], &["FILE.html"], "Write the profile as a web page",
        |p, v| set(&mut p.options.profile.page, Some(v[0].clone()))),
    flag(&["trace"], &["FILE.json"], "Write a timeline for Perfetto",
        |p, v| set(&mut p.options.profile.trace, Some(v[0].clone()))),
    flag(&["usize"], &["N"], "Set MPI_UNIVERSE_SIZE (default: OXMPI_UNIVERSE_SIZE)",
        |p, v| set(&mut p.options.universe_size, Some(number(&v[0], 1)?))),
    flag(&["help", "h"], &[], "Print this text",
        |p, _| set(&mut p.options.question, Some(Question::Help))),
    flag(&["manual"], &[], "Print the source of the manual page",
        |p, _| set(&mut p.options.question, Some(Question::Manual))),
    flag(&["version", "V", "info"], &[], "Print the version",
        |p, _| set(&mut p.options.question, Some(Question::Version))),
];

pub const GROUPS: [(&str, &[Flag]); 2] =
    [("For one program", FOR_ONE_PROGRAM), ("For the job", FOR_THE_JOB)];

/// Flags of other launchers that ask for what we do anyway, or tune what we do not have.
#[rustfmt::skip]
pub const IGNORED: &[Flag] = &[
    flag(&["oversubscribe", "allow-run-as-root", "use-hwthread-cpus", "envall", "genvall", "quiet",
           "q", "verbose", "v", "noprefix", "enable-x", "disable-x", "ordered-output", "byslot", "bycore"],
        &[], "", |_, _| Ok(())),
    flag(&["rmk", "demux", "iface", "localhost", "nameserver", "ompi-server", "prefix", "rank-by",
           "tune", "arch", "soft", "memory-alloc-kinds"],
        &["X"], "", |_, _| Ok(())),
    flag(&["mca", "gmca", "omca", "prtemca", "pmixmca", "gpmixmca"],
        &["KEY", "VALUE"], "", |_, _| Ok(())),
];

fn all() -> impl Iterator<Item = &'static Flag> {
    FOR_ONE_PROGRAM.iter().chain(FOR_THE_JOB).chain(IGNORED)
}

pub fn find(name: &str) -> Option<&'static Flag> {
    all().find(|flag| flag.names.contains(&name))
}

/// The flag that `name` is probably a slip for.
pub fn nearest(name: &str) -> Option<&'static str> {
    spelling::nearest(name, all().flat_map(|flag| flag.names).copied())
}
