//! Builds the programs and libraries, and lays them out as a relocatable prefix.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mpi_api_table::ABIS;

use crate::files::{EXECUTABLE, READABLE, copy, copy_tree, link, write};
use crate::{companions, fortran};

/// Each Cargo binary, and the other names that it answers to.
const PROGRAMS: &[(&str, &[&str])] = &[
    ("mpiexec", &["mpirun"]),
    ("mpicc", &["mpicxx", "mpic++", "mpicc_abi", "mpicxx_abi", "mpifort", "mpif90", "mpif77"]),
    ("oxmpi", &[]),
];

struct Library {
    /// The name that follows `-l`.
    name: &'static str,
    major: u32,
    /// Where its `mpi.h` is, below the prefix.
    headers: &'static str,
    abi: &'static str,
    /// The flags that link it and what it needs.
    links: &'static str,
    packages: &'static [&'static str],
}

const LIBRARIES: &[Library] = &[
    Library {
        name: "mpi",
        major: 12,
        headers: "include",
        abi: "MPICH",
        links: "-lmpi",
        packages: &["oxmpi", "mpi", "mpi-c", "mpi-cxx", "mpich"],
    },
    Library {
        name: "mpifort",
        major: 12,
        headers: "include",
        abi: "MPICH",
        links: "-lmpifort -lmpi",
        packages: &["mpi-fort"],
    },
    Library {
        name: "mpi_abi",
        major: 1,
        headers: "include/mpi_abi",
        abi: "standard",
        links: "-lmpi_abi",
        packages: &["mpi_abi"],
    },
];

impl Library {
    fn pkg_config(&self) -> String {
        let Library { headers, abi, links, .. } = self;
        let version = env!("CARGO_PKG_VERSION");
        format!(
            "prefix=${{pcfiledir}}/../..\n\
             libdir=${{prefix}}/lib\n\
             includedir=${{prefix}}/{headers}\n\
             \n\
             Name: oxmpi\n\
             Description: MPI 5.0 with the {abi} ABI\n\
             Version: {version}\n\
             Cflags: -I${{includedir}}\n\
             Libs: -L${{libdir}} -Wl,-rpath,${{libdir}} {links}\n"
        )
    }
}

/// Builds the workspace at `root` with a Cargo profile, and stages it in `target/prefix`.
/// If any `abis` are named, the libraries of the others are left as they are.
pub fn run(root: &Path, profile: &str, abis: &[&str]) -> Result<()> {
    for name in abis {
        ensure!(ABIS.iter().any(|abi| abi.name == *name), "there is no ABI called `{name}`");
    }
    let wanted = |abi: &str| abis.is_empty() || abis.contains(&abi.to_lowercase().as_str());
    let built = build(root, profile, wanted)?;
    let prefix = root.join("target/prefix");
    for (program, aliases) in PROGRAMS {
        copy(&built.join(program), &prefix.join("bin").join(program), EXECUTABLE)?;
        for alias in *aliases {
            link(program, &prefix.join("bin").join(alias))?;
        }
    }
    write(&manual_page(&prefix)?, &prefix.join("share/man/man1/mpiexec.1"), READABLE)?;
    let lib = prefix.join("lib");
    for library in LIBRARIES.iter().filter(|library| wanted(library.abi)) {
        let file = format!("lib{}.so", library.name);
        let soname = format!("{file}.{}", library.major);
        copy(&built.join(&file), &lib.join(&soname), EXECUTABLE)?;
        link(&soname, &lib.join(file))?;
        for package in library.packages {
            let path = lib.join(format!("pkgconfig/{package}.pc"));
            write(library.pkg_config().as_bytes(), &path, READABLE)?;
        }
    }
    if wanted("openmpi") {
        copy(&built.join("libopenmpi.so"), &lib.join("oxmpi/libmpi.so.40"), EXECUTABLE)?;
        copy(&built.join("libmpi_mpifh.so"), &lib.join("oxmpi/libmpi_mpifh.so.40"), EXECUTABLE)?;
    }
    copy(&build_loader(root)?, &lib.join("oxmpi/loader.so"), EXECUTABLE)?;
    copy(&root.join("loader/valgrind.supp"), &lib.join("oxmpi/valgrind.supp"), READABLE)?;
    companions::stage(&lib)?;
    copy_tree(&root.join("include"), &prefix.join("include"))?;
    fortran::stage(&prefix)
}

fn manual_page(prefix: &Path) -> Result<Vec<u8>> {
    let answer = Command::new(prefix.join("bin/mpiexec")).arg("--manual").output()?;
    ensure!(answer.status.success(), "mpiexec did not print its manual page");
    Ok(answer.stdout)
}

/// Returns the folder that holds what Cargo built.
fn build(root: &Path, profile: &str, wanted: impl Fn(&str) -> bool) -> Result<PathBuf> {
    let unwanted = ABIS.iter().filter(|abi| !wanted(abi.name));
    let unwanted: Vec<_> = unwanted.map(|abi| format!("--exclude=mpi-sys-{}*", abi.name)).collect();
    let mut options = vec!["--workspace", "--exclude=xtask", "--exclude=oxmpi-loader"];
    options.extend(unwanted.iter().map(String::as_str));
    cargo(root, "build", profile, &options)
}

/// Returns the audit module, which is linked to nothing.
fn build_loader(root: &Path) -> Result<PathBuf> {
    let linking = "-Clink-args=-nostdlib -Wl,-z,defs,-Bsymbolic";
    let options = ["--quiet", "--package=oxmpi-loader", "--crate-type=cdylib", "--", linking];
    Ok(cargo(root, "rustc", "loader", &options)?.join("liboxmpi_loader.so"))
}

fn cargo(root: &Path, command: &str, profile: &str, options: &[&str]) -> Result<PathBuf> {
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args([command, "--profile", profile])
        .args(options)
        .current_dir(root)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the build failed");
    let target = root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    Ok(target.join(if profile == "dev" { "debug" } else { profile }))
}
