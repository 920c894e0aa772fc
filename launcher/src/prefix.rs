//! The installation that this program belongs to, found from its own path so that it can be moved.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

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

    /// `inherited` with our libraries first, so that a program built for another MPI loads ours.
    pub fn library_path(&self, inherited: Option<&OsStr>) -> OsString {
        let ours = [self.lib(), self.lib().join("oxmpi")];
        // An empty entry would add the working directory.
        let theirs = inherited.filter(|path| !path.is_empty()).into_iter();
        let theirs = theirs.flat_map(std::env::split_paths).filter(|path| !ours.contains(path));
        let folders = ours.iter().filter(|folder| folder.is_dir()).cloned().chain(theirs);
        folders.map(PathBuf::into_os_string).collect::<Vec<_>>().join(OsStr::new(":"))
    }
}
