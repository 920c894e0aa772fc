//! A program made ready to execute: found on disk, with its arguments and environment as C strings.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bootstrap::protocol::Program;
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};

use crate::failure::{Failure, Result, describe};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub type Environment = BTreeMap<OsString, OsString>;

pub struct Executable {
    pub path: CString,
    pub arguments: Vec<CString>,
    /// All but the variables that differ from rank to rank.
    pub environment: Vec<CString>,
    pub directory: Option<CString>,
    /// How many threads each rank is going to run.
    pub threads: u32,
}

impl Executable {
    /// `adjust` has the last word on the environment.
    pub fn prepare(program: &Program, adjust: impl FnOnce(&mut Environment)) -> Result<Self> {
        let directory =
            program.directory.as_ref().map(|path| Path::new(&program.origin).join(path));
        let directory = directory.as_deref().map(working_directory).transpose()?;
        let mut environment: Environment = program.environment.iter().cloned().collect();
        environment.extend(directory.clone().map(|directory| ("PWD".into(), directory.into())));
        adjust(&mut environment);
        let path = find(program, directory.as_deref(), &environment)
            .map_err(|error| Failure::cannot_run(&program.command, &error))?;
        let arguments = [&program.command].into_iter().chain(&program.arguments);
        let entry = |(name, value): (&OsString, &OsString)| {
            c_string([name.as_os_str(), value].join(OsStr::new("=")))
        };
        Ok(Self {
            path: c_string(path)?,
            arguments: arguments.map(c_string).collect::<Result<_>>()?,
            environment: environment.iter().map(entry).collect::<Result<_>>()?,
            directory: directory.map(c_string).transpose()?,
            threads: threads(&environment).unwrap_or(1),
        })
    }

    pub fn is_text(&self) -> bool {
        let mut start = [0; 128];
        let file = File::open(OsStr::from_bytes(self.path.as_bytes()));
        let count = file.and_then(|mut file| file.read(&mut start));
        count.is_ok_and(|count| !start[..count].contains(&0))
    }
}

pub fn c_string(text: impl AsRef<OsStr>) -> Result<CString> {
    let text = text.as_ref();
    CString::new(text.as_bytes()).map_err(|_| Failure::usage(format!("{text:?} holds a NUL byte")))
}

fn working_directory(path: &Path) -> Result<PathBuf> {
    let enter = || {
        access(&path.join("."), AccessFlags::X_OK)?;
        std::fs::canonicalize(path)
    };
    enter()
        .map_err(|error| Failure::usage(format!("cannot work in {path:?}: {}", describe(&error))))
}

/// The outermost level of `OMP_NUM_THREADS`.
fn threads(environment: &Environment) -> Option<u32> {
    let levels = environment.get(OsStr::new("OMP_NUM_THREADS"))?.to_str()?;
    levels.split(',').next()?.trim().parse().ok().filter(|&threads| threads > 0)
}

/// Looks in the program's own search path, in `PATH` if the name has no slash, in its working
/// directory, and in its origin.
fn find(program: &Program, wdir: Option<&Path>, environment: &Environment) -> io::Result<PathBuf> {
    let path = environment.get(OsStr::new("PATH")).cloned().or_else(|| std::env::var_os("PATH"));
    let path = path.unwrap_or_else(|| DEFAULT_PATH.into());
    let path = (!program.command.as_bytes().contains(&b'/')).then_some(&path);
    let folders = program.search_path.iter().chain(path).flat_map(std::env::split_paths);
    let mut failure = Errno::ENOENT;
    for folder in folders.chain(wdir.map(Path::to_owned)).chain([".".into()]) {
        let candidate = Path::new(&program.origin).join(folder).join(&program.command);
        if candidate.is_file() {
            match access(&candidate, AccessFlags::X_OK) {
                Ok(()) => return std::path::absolute(candidate),
                Err(error) => failure = error,
            }
        }
    }
    Err(failure.into())
}
