//! Generates, links and stages the installed prefix.

mod bindings;
mod companions;
mod files;
mod fortran;
mod generate;
mod stage;

use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no workspace")?;
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bindings"] => bindings::run(root),
        ["generate"] => generate::run(root),
        ["stage"] => stage::run(root, "release", &[]),
        ["stage", profile, ref abis @ ..] => stage::run(root, profile, abis),
        _ => bail!("usage: cargo xtask bindings | generate | stage [PROFILE [ABI...]]"),
    }
}
