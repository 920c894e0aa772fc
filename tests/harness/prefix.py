"""The installed MPI under test."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import openmpi
from harness.cache import ROOT, cached, digest
from harness.jobs import Outcome, Word, run

C_TESTS = ROOT / "tests/c"
FLAGS = ("-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{C_TESTS}")


@dataclass(frozen=True)
class Abi:
    """Where a prefix keeps one binary interface."""

    name: str
    wrapper_suffix: str
    headers: str
    library: str
    file: str


MPICH = Abi("mpich", "", "include", "mpi", "lib/libmpi.so.12")
STANDARD = Abi("standard", "_abi", "include/mpi_abi", "mpi_abi", "lib/libmpi_abi.so.1")
OPENMPI = Abi("openmpi", "", "", "", "lib/oxmpi/libmpi.so.40")
# Those with headers and wrappers. The prefix only runs programs for Open MPI's.
ABIS = {abi.name: abi for abi in (MPICH, STANDARD)}
ALL_ABIS = {**ABIS, OPENMPI.name: OPENMPI}


@dataclass(frozen=True)
class Prefix:
    """A folder with bin/, include/ and lib/."""

    path: Path

    def program(self, name: str) -> Path:
        return self.path / "bin" / name

    def copy_to(self, folder: Path) -> "Prefix":
        """Leaves out the drafts, which come and go while mpifort runs."""
        drafts = shutil.ignore_patterns(".*")
        return Prefix(shutil.copytree(self.path, folder, symlinks=True, ignore=drafts))

    def build(self, source: Path, abi: Abi, *flags: str) -> Path:
        """Compiles and links a C or C++ file, unless that was done before."""
        is_cpp = source.suffix == ".cpp"
        compiler = str(self.program(("mpicxx" if is_cpp else "mpicc") + abi.wrapper_suffix))
        if abi == OPENMPI:
            compiler, library = "c++" if is_cpp else "cc", self.path / abi.file
            flags += (f"-isystem{openmpi.completed_headers()}", *openmpi.OLD_CALLS)
            flags += (str(library), f"-Wl,-rpath,{library.parent}")
        command = [compiler, *FLAGS, str(source), *flags, "-lm"]
        key = digest(command, source.read_bytes(), self._build_inputs)
        return cached(
            f"programs/{source.stem}-{abi.name}-{key}",
            lambda draft: run([*command, "-o", draft]).checked(),
        )

    def mpiexec(
        self,
        *arguments: Word,
        limit: float = 120,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Outcome:
        # Ends the job even if we are killed before we can.
        env = {"MPIEXEC_TIMEOUT": str(int(limit) + 5), **(env or {})}
        return run([self.program("mpiexec"), *arguments], limit=limit, cwd=cwd, env=env)

    @cached_property
    def _build_inputs(self) -> str:
        headers = sorted([*C_TESTS.rglob("*.h"), *(self.path / "include").rglob("mpi*.h")])
        return digest([path.read_bytes() for path in (self.program("mpicc"), *headers)])


PREFIX = Prefix(Path(os.environ.get("OXMPI_TEST_PREFIX") or ROOT / "target/prefix").resolve())
