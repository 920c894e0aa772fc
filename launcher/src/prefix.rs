//! The installation that this program belongs to, found from its own path so that it can be moved.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// An MPICH or Open MPI that is linked statically would make each rank a world of one. Given this
/// text for one of its settings, it stops in `MPI_Init` instead, and prints the text.
const REFUSAL: &str = "this_program_holds_an_MPI_that_oxmpi_cannot_replace__rebuild_it";
const REFUSALS: [&str; 2] = ["PMI_PORT", "OMPI_MCA_pml"];
const VALGRIND_OPTIONS: &str = "VALGRIND_OPTS";

#[derive(Debug)]
pub struct Prefix(PathBuf);

impl Prefix {
    pub fn find() -> io::Result<Self> {
        let program = std::env::current_exe()?;
        Ok(Self(program.ancestors().nth(2).unwrap_or(Path::new("/")).into()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn lib(&self) -> PathBuf {
        self.0.join("lib")
    }

    /// The variables under which a program built for another MPI runs on ours, or else stops.
    pub fn variables(&self, inherited: impl Fn(&str) -> Option<OsString>) -> Vec<(&str, OsString)> {
        let lib = self.lib();
        let lists = [
            ("LD_LIBRARY_PATH", &[lib.clone(), lib.join("oxmpi")][..]),
            ("LD_AUDIT", &[lib.join("oxmpi/loader.so")]),
        ];
        let lists = lists.map(|(name, ours)| (name, put_first(ours, inherited(name))));
        // Under Hydra, `PMI_PORT` may be how a rank finds its job.
        let refusals = REFUSALS.map(|name| {
            let is_in_use = name == "PMI_PORT" && inherited("PMI_ID").is_some();
            (name, if is_in_use { OsString::new() } else { REFUSAL.into() })
        });
        let valgrind = suppress(&lib.join("oxmpi/valgrind.supp"), inherited(VALGRIND_OPTIONS));
        let all = lists.into_iter().chain(refusals).chain([(VALGRIND_OPTIONS, valgrind)]);
        all.filter(|(_, value)| !value.is_empty()).collect()
    }
}

/// Valgrind's options, with a file of suppressions added if it exists.
fn suppress(file: &Path, inherited: Option<OsString>) -> OsString {
    let mut options = inherited.unwrap_or_default();
    let option =
        shlex::try_quote(&file.to_string_lossy()).map(|file| format!(" --suppressions={file}"));
    options.extend(option.ok().filter(|_| file.exists()).map(OsString::from));
    options
}

/// A list of paths that starts with those of `ours` that exist.
fn put_first(ours: &[PathBuf], inherited: Option<OsString>) -> OsString {
    // An empty entry would add the working directory.
    let theirs = inherited.iter().filter(|list| !list.is_empty());
    let theirs = theirs.flat_map(std::env::split_paths).filter(|path| !ours.contains(path));
    let paths = ours.iter().filter(|path| path.exists()).cloned().chain(theirs);
    paths.map(PathBuf::into_os_string).collect::<Vec<_>>().join(OsStr::new(":"))
}
