//! Builds the programs and libraries, and lays them out as a relocatable prefix.
//!
//! Jobs may be running from the prefix meanwhile, so a file is never written in place.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use mpi_api_table::ABIS;

use crate::{companions, fortran};

const EXECUTABLE: u32 = 0o755;
pub const READABLE: u32 = 0o644;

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

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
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

fn link(target: &str, path: &Path) -> Result<()> {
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
