//! Writes the headers that come from the API table.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mpi_api_table::Api;

/// Rewrites the generated files of the workspace at `root`.
pub fn run(root: &Path) -> Result<()> {
    for (path, text) in stale(root)? {
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The files that differ from what the table gives, and what they should hold.
fn stale(root: &Path) -> Result<Vec<(PathBuf, String)>> {
    let headers = mpi_api_table::headers(&Api::load()?)?.into_iter();
    let files = headers.map(|(name, text)| (root.join("include").join(name), text));
    Ok(files
        .filter(|(path, text)| !fs::read_to_string(path).is_ok_and(|old| old == *text))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_headers_match_the_table() -> Result<()> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let paths: Vec<_> = stale(&root)?.into_iter().map(|(path, _)| path).collect();
        assert!(paths.is_empty(), "run `cargo xtask generate`: {paths:?} are stale");
        Ok(())
    }
}
