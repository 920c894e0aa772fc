//! The `oxmpi` command.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use clap::{Arg, Command, value_parser};

use crate::VERSION;
use crate::failure::{Failure, Result, answer};
use crate::prefix::{LIBRARY_PATH, Prefix};

/// Runs the command.
pub fn main() -> ExitCode {
    let outcome = match grammar().get_matches().subcommand() {
        Some(("run", matches)) => run(matches.get_many("command").into_iter().flatten()),
        _ => info(),
    };
    outcome.unwrap_or_else(|failure| failure.report("oxmpi"))
}

fn grammar() -> Command {
    let command = Arg::new("command").value_name("CMD").help("The command and its arguments");
    let command = command.required(true).num_args(1..).trailing_var_arg(true);
    Command::new("oxmpi")
        .version(VERSION)
        .about("Tools of the oxmpi MPI library")
        .arg_required_else_help(true)
        .subcommand(Command::new("info").about("Show the version, the prefix and the settings"))
        .subcommand(
            Command::new("run")
                .about("Run a command on oxmpi's libraries")
                .arg(command.value_parser(value_parser!(OsString))),
        )
}

fn info() -> Result<ExitCode> {
    let prefix = Prefix::find()?;
    let mut text = format!("oxmpi {VERSION}\nprefix: {}\n\nsettings:\n", prefix.root().display());
    for setting in bootstrap::settings::ALL {
        let value = setting.current()?.map_or(" (unset)".into(), |value| format!("={value}"));
        let (name, help, default) = (setting.name(), setting.help(), setting.default());
        text += &format!("  {name}{value}\n      {help}. Default: {default}.\n");
    }
    answer(text)
}

fn run<'a>(mut words: impl Iterator<Item = &'a OsString>) -> Result<ExitCode> {
    let program = words.next().expect("clap requires a command");
    let path = Prefix::find()?.library_path(std::env::var_os(LIBRARY_PATH).as_deref());
    let error = std::process::Command::new(program).args(words).env(LIBRARY_PATH, path).exec();
    Err(Failure::cannot_run(program, &error))
}
