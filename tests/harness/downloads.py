"""Fetches outside suites and headers through the system's package clients, pinned by checksum."""

import hashlib
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.cache import cached, digest
from harness.jobs import CommandError, run

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
TIME_LIMIT = 900
DEBIAN_PIN = r"(?m)^(\w+)  ((\S+?)_\S+)$"
# Asks for the same file on every machine.
X86_WHEEL = ("--platform=manylinux_2_28_x86_64", "--only-binary=:all:")


@dataclass(frozen=True)
class Download:
    """An archive, and how to get it into a folder."""

    name: str
    sha256: str
    fetch: Callable[[Path], object]

    def file(self) -> Path:
        return cached(f"downloads/{self.name}", self._download)

    def unpack(self, into: Path, members: str = "") -> None:
        """Unpacks the members whose paths match the regular expression `members`."""
        wanted = re.compile(members).search
        if self.name.endswith(".whl"):
            with zipfile.ZipFile(self.file()) as wheel:
                wheel.extractall(into, (name for name in wheel.namelist() if wanted(name)))
        else:
            with tarfile.open(self.file()) as archive:
                archive.extractall(into, (each for each in archive if wanted(each.name)))

    def _download(self, draft: Path) -> None:
        print(f"downloading {self.name}", flush=True)
        self.fetch(draft.parent)
        if not draft.exists():
            raise CommandError(f"the download did not bring {self.name}")
        with draft.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if found != self.sha256:
            raise CommandError(f"{self.name} has the checksum {found}, not {self.sha256}")


def fetch_with(command: list[str], folder: Path) -> None:
    run(command, cwd=folder, limit=TIME_LIMIT).checked()


def from_pypi(*arguments: str) -> Callable[[Path], object]:
    """Fetches one distribution, without its dependencies."""
    return partial(fetch_with, [*PIP, "download", "--no-deps", *arguments])


def debian_packages(*names: str) -> Path:
    """A folder in which these packages of debian-packages.txt are unpacked, not installed."""
    pins = Path(__file__).with_name("debian-packages.txt").read_text()
    files = {name: (sha256, file) for sha256, file, name in re.findall(DEBIAN_PIN, pins)}

    def unpack(draft: Path) -> None:
        for name in names:
            sha256, file = files[name]
            command = ["apt-get", "download", f"{name}:amd64={file.split('_')[1]}"]
            package = Download(file, sha256, partial(fetch_with, command))
            run(["dpkg", "-x", package.file(), draft], limit=TIME_LIMIT).checked()

    return cached(f"unpacked/{names[0]}-{digest([files[name] for name in names])}", unpack)


def conda_packages(*pins: str) -> Path:
    """A prefix with these conda-forge packages, each `name=version=build`, and no others."""

    def create(draft: Path) -> None:
        options = ("--yes", "--no-deps", "--no-pyc", "--override-channels", "--channel=conda-forge")
        places = ("--root-prefix", str(draft.with_name("root")), "--prefix", str(draft))
        fetch_with(["micromamba", "create", *options, *places, *pins], draft.parent)

    return cached(f"unpacked/conda-{digest(pins)}", create)


def from_debian_source(package: str) -> Callable[[Path], object]:
    """Fetches a package's upstream sources from the Debian mirror, leaving apt's state alone."""

    def fetch(folder: Path) -> None:
        for name in ("sources", "lists/partial", "cache"):
            (folder / name).mkdir(parents=True)
        for system in (Path("/etc/apt/sources.list"), *Path("/etc/apt").glob("*.d/debian.sources")):
            if system.exists():
                text = re.sub(r"(?m)^(Types: )?deb(?=\s)", r"\1deb-src", system.read_text())
                (folder / "sources" / system.name).write_text(text)
        apt = [
            "apt-get",
            "-oDir::Etc::SourceList=/dev/null",
            f"-oDir::Etc::SourceParts={folder}/sources",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}/cache",
        ]
        run([*apt, "update"], limit=TIME_LIMIT).checked()
        fetch_with([*apt, "source", "--download-only", "--tar-only", package], folder)

    return fetch
