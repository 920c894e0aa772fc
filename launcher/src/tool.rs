//! The `oxmpi` command.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use clap::{Arg, Command, value_parser};

use crate::diagnosis::status;
use crate::failure::{Failure, Result, answer, tell};
use crate::prefix::Prefix;
use crate::{VERSION, needs, spelling};

/// Runs the command.
pub fn main() -> ExitCode {
    warn_of_mistyped_settings();
    let outcome = match grammar().get_matches().subcommand() {
        Some(("run", matches)) => run(matches.get_many("command").into_iter().flatten()),
        Some(("info", matches)) if let Some(program) = matches.get_one::<OsString>("program") => {
            needs::report(program)
        }
        Some(("status", matches)) => status::show(matches.get_one("pid").copied()),
        _ => info(),
    };
    outcome.unwrap_or_else(|failure| failure.report("oxmpi"))
}

fn grammar() -> Command {
    let command = Arg::new("command").value_name("CMD").help("The command and its arguments");
    let command = command.required(true).num_args(1..).trailing_var_arg(true);
    let program = Arg::new("program").value_name("PROGRAM").value_parser(value_parser!(OsString));
    let program = program.help("Say instead which ABI it needs, and whether anything is missing");
    let pid = Arg::new("pid").value_name("PID").value_parser(value_parser!(u32));
    Command::new("oxmpi")
        .version(VERSION)
        .about("Tools of the oxmpi MPI library")
        .arg_required_else_help(true)
        .subcommand(
            Command::new("info")
                .about("Show the version, the prefix, the usable CPUs and the settings")
                .arg(program),
        )
        .subcommand(
            Command::new("status")
                .about("Show what the ranks of your running jobs wait for")
                .arg(pid.help("Only the job of this mpiexec")),
        )
        .subcommand(
            Command::new("run")
                .about("Run a command on oxmpi's libraries")
                .arg(command.value_parser(value_parser!(OsString))),
        )
}

fn info() -> Result<ExitCode> {
    let prefix = Prefix::find()?;
    let (root, cpus) = (prefix.root().display(), os::cpus::usable());
    let mut text = format!("oxmpi {VERSION}\nprefix: {root}\nusable CPUs: {cpus}\n\nsettings:\n");
    for setting in bootstrap::settings::ALL {
        let value = setting.current()?.map_or(" (unset)".into(), |value| format!("={value}"));
        let (name, help, default) = (setting.name(), setting.help(), setting.default());
        text += &format!("  {name}{value}\n      {help}. Default: {default}.\n");
    }
    answer(text)
}

fn warn_of_mistyped_settings() {
    let names: Vec<_> = std::env::vars_os().map(|(name, _)| name).collect();
    for warning in spelling::mistyped_settings(names.iter().map(OsString::as_os_str)) {
        tell("oxmpi", &warning);
    }
}

fn run<'a>(mut words: impl Iterator<Item = &'a OsString>) -> Result<ExitCode> {
    let program = words.next().expect("clap requires a command");
    let prefix = Prefix::find()?;
    let variables = prefix.variables(|name| std::env::var_os(name));
    let error = std::process::Command::new(program).args(words).envs(variables).exec();
    Err(Failure::cannot_run(program, &error))
}
