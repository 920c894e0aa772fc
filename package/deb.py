"""Makes a Debian package that sits beside the system's other MPIs.

The prefix goes to /usr/lib/oxmpi. In /usr/bin its commands end in `.oxmpi`, as Debian's end in
`.mpich` and `.openmpi`. It registers no alternative, so `mpiexec` stays what it was.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import contents


def lay_out(prefix: Path, root: Path) -> None:
    home = root / "usr/lib/oxmpi"
    subprocess.run([contents.ROOT / "package/install.sh", "install", prefix, home], check=True)
    commands, manuals, docs = (
        root / "usr" / folder for folder in ("bin", "share/man/man1", "share/doc/oxmpi")
    )
    for folder in (commands, manuals, docs):
        folder.mkdir(parents=True)
    for program in (home / "bin").iterdir():
        name = "oxmpi" if program.name == "oxmpi" else f"{program.name}.oxmpi"
        (commands / name).symlink_to(os.path.relpath(program, commands))
    manual = (home / "share/man/man1/mpiexec.1").read_bytes()
    (manuals / "mpiexec.oxmpi.1.gz").write_bytes(gzip.compress(manual, mtime=0))
    (docs / "copyright").write_bytes(b"\n".join(path.read_bytes() for path in contents.LICENCES))


def pack(prefix: Path, folder: Path) -> Path:
    version = contents.release().version
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = [
        "Package: oxmpi",
        f"Version: {version}",
        f"Architecture: {architecture}",
        f"Maintainer: {contents.AUTHOR}",
        "Section: science",
        "Priority: optional",
        f"Depends: libc6 (>= 2.{contents.oldest_glibc(prefix)}), libgcc-s1",
        "Suggests: gcc, g++, gfortran, libfabric1, openssh-client",
        f"Description: {contents.SUMMARY}",
        " Start jobs with mpiexec.oxmpi, or put /usr/lib/oxmpi/bin first in PATH.",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"oxmpi_{version}_{architecture}.deb"
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "root"
        lay_out(prefix, root)
        (root / "DEBIAN").mkdir()
        (root / "DEBIAN/control").write_text("\n".join(control) + "\n")
        command = ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", str(root), str(path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return path


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2])))
