//! Telling from the lock on a file whether the process that wrote it is alive.
//!
//! A shared file system may keep each host's locks to itself. So a free lock means a death only to
//! a process that has seen it held, or that has the same [`View`] as the writer.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The same for processes that are sure to see each other's locks in a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct View {
    kernel: String,
    device: u64,
}

impl View {
    /// Tries a lock on a new file called `probe`. `None` if there are no locks, or if they keep
    /// readers out, as they do over SMB.
    pub(super) fn try_out(probe: &Path) -> Option<Self> {
        let mut writer = File::create_new(probe).ok()?;
        let reader = File::open(probe);
        fs::remove_file(probe).ok()?;
        let mut reader = reader.ok()?;
        writer.write_all(b"?").ok()?;
        writer.try_lock().ok()?;
        reader.read_exact(&mut [0]).ok()?;
        let device = reader.metadata().ok()?.dev();
        (!is_abandoned(&reader)).then(|| Self { kernel: os::host::kernel(), device })
    }
}

/// Whether it is certain that nobody holds `file`.
pub(super) fn is_abandoned(file: &File) -> bool {
    file.try_lock_shared().is_ok()
}
