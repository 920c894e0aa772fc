"""Runs Intel's prebuilt MPI benchmarks to their end on oxmpi. They check no data."""

import argparse
import sys
from pathlib import Path

from harness.cache import cached
from harness.downloads import X86_WHEEL, Download, from_pypi
from harness.jobs import CommandError
from harness.proof import run_on_oxmpi

WHEEL = Download(
    "impi_rt-2021.19.0-py2.py3-none-manylinux_2_28_x86_64.whl",
    "708b4336c9d303a3d807b58054c502ed4f716dfb074dfa48904180b46d14bb40",
    from_pypi("impi-rt==2021.19.0", *X86_WHEEL),
)
RANKS = {"IMB-MPI1": (2, 4, 16), "IMB-NBC": (2, 4), "IMB-RMA": (2, 4)}
ARGUMENTS = ("-msglog", "0:16", "-iter", "50")
LAST_LINE = "# All processes entering MPI_Finalize"


def unpack(draft: Path) -> None:
    """Takes the benchmarks alone, so that Intel's library is not there to be loaded."""
    WHEEL.unpack(draft.parent, r"/bin/IMB-")
    next(draft.parent.glob("*/data/bin")).rename(draft)
    for program in draft.iterdir():
        program.chmod(0o755)


def programs() -> Path:
    return cached("imb-2021.19.0", unpack)


def passes(program: Path, ranks: int) -> bool:
    job = run_on_oxmpi(ranks, program, *ARGUMENTS)
    passed = job.status == 0 and LAST_LINE in job.output
    print(
        f"{'passed' if passed else 'failed'} {program.name} at {ranks} ranks:",
        f"{job.output.count('# Benchmarking')} benchmarks in {job.seconds:.0f} s",
        flush=True,
    )
    if not passed:
        print(*job.output.splitlines()[-15:], job.ending, sep="\n")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=RANKS, help="run one program")
    only = parser.parse_args().only
    runs = [(name, ranks) for name in ([only] if only else RANKS) for ranks in RANKS[name]]
    results = [passes(programs() / name, ranks) for name, ranks in runs]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
