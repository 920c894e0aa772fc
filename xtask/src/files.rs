//! Putting files in the prefix. Jobs may be running from it, so a file is never written in place.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::{io, process};

use anyhow::{Context, Result};

pub const EXECUTABLE: u32 = 0o755;
pub const READABLE: u32 = 0o644;

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(from).with_context(|| format!("cannot list {}", from.display()))? {
        let entry = entry?;
        let to = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_tree(&entry.path(), &to)?;
        } else {
            copy(&entry.path(), &to, READABLE)?;
        }
    }
    Ok(())
}

pub fn copy(from: &Path, to: &Path, mode: u32) -> Result<()> {
    let contents = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    write(&contents, to, mode)
}

pub fn write(contents: &[u8], path: &Path, mode: u32) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    replace(path, |draft| {
        fs::write(draft, contents)?;
        fs::set_permissions(draft, Permissions::from_mode(mode))
    })
}

pub fn link(target: &str, path: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == Path::new(target)) {
        return Ok(());
    }
    replace(path, |draft| symlink(target, draft))
}

/// Has `create` make the file under another name, then moves it into place in one step.
pub fn replace(path: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().context("a staged file has no folder")?;
    let draft = folder.join(format!(".draft-{}", process::id()));
    fs::create_dir_all(folder)
        .and_then(|()| create(&draft))
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn a_file_is_replaced_whole_and_only_when_it_changed() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("lib/libmpi.so.12");
        write(b"old", &path, EXECUTABLE)?;
        let in_use = fs::File::open(&path)?;

        write(b"old", &path, EXECUTABLE)?;
        assert_eq!(fs::metadata(&path)?.ino(), in_use.metadata()?.ino());

        write(b"new", &path, EXECUTABLE)?;
        assert_eq!(fs::read_to_string(&path)?, "new");
        assert_eq!(io::read_to_string(in_use)?, "old");
        Ok(())
    }
}
