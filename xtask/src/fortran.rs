//! Stages the Fortran sources, and gfortran's module files if it is installed.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use mpi_api_table::Api;

use crate::files::{READABLE, copy, write};

/// Needs the wrapper to be staged already.
pub fn stage(prefix: &Path) -> Result<()> {
    let (include, cache) = (prefix.join("include"), prefix.join("lib/fortran"));
    for (name, text) in mpi_fortran_generator::sources(&Api::load()?)? {
        if cache.exists() && !fs::read_to_string(include.join(name)).is_ok_and(|old| old == text) {
            fs::remove_dir_all(&cache)?;
        }
        write(text.as_bytes(), &include.join(name), READABLE)?;
    }
    if Command::new("gfortran").arg("--version").output().is_err() {
        return Ok(());
    }

    // The wrapper builds them, in a folder of the cache that it names after their sources.
    let answer = Command::new(prefix.join("bin/mpifort"))
        .args(["-fc=gfortran", "--showme:incdirs"])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(answer.status.success(), "cannot build the Fortran modules");
    let answer = String::from_utf8_lossy(&answer.stdout);
    for cached in fs::read_dir(cache).into_iter().flatten() {
        let cached = cached?;
        if !answer.contains(&*cached.file_name().to_string_lossy()) {
            continue;
        }
        // For builds that go by pkg-config, or by the include folder alone.
        for module in fs::read_dir(cached.path())? {
            let module = module?;
            copy(&module.path(), &include.join(module.file_name()), READABLE)?;
        }
    }
    Ok(())
}
