"""Makes a wheel of the whole prefix: pip's build back end (PEP 517), and `make wheel`."""

import base64
import hashlib
import io
import platform
import stat
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import contents

Member = tuple[str, bytes, int]
READABLE = 0o644


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    contents.cargo("xtask", "stage")
    return pack(contents.STAGED, Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Packs the committed sources."""
    release = contents.release()
    stem = f"oxmpi-{release.version}"
    command = ["git", "archive", f"--prefix={stem}/", "HEAD"]
    sources = io.BytesIO(subprocess.check_output(command, cwd=contents.ROOT))
    path = Path(sdist_directory) / f"{stem}.tar.gz"
    with tarfile.open(fileobj=sources) as committed, tarfile.open(path, "w:gz") as sdist:
        for member in committed:
            sdist.addfile(member, committed.extractfile(member) if member.isfile() else None)
        text, member = metadata(release), tarfile.TarInfo(f"{stem}/PKG-INFO")
        member.size = len(text)
        sdist.addfile(member, io.BytesIO(text))
    return path.name


def metadata(release: contents.Release) -> bytes:
    fields = [
        "Metadata-Version: 2.4",
        "Name: oxmpi",
        f"Version: {release.version}",
        f"Summary: {contents.SUMMARY}",
        f"Author: {contents.AUTHOR}",
        f"License-Expression: {release.licence}",
        *(f"License-File: {path.name}" for path in contents.LICENCES),
        "Keywords: mpi,hpc,parallel,mpi4py",
        "Classifier: Operating System :: POSIX :: Linux",
        "Classifier: Programming Language :: Rust",
        "Classifier: Topic :: System :: Distributed Computing",
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", ""]).encode() + (contents.ROOT / "README.md").read_bytes()


def installed(prefix: Path) -> Iterator[Member]:
    """The prefix with no symbolic links, which a wheel cannot hold."""
    for path in contents.files(prefix):
        name = path.relative_to(prefix).as_posix()
        if path.is_symlink() and path.suffix == ".so":
            # A process could load a copy beside the original. A linker script it cannot load.
            yield name, f"INPUT({path.readlink()})\n".encode(), READABLE
        else:
            yield name, path.read_bytes(), stat.S_IMODE(path.stat().st_mode)


def record(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def pack(prefix: Path, folder: Path) -> Path:
    release = contents.release()
    stem = f"oxmpi-{release.version}"
    tag = f"py3-none-manylinux_2_{contents.oldest_glibc(prefix)}_{platform.machine()}"
    info = f"{stem}.dist-info"
    layout = f"Wheel-Version: 1.0\nGenerator: oxmpi\nRoot-Is-Purelib: false\nTag: {tag}\n"
    members = [(f"{stem}.data/data/{name}", data, mode) for name, data, mode in installed(prefix)]
    members += [(f"{info}/licenses/{p.name}", p.read_bytes(), READABLE) for p in contents.LICENCES]
    members.append((f"{info}/METADATA", metadata(release), READABLE))
    members.append((f"{info}/WHEEL", layout.encode(), READABLE))
    records = "".join(record(name, data) for name, data, _ in members) + f"{info}/RECORD,,\n"
    members.append((f"{info}/RECORD", records.encode(), READABLE))

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data, mode in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2])))
