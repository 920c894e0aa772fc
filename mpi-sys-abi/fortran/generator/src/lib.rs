//! Generates the Fortran entry points, `mpif.h` and the modules from the API table.
//!
//! It knows the table's types and kinds, and nothing of any one function.

mod binding;
mod constants;
mod conversion;
mod entry;
mod family;
mod interface;
mod sources;
mod symbols;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use mpi_api_table::Api;

pub use family::{Family, MPICH, OPEN_MPI};
pub use sources::sources;

/// For a build script: writes what a library exports to `exports.rs` in `OUT_DIR`, and tells Cargo
/// how to link it.
pub fn build_library(family: &Family) -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let api = Api::load()?;
    let mut text = constants::rust(&api, family) + &symbols::support(&api, family);
    for binding in binding::all(&api, family)? {
        text += &entry::entry_points(&binding, family);
    }
    fs::write(out.join("exports.rs"), text)?;

    println!("cargo::rerun-if-changed={}/../../api", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-check-cfg=cfg(descriptors)");
    if family.descriptors {
        println!("cargo::rustc-cfg=descriptors");
    }

    // An empty library with the C library's name makes ours depend on that, without waiting for it.
    let (stand_in, c_soname) = (out.join("stand-in.so"), family.abi().soname);
    let status = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()))
        .args([
            "-shared",
            "-nostdlib",
            "-xc",
            "/dev/null",
            &format!("-Wl,-soname,{c_soname}"),
            "-o",
        ])
        .arg(&stand_in)
        .status()
        .context("cannot run the linker")?;
    ensure!(status.success(), "cannot link a stand-in for {c_soname}");
    let options =
        format!("-Wl,-soname,{},-rpath,$ORIGIN,-z,nodelete,--no-as-needed", family.soname);
    println!("cargo::rustc-cdylib-link-arg={options}");
    println!("cargo::rustc-cdylib-link-arg={}", stand_in.display());
    Ok(())
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
