"""Runs another vendor's binary, and proves that every rank was on oxmpi."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.jobs import CommandError, Outcome, Word
from harness.prefix import ALL_ABIS, PREFIX

MPI_STARTED = re.compile(r"(?m)calling init: (.*/libmpi[^/\n]*)$")


def run_on_oxmpi(
    ranks: int,
    *command: Word,
    spawned: int = 0,
    limit: float = 900,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Outcome:
    """Raises unless the loader started our runtime once in each rank, and no other MPI library."""
    with TemporaryDirectory() as folder:
        # Each process's loader writes a file that names every library it starts.
        trace = ("-genv", "LD_DEBUG", "files", "-genv", "LD_DEBUG_OUTPUT", f"{folder}/loader")
        job = PREFIX.mpiexec("-n", ranks, *trace, *command, limit=limit, cwd=cwd, env=env)
        logs = [log.read_text(errors="replace") for log in Path(folder).iterdir()]
    started = [Path(name).resolve() for log in logs for name in MPI_STARTED.findall(log)]
    runtimes = sum(started.count(PREFIX.path / abi.file) for abi in ALL_ABIS.values())
    if runtimes != ranks + spawned or not all(path.is_relative_to(PREFIX.path) for path in started):
        names = ", ".join(map(str, started)) or "no MPI"
        raise CommandError(f"{job.command}\n{ranks} ranks loaded {names}\n{job.output}")
    return job
