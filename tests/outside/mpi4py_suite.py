"""Runs mpi4py's tests on oxmpi: its source on the standard ABI, and its wheel on the others."""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.cache import cached, digest
from harness.downloads import PIP, TIME_LIMIT, Download, from_pypi
from harness.jobs import CommandError, Word, run
from harness.mistakes import Mistakes
from harness.prefix import ALL_ABIS, OPENMPI, PREFIX, STANDARD, Abi
from harness.proof import run_on_oxmpi

VERSION = "4.1.2"
SOURCE = Download(
    f"mpi4py-{VERSION}.tar.gz",
    "56860286dc45f20e8821e93cb06669e30462348bf866f685553fa4b712d58d02",
    from_pypi("--no-binary", "mpi4py", f"mpi4py=={VERSION}"),
)
# Their files differ with the version of Python, so these are pinned by version alone.
WHEEL = f"mpi4py=={VERSION}"
NUMPY = "numpy==2.2.6"
DEFAULT_RANKS = {"mpich": [1, 2, 3, 5], "standard": [2], "openmpi": [2]}
MISTAKES = Mistakes.read(Path(__file__).with_name("mpi4py_mistakes.toml"))


def install(requirement: Word, key: object, env: dict[str, str] | None = None) -> Path:
    """A folder for PYTHONPATH that holds one package."""
    options = ["--no-deps", "--no-cache-dir", "--only-binary=mpi4py" if not env else "--no-compile"]
    command = [*PIP, "install", *options, requirement]
    return cached(
        f"mpi4py/package-{digest(sys.version, requirement, key)}",
        lambda draft: run([*command, "--target", draft], env=env, limit=TIME_LIMIT).checked(),
    )


def sources() -> Path:
    return cached(f"mpi4py/source-{VERSION}", SOURCE.unpack) / f"mpi4py-{VERSION}"


def mpi4py_for(abi: Abi) -> Path:
    if abi != STANDARD:
        return install(WHEEL, None)
    env = {"MPICC": str(PREFIX.program("mpicc_abi")), "CFLAGS": "-O0"}
    return install(SOURCE.file(), (env, (PREFIX.path / abi.headers / "mpi.h").read_bytes()), env)


@dataclass(frozen=True)
class Suite:
    """Runs Python scripts as jobs in which each rank keeps a log of its own."""

    env: dict[str, str]
    time_limit: float
    check: bool

    def check_library(self, abi: Abi) -> None:
        script = "from mpi4py import MPI; print(open('/proc/self/maps').read())"
        mapped = run_on_oxmpi(1, sys.executable, "-c", script, env=self.env).checked()
        if str(PREFIX.path / abi.file) not in mapped:
            raise CommandError(f"mpi4py did not load {abi.file}")

    def passes(self, name: str, ranks: int, *arguments: Word) -> bool:
        with TemporaryDirectory() as folder:
            logged = ("sh", "-c", 'exec "$@" >"log.$PMI_RANK" 2>&1', "sh", sys.executable)
            job = PREFIX.mpiexec(
                *(["--check"] if self.check else []),
                *("-n", str(ranks), *logged, *map(str, arguments)),
                limit=self.time_limit,
                cwd=Path(folder),
                env=self.env,
            )
            logs = [log.read_text(errors="replace") for log in sorted(Path(folder).glob("log.*"))]
        summary = re.search(r"(?m)^Ran [1-9].*\n+OK.*", logs[0] if logs else "")
        title = f"{name} at {ranks} ranks"
        fault = None if job.status == 0 and summary else job.ending
        if self.check:
            fault = MISTAKES.fault(name, job) or (None if MISTAKES.of(name) else fault)
        if not fault:
            print(f"passed {title}: {' '.join(summary[0].split()) if summary else job.ending}")
        else:
            print(f"failed {title}: {fault}\n{job.output}")
            for rank, log in enumerate(logs):
                failures = re.search(r"(?ms)^={20,}$.*", log)
                print(f"--- rank {rank}\n{failures[0] if failures else log[-1500:]}")
        skips = Counter(re.findall(r"""\bskipped (['"].*)""", logs[0] if logs else ""))
        for reason, count in skips.most_common():
            print(f"{count:6} skipped: {reason}")
        sys.stdout.flush()
        return not fault


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("ranks", nargs="*", type=int, help="job sizes (default: 1 2 3 5, or 2 off the MPICH ABI)")
    add("--abi", choices=ALL_ABIS, default="mpich")
    add("--only", action="append", metavar="TEST", help="a module, class or method, or `futures`")
    add("--time-limit", type=float, default=1800, metavar="SECONDS", help="for each job")
    add("--check", action="store_true", help="expect `mpiexec --check` to find known mistakes")
    options = parser.parse_args()

    top = sources()
    abi = ALL_ABIS[options.abi]
    packages = f"{mpi4py_for(abi)}:{install(NUMPY, None)}"
    env = {"PYTHONPATH": packages}
    if abi == OPENMPI:
        env["MPI4PY_MPIABI"] = "openmpi"
    suite = Suite(env, options.time_limit, options.check)
    suite.check_library(abi)

    results = []
    tests = [test for test in options.only or [] if test != "futures"]
    parts = {"the suite": tests}
    if options.check:
        # A job reports only so many findings, and some end it.
        parts = {
            it: [it] for it in tests or sorted(path.stem for path in top.glob("test/test_*.py"))
        }
    if tests or not options.only:
        for ranks in options.ranks or DEFAULT_RANKS[options.abi]:
            for name, part in parts.items():
                results.append(suite.passes(name, ranks, top / "test/main.py", "-v", *part))
    if not options.only or "futures" in options.only:
        futures = (top / "demo/futures/test_futures.py", "-v")
        results.append(suite.passes("futures, pooled", 2, "-m", "mpi4py.futures", *futures))
        results.append(suite.passes("futures, spawned", 1, *futures))
    print(f"{results.count(True)} runs passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
