"""Builds HDF5's C library and parallel tests with our mpicc, and runs the tests on oxmpi."""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.cache import cached, digest
from harness.downloads import Download, from_debian_source
from harness.jobs import CommandError, run
from harness.prefix import ABIS, PREFIX, Abi

TARBALL = Download(
    "hdf5_1.10.8+repack1.orig.tar.gz",
    "7b38e58ff83b13fd8959a90b13bf896bc318ba096c940ab0847abf3ad41a0b31",
    from_debian_source("hdf5"),
)
CONFIGURE = (
    "--enable-parallel",
    "--enable-build-mode=production",
    "--enable-deprecated-symbols",
    "--disable-dependency-tracking",
    "--disable-hl",
    "--disable-shared",
    "--disable-tools",
    "CFLAGS=-O1 -w",
)
# Each test is programs that run one after another in one folder.
TESTS = {
    "t_mpi": ["t_mpi"],
    "testphdf5": ["testphdf5"],
    "t_bigio": ["t_bigio"],
    "t_cache": ["t_cache"],
    "t_cache_image": ["t_cache_image"],
    "t_filters_parallel": ["t_filters_parallel"],
    "t_init_term": ["t_init_term"],
    "t_pflush": ["t_pflush1", "t_pflush2"],
    "t_pread": ["t_pread"],
    "t_prestart": ["t_pshutdown", "t_prestart"],
    "t_shapesame": ["t_shapesame"],
}
PROGRAMS = [program for programs in TESTS.values() for program in programs]
# It exits without MPI_Finalize on purpose, and the next program checks what it left.
CRASHES = "t_pflush1"
BUILD_TIME_LIMIT = 3600


def build(abi: Abi, draft: Path) -> None:
    """Leaves the test programs in `draft`.

    The compiler is that of a copy of the prefix, which goes with the sources. The programs' run
    path then leads nowhere, so they load the library of whichever mpiexec starts them.
    """
    print("building HDF5, which takes a few minutes", flush=True)
    prefix = PREFIX.copy_to(draft.with_name("prefix"))
    TARBALL.unpack(draft.parent)
    top = next(draft.parent.glob("*/configure")).parent
    make = ("make", f"-j{len(os.sched_getaffinity(0))}", "-C")
    for command in (
        ("./configure", *CONFIGURE, f"CC={prefix.program('mpicc' + abi.wrapper_suffix)}"),
        (*make, "src"),
        (*make, "test", "libh5test.la"),
        (*make, "testpar", *PROGRAMS),
    ):
        run(["nice", "-n5", *command], cwd=top, limit=BUILD_TIME_LIMIT).checked()
    draft.mkdir()
    for program in PROGRAMS:
        (top / "testpar" / program).rename(draft / program)


def passes(binaries: Path, test: str, ranks: int, limit: float) -> bool:
    with TemporaryDirectory() as folder:
        for program in TESTS[test]:
            # t_cache_image starts itself again, from the working directory.
            Path(folder, program).symlink_to(binaries / program)
            job = PREFIX.mpiexec("-n", ranks, binaries / program, limit=limit, cwd=Path(folder))
            ended_well = job.status is not None if program == CRASHES else job.status == 0
            passed = ended_well and job.loaded and "*FAILED*" not in job.output
            print(f"{'passed' if passed else 'failed'} {program}: {job.seconds:.0f} s", flush=True)
            if not passed:
                print(*job.output.splitlines()[-40:], job.ending, sep="\n")
                return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abi", choices=ABIS, default="mpich")
    parser.add_argument("--only", choices=TESTS, nargs="+", default=[*TESTS], help="tests to run")
    parser.add_argument("--time-limit", type=float, default=900, help="seconds for each program")
    parser.add_argument("ranks", type=int, nargs="?", default=6, help="HDF5's own choice is 6")
    options = parser.parse_args()
    abi = ABIS[options.abi]
    name = f"hdf5/{abi.name}-{digest(TARBALL.sha256, CONFIGURE, PROGRAMS)}"
    binaries = cached(name, lambda draft: build(abi, draft))
    results = [passes(binaries, test, options.ranks, options.time_limit) for test in options.only]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
