//! `oxmpi info PROGRAM`: what a program would load under `mpiexec`.
//!
//! Only the loader knows that for certain, so `ldd` asks it. The program's code does not run.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::failure::{Failure, Result, answer};
use crate::prefix::Prefix;

/// The library of each ABI, and whose ABI that is.
const ABIS: &[(&str, &str)] = &[
    ("libmpi.so.12", "MPICH and Intel MPI"),
    ("libmpi.so.40", "Open MPI"),
    ("libmpi_abi.so.1", "the MPI standard"),
];

/// Prints the report. The status is 1 if something is missing.
pub fn report(program: &OsStr) -> Result<ExitCode> {
    let (prefix, path) = (Prefix::find()?, find(program)?);
    let listing = Command::new("ldd")
        .arg("-r")
        .arg(&path)
        .envs(prefix.variables(|name| env::var_os(name)))
        .env("LC_ALL", "C")
        .output()
        .map_err(|error| Failure::cannot_run("ldd".as_ref(), &error))?;
    let text = String::from_utf8_lossy(&[listing.stdout, listing.stderr].concat()).into_owned();
    if let Some(refusal) = text.lines().find_map(|line| line.strip_prefix("oxmpi: ")) {
        return Err(Failure::new(1, refusal));
    }
    if !listing.status.success() || text.contains("statically linked") {
        let text = format!(
            "{path:?} is not a dynamically linked program for this machine. For a script, ask about \
             the program that it runs. An MPI that is linked statically cannot be replaced: rebuild \
             the program with oxmpi's mpicc"
        );
        return Err(Failure::new(1, text));
    }
    let needs = Needs::read(&text, &prefix.lib());
    answer(format!("program: {}\n{}", path.display(), needs.describe()))?;
    Ok(ExitCode::from(u8::from(!needs.are_met())))
}

/// A path is a file. A bare name is looked for as `mpiexec` does: in `PATH`, and then here.
fn find(program: &OsStr) -> Result<PathBuf> {
    let is_bare = !program.as_encoded_bytes().contains(&b'/');
    let search = env::var_os("PATH").filter(|_| is_bare).unwrap_or_default();
    let folders = env::split_paths(&search).chain([PathBuf::new()]);
    let found = folders.map(|folder| folder.join(program)).find(|path| path.is_file());
    let missing = || Failure::new(127, format!("there is no file {program:?}"));
    Ok(std::path::absolute(found.ok_or_else(missing)?)?)
}

#[derive(Default)]
struct Needs<'a> {
    ours: Vec<&'a str>,
    missing_libraries: BTreeSet<&'a str>,
    missing_symbols: BTreeSet<&'a str>,
}

impl<'a> Needs<'a> {
    /// Reads the output of `ldd -r`. Our libraries are those below `lib`.
    fn read(listing: &'a str, lib: &Path) -> Self {
        let mut needs = Self::default();
        for line in listing.lines().map(str::trim) {
            if let Some(rest) = line.strip_prefix("undefined symbol: ") {
                needs.missing_symbols.extend(rest.split([',', '\t']).next());
            } else if let Some(name) = line.strip_suffix(" => not found") {
                needs.missing_libraries.insert(name);
            } else if let Some((found, _)) = line.rsplit_once(" (0x") {
                let path = found.split_once(" => ").map_or(found, |(_, path)| path);
                let name = Path::new(path).file_name().unwrap_or_default();
                if Path::new(path).starts_with(lib) && name.to_string_lossy().starts_with("libmpi")
                {
                    needs.ours.push(path);
                }
            }
        }
        needs
    }

    fn abis(&self) -> Vec<&'static str> {
        let is_loaded = |file: &str| self.ours.iter().any(|path| Path::new(path).ends_with(file));
        ABIS.iter().filter(|(file, _)| is_loaded(file)).map(|&(_, owner)| owner).collect()
    }

    fn are_met(&self) -> bool {
        self.missing_libraries.is_empty()
            && self.missing_symbols.is_empty()
            && self.abis().len() < 2
    }

    fn describe(&self) -> String {
        let abis = self.abis();
        let mut lines: Vec<_> = abis.iter().map(|owner| format!("ABI: that of {owner}")).collect();
        match abis.len() {
            0 => lines.push("ABI: none. It links to no MPI, but may open one as it runs".into()),
            1 => {}
            _ => {
                lines.push("Its parts were built for different ABIs. Rebuild them for one.".into())
            }
        }
        lines.extend(self.ours.iter().map(|path| format!("loads: {path}")));
        lines.extend(self.missing_libraries.iter().map(|name| format!("missing library: {name}")));
        lines.extend(self.missing_symbols.iter().map(|name| format!("missing symbol: {name}")));
        lines.push(self.advice().into());
        lines.join("\n") + "\n"
    }

    fn advice(&self) -> &'static str {
        let lacks = |part: &str| self.missing_symbols.iter().any(|name| name.contains(part));
        if self.missing_libraries.iter().any(|name| name.starts_with("libmpi")) {
            "oxmpi has no library of that name. Rebuild the program with oxmpi's mpicc."
        } else if !self.missing_libraries.is_empty() {
            "Install the missing libraries, or add their folders to LD_LIBRARY_PATH."
        } else if lacks("N3MPI") {
            "The MPI:: classes left the standard in MPI 3.0. Use the C functions instead."
        } else if !self.missing_symbols.is_empty() {
            "It will stop on loading, or when it calls one of these. Rebuild it with oxmpi's mpicc."
        } else {
            "Every symbol that it imports is there."
        }
    }
}
