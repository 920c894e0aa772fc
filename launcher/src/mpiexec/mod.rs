//! The launcher.
//!
//! `options` reads the command line by the table in `flags`. `supervisor` places each job on
//! `hosts`, follows the lives of its ranks and decides the outcome. It acts only by `orders` to an
//! `agent` on each host, which starts the ranks and lets them join. The agent of its own host is in
//! the same process. A thread, in `output`, copies what ranks print, so that a slow reader never
//! holds the rest up.

mod agent;
mod binding;
mod flags;
mod hosts;
mod input;
mod manual;
mod options;
mod orders;
mod output;
mod signals;
mod supervisor;
mod watchlist;

use std::process::ExitCode;

use bootstrap::protocol::ADOPT_FLAG;

use crate::failure::{Result, answer, tell};
use crate::{VERSION, spelling};
use options::{Options, Question};
use supervisor::Supervisor;

const NAME: &str = "mpiexec";

/// Runs the command.
pub fn main() -> ExitCode {
    run().unwrap_or_else(|failure| failure.report(NAME))
}

fn run() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments == [ADOPT_FLAG] {
        return Supervisor::serve_lone_parent().map(ExitCode::from);
    }
    if arguments == [agent::FLAG] {
        return agent::serve().map(|()| ExitCode::SUCCESS);
    }
    let options = Options::parse(arguments)?;
    match options.question {
        Some(Question::Help) => answer(manual::help()),
        Some(Question::Manual) => answer(manual::page()),
        Some(Question::Version) => answer(format!("{NAME} (oxmpi) {VERSION}\n")),
        None => {
            warn_of_mistyped_settings(&options);
            Supervisor::launch(&options)?.run().map(ExitCode::from)
        }
    }
}

fn warn_of_mistyped_settings(options: &Options) {
    let variables = options.programs.iter().flat_map(|program| &program.environment);
    for warning in spelling::mistyped_settings(variables.map(|(name, _)| name.as_os_str())) {
        tell(NAME, &warning);
    }
}
