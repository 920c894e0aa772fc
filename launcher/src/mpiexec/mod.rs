//! The launcher.
//!
//! `options` reads the command line by the table in `flags`. `supervisor` is the event loop: it has
//! `start` launch each job, lets ranks join, follows their lives in `job`, and decides the outcome.
//! A second thread, in `output`, copies what they print, so that a slow reader never holds it up.

mod binding;
mod flags;
mod hosts;
mod input;
mod job;
mod options;
mod output;
mod program;
mod signals;
mod start;
mod supervisor;
mod watchlist;
mod wiring;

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
    let options = Options::parse(arguments)?;
    match options.question {
        Some(Question::Help) => answer(flags::help()),
        Some(Question::Version) => answer(format!("{NAME} (oxmpi) {VERSION}\n")),
        None => Supervisor::launch(&options)?.run().map(ExitCode::from),
    }
}
