//! Fortran's module files, which are built for each compiler when it is first used.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use crate::failure::{Failure, Result};

/// The modules' sources under `include`, each after those that it uses.
const SOURCES: [&str; 3] = ["mpi_f08_types.F90", "mpi.F90", "mpi_f08.F90"];
const HEADER: &str = "mpif.h";

/// Flags that change what `MPI_REAL` and its kin must be, so they get modules of their own.
const WIDENING: &[&str] = &["-fdefault-real-8", "-fdefault-double-8", "-r8"];

/// The starts of flags that the library cannot serve, and why.
const REFUSED: &[(&[&str], &str)] = &[
    (
        &["-fdefault-integer-8", "-finteger-4-integer-8", "-i8"],
        "MPI's integer arguments have 4 bytes. Build the files that call MPI without this flag",
    ),
    (
        &["-fdefault-real-10", "-fdefault-real-16", "-freal-4-", "-freal-8-"],
        "MPI's datatypes would not match Fortran's. Use -fdefault-real-8, or explicit kinds",
    ),
    (&["-fno-underscoring"], "the library would not recognise MPI_IN_PLACE and its kin"),
];

/// A folder with `mpif.h` and modules that suit `compiler` and its `arguments`, and flags to add.
pub fn headers(
    prefix: &Path,
    compiler: &[OsString],
    arguments: &[OsString],
) -> Result<(PathBuf, Vec<OsString>)> {
    for flag in compiler.iter().chain(arguments).filter_map(|word| word.to_str()) {
        let refuses = |starts: &[&str]| starts.iter().any(|start| flag.starts_with(start));
        if let Some((_, why)) = REFUSED.iter().find(|(starts, _)| refuses(starts)) {
            return Err(Failure::usage(format!("{flag} is not supported: {why}")));
        }
    }
    let widening = WIDENING.iter().map(OsString::from).filter(|flag| arguments.contains(flag));
    let command: Vec<_> = compiler.iter().cloned().chain(widening).collect();
    let version = run(compiler, &["--version".as_ref()], Path::new("."))?.stdout;
    let include = prefix.join("include");

    let mut hasher = DefaultHasher::new();
    // A compiler is known by its version, so that `gfortran` and its full path share their modules.
    (&command[1..], &version).hash(&mut hasher);
    for name in SOURCES.iter().chain([&HEADER]) {
        let path = include.join(name);
        let unreadable = |error| Failure::new(1, format!("cannot read {path:?}: {error}"));
        fs::read(&path).map_err(unreadable)?.hash(&mut hasher);
    }
    let folder = find_or_build(prefix, &format!("{:016x}", hasher.finish()), |draft| {
        build(&command, &include, draft)
    })?;

    // With mpif.h, a program passes buffers of different types to one procedure.
    let lenient = gfortran_major(&String::from_utf8_lossy(&version)) >= Some(10);
    Ok((folder, lenient.then(|| "-fallow-argument-mismatch".into()).into_iter().collect()))
}

/// The first number of the version in `GNU Fortran (Debian 12.2.0-14) 12.2.0`.
fn gfortran_major(version: &str) -> Option<u32> {
    let (_, number) = version.lines().next()?.strip_prefix("GNU Fortran")?.rsplit_once(") ")?;
    number.split('.').next()?.parse().ok()
}

/// The folder `name` in the first cache that has it, or else in the first that can be written.
fn find_or_build(
    prefix: &Path,
    name: &str,
    build: impl Fn(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = variable("HOME").filter(|home| home.is_dir()).map(|home| home.join(".cache"));
    let user = variable("XDG_CACHE_HOME").or(home).map(|cache| cache.join("oxmpi/modules"));
    let uid = nix::unistd::geteuid().as_raw();
    let temporary = std::path::absolute(env::temp_dir())?.join(format!("oxmpi-modules-{uid}"));
    // Anyone could have made the temporary folder first.
    let is_usable = |cache: &Path| {
        let is_private = |info: fs::Metadata| info.uid() == uid && info.mode() & 0o022 == 0;
        cache != temporary || fs::symlink_metadata(cache).is_ok_and(is_private)
    };
    let caches = [Some(prefix.join("lib/fortran")), user, Some(temporary.clone())];
    let caches: Vec<_> = caches.into_iter().flatten().collect();
    if let Some(cache) = caches.iter().find(|cache| is_usable(cache) && cache.join(name).is_dir()) {
        return Ok(cache.join(name));
    }
    for cache in &caches {
        let made = DirBuilder::new().recursive(true).mode(0o755).create(cache).is_ok();
        if !made || !is_usable(cache) {
            continue;
        }
        let Ok(draft) = tempfile::Builder::new().prefix(".draft-").tempdir_in(cache) else {
            continue;
        };
        build(draft.path())?;
        // Of several wrappers that build at once, the first to finish wins.
        let folder = cache.join(name);
        return match fs::rename(draft.path(), &folder) {
            Err(error) if !folder.is_dir() => Err(error.into()),
            _ => Ok(folder),
        };
    }
    Err(Failure::new(1, format!("cannot write Fortran modules to any of {caches:?}: set TMPDIR")))
}

fn build(command: &[OsString], include: &Path, draft: &Path) -> Result<()> {
    for name in SOURCES {
        let source = include.join(name);
        let output = run(command, &["-c".as_ref(), source.as_ref()], draft)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.lines().take(20).collect::<Vec<_>>().join("\n");
            return Err(Failure::new(
                1,
                format!("{:?} cannot compile {source:?}:\n{said}", command[0]),
            ));
        }
        // The modules have no code.
        match fs::remove_file(draft.join(name).with_extension("o")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    fs::copy(include.join(HEADER), draft.join(HEADER))?;
    Ok(())
}

fn run(command: &[OsString], more: &[&OsStr], folder: &Path) -> Result<std::process::Output> {
    // A relative path would be taken from the other folder.
    let named_by_path = Path::new(&command[0]).components().count() > 1;
    let program =
        if named_by_path { std::path::absolute(&command[0])? } else { (&command[0]).into() };
    let mut compiler = Command::new(program);
    compiler
        .args(&command[1..])
        .args(more)
        .current_dir(folder)
        .env("LC_ALL", "C")
        .stdin(Stdio::null());
    compiler.output().map_err(|error| Failure::cannot_run(&command[0], &error))
}
