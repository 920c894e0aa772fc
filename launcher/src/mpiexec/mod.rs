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
mod options;
mod orders;
mod output;
mod signals;
mod supervisor;
mod watchlist;

use std::process::ExitCode;

use bootstrap::protocol::ADOPT_FLAG;

use crate::VERSION;
use crate::failure::{Result, answer};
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
        Some(Question::Help) => answer(flags::help()),
        Some(Question::Version) => answer(format!("{NAME} (oxmpi) {VERSION}\n")),
        None => Supervisor::launch(&options)?.run().map(ExitCode::from),
    }
}
