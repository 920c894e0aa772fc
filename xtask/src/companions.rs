//! Other vendors' names for our libraries.
//!
//! Each is an empty library that needs the real one. A copy would start a second runtime, and a
//! symbolic link becomes a copy in a wheel or a zip archive.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use anyhow::Result;

use crate::files::replace;

/// Each library's path under `lib`, and the other names that programs ask for it by.
const COMPANIONS: &[(&str, &[&str])] = &[
    ("libmpi.so.12", &["libmpich.so.12", "libmpicxx.so.12", "libmpichcxx.so.12"]),
    ("libmpifort.so.12", &["libmpichfort.so.12"]),
    ("oxmpi/libmpi.so.40", &["libmpi_cxx.so.40"]),
    ("oxmpi/libmpi_mpifh.so.40", &["libmpi_usempi_ignore_tkr.so.40", "libmpi_usempif08.so.40"]),
];

/// Links the missing companions of the libraries that are in `lib`.
pub fn stage(lib: &Path) -> Result<()> {
    for (real, names) in COMPANIONS {
        let real = lib.join(real);
        for name in names.iter().filter(|_| real.exists()) {
            let path = lib.join("oxmpi").join(name);
            if !fs::exists(&path)? {
                replace(&path, |draft| link(name, &real, draft))?;
            }
        }
    }
    Ok(())
}

fn link(soname: &str, real: &Path, output: &Path) -> io::Result<()> {
    let status = Command::new(env::var_os("CC").unwrap_or("cc".into()))
        .args(["-shared", "-nostdlib", &format!("-Wl,-soname,{soname}")])
        // DT_RPATH, which outranks both LD_LIBRARY_PATH and the program's own.
        .arg("-Wl,--no-as-needed,--disable-new-dtags,-rpath,$ORIGIN:$ORIGIN/..,-z,noexecstack")
        .args([real, Path::new("-o"), output])
        .status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other("the linker failed")) }
}
