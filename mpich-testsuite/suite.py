"""Downloads MPICH's tests and reads their lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.cache import cached
from harness.downloads import Download, from_debian_source
from harness.jobs import run

TARBALL = Download(
    "mpich_4.0.2.orig.tar.xz",
    "b27039f964afeb6b8a3e009c56b441cbe368c26d6d6476ad3bb7190996875860",
    from_debian_source("mpich"),
)
DEFAULT_TIME_LIMIT = 180

# What the suite's configure would put for @name@ in a list. Any other name turns its line off:
# those are C++, fault injection and MPICH's own insides.
SWITCHES = {
    **{f"{folder}dir": folder for folder in ("part", "rma", "spawn", "io", "threads")},
    **{f"{folder}dir": folder for folder in ("f77", "f90", "f08")},
    "errordir": "errors",
    "ALLOCMEMF": "allocmemf 1",
    "ALLOCMEMFC": "allocmemf90 1",
    **dict.fromkeys(("comm_overlap", "largetest", "namepub_tests"), ""),
    **dict.fromkeys(("F77SPAWNARGTEST", "F03SPAWNARGTEST"), ""),
}
MPICH_ONLY_FOLDER = "impls"


@dataclass(frozen=True)
class Entry:
    """One line of a list: a program, and how to run and judge it."""

    name: str
    ranks: int
    arguments: tuple[str, ...]
    launcher_arguments: tuple[str, ...]
    env: tuple[str, ...]
    time_limit: int
    gigabytes: float
    result_test: str
    random_datatypes: bool

    @property
    def folder(self) -> str:
        return self.name.split("/")[0]

    def is_under(self, path: str) -> bool:
        return f"{self.name}/".startswith(f"{path.rstrip('/')}/")

    def __str__(self) -> str:
        return " ".join((self.name, str(self.ranks), *self.arguments, *self.env))


def sources() -> Path:
    """The suite's top folder, with ROMIO's programs in romio/."""
    return cached("mpich/suite-4.0.2", _unpack)


def _unpack(draft: Path) -> None:
    TARBALL.unpack(draft.parent, r"^[^/]+/(test/mpi|src/mpi/romio/test)/")
    top = draft.parent / "mpich-4.0.2"
    (top / "test/mpi").rename(draft)
    (top / "src/mpi/romio/test").rename(draft / "romio")
    for template in (draft / "romio").glob("*.c.in"):
        template.with_suffix("").write_text(template.read_text().replace("@LL@", "lld"))
    (draft / "dtpools/dtpoolsconf.h").write_text('#include "mpitestconf.h"\n')
    # dtpools calls two constructors by names that MPI-3 removed.
    custom = draft / "dtpools/src/dtpools_custom.c"
    custom.write_text(custom.read_text().replace("MPI_Type_h", "MPI_Type_create_h"))
    types = "--with-dtpools-datatypes=MPI_INT,MPI_INT:4+MPI_DOUBLE:8"
    run(["bash", "maint/gentests_dtp.sh", types], cwd=draft, limit=600).checked()


def entries(top: Path) -> list[Entry]:
    """Every test, in the suite's order."""
    romio = Path(__file__).with_name("romio.testlist")
    return [*_walk(top, Path()), *_read(top, Path("romio"), romio)]


def _walk(top: Path, folder: Path) -> Iterator[Entry]:
    for name in ("testlist", "testlist.in", "testlist.dtp"):
        if (top / folder / name).exists():
            yield from _read(top, folder, top / folder / name)


def _read(top: Path, folder: Path, testlist: Path) -> Iterator[Entry]:
    text = re.sub(r"@(\w+)@", lambda found: SWITCHES.get(found[1], "#"), testlist.read_text())
    for line in text.splitlines():
        words = line.partition("#")[0].split()
        if not words or words[0] == MPICH_ONLY_FOLDER:
            continue
        if (top / folder / words[0]).is_dir():
            yield from _walk(top, folder / words[0])
        else:
            yield parse(folder, words, random_datatypes=testlist.suffix == ".dtp")


def parse(folder: Path, words: list[str], *, random_datatypes: bool = False) -> Entry:
    """Reads `program ranks key=value...`. MPICH's own `xfail` and `strict` marks excuse nothing."""

    def values(key: str) -> tuple[str, ...]:
        return tuple(word.partition("=")[2] for word in words if word.startswith(f"{key}="))

    def value(key: str, default: object) -> str:
        return (*values(key), str(default))[0]

    return Entry(
        name=str(folder / words[0]),
        ranks=int(words[1]),
        arguments=values("arg"),
        launcher_arguments=values("mpiexecarg"),
        env=values("env"),
        time_limit=int(value("timeLimit", DEFAULT_TIME_LIMIT)),
        gigabytes=float(value("mem", 0)),
        result_test=value("resultTest", ""),
        random_datatypes=random_datatypes,
    )
