"""Whole programs that others wrote: the HPC Challenge, and mpi4py's tests."""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figures, Sampling, Times, take_turns
from harness.cache import cached, digest
from harness.downloads import Download, debian_packages, from_debian_source
from harness.jobs import CommandError, run
from outside.mpi4py_suite import NUMPY, WHEEL, install, sources
from peers import INTEL, MPICH, OPEN_MPI, TIME_LIMIT, Library, libraries

HPCC = Download(
    "hpcc_1.5.0.orig.tar.gz",
    "0a6fef7ab9f3347e549fed65ebb98234feea9ee18aea0c8f59baefbe3cf7ffb8",
    from_debian_source("hpcc=1.5.0-3"),
)
# MPI 3.0 removed these names.
RENAMES = {b"MPI_Address": b"MPI_Get_address", b"MPI_Type_struct": b"MPI_Type_create_struct"}
HPL_ORDER = 2000
# The bytes of HPCC's messages for latency and for bandwidth.
SHORT, LONG = 8, 2_000_000


def build_hpcc(library: Library) -> Path:
    blas = debian_packages("libblas3") / "usr/lib/x86_64-linux-gnu/blas"
    settings = {
        "arch": "Linux_PII_FBLAS",
        "CC": "cc",
        "LINKER": "cc",
        "CCFLAGS": "$(HPL_DEFS) -O2 -fcommon -w",
        "MPinc": f"-I{library.prefix}/include",
        "MPlib": " ".join(library.linking),
        "LAlib": f"{blas}/libblas.so.3 -Wl,-rpath,{blas}",
    }

    def build(draft: Path) -> None:
        HPCC.unpack(draft.parent)
        top, rules = draft.parent / "hpcc-1.5.0", f"Make.{settings['arch']}"
        (top / "hpl/setup" / rules).rename(top / "hpl" / rules)
        for source in top.rglob("*.c"):
            text = re.sub(b"|".join(RENAMES), lambda old: RENAMES[old[0]], source.read_bytes())
            source.write_bytes(text)
        words = [f"{name}={value}" for name, value in settings.items()]
        run(["make", "-j2", *words], cwd=top, limit=TIME_LIMIT).checked()
        top.rename(draft)

    return cached(f"hpcc/{digest(settings)}", build)


def read_hpcc(report: str) -> Times:
    """The tests that communicate. Rates become the time of what they count."""
    found = dict(re.findall(r"(?m)^(\w+)=(\S+)$", report))
    if found.get("Success") != "1":
        raise CommandError(f"HPCC failed its own checks:\n{report}")
    order, points = int(found["HPL_N"]), int(found["MPIFFT_N"])
    transposed, table = 8 * int(found["PTRANS_n"]) ** 2, 8 * int(found["MPIRandomAccess_N"])
    fft_seconds = sum(float(time) for name, time in found.items() if name.startswith("MPIFFT_time"))
    times = {
        ("HPL", 8 * order**2): 1e6 * float(found["HPL_time"]),
        ("PTRANS", transposed): 1e6 * float(found["PTRANS_time"]),
        ("RandomAccess", table): 1e6 * float(found["MPIRandomAccess_time"]),
        ("FFT", 16 * points): 1e6 * fft_seconds,
    }
    for name, key in (("Ping-pong", "AvgPingPong"), ("Random ring", "RandomlyOrderedRing")):
        times[name, SHORT] = float(found[f"{key}Latency_usec"])
        times[name, LONG] = LONG / 1e3 / float(found[f"{key}Bandwidth_GBytes"])
    return times


def hpcc(sampling: Sampling) -> Figures:
    """At 2 ranks, on the reference BLAS."""
    built = {library: build_hpcc(library) for library in libraries(MPICH, OPEN_MPI, INTEL)}

    def measure(library: Library) -> Times:
        problem = (built[library] / "_hpccinf.txt").read_text()
        for name, value in (("Ns", HPL_ORDER), ("Ps", 1)):
            problem = re.sub(rf"(?m)^\d+(?= +{name}$)", str(value), problem)
        with TemporaryDirectory() as folder:
            Path(folder, "hpccinf.txt").write_text(problem)
            library.run(2, built[library] / "hpcc", cwd=Path(folder))
            return read_hpcc(Path(folder, "hpccoutf.txt").read_text())

    return take_turns(list(built), sampling, measure)


def mpi4py(sampling: Sampling) -> Figures:
    """The whole job of its suite at 5 ranks, beside Open MPI. Each run takes minutes."""
    packages = f"PYTHONPATH={install(WHEEL, None)}:{install(NUMPY, None)}"

    def measure(library: Library) -> Times:
        with TemporaryDirectory() as folder:
            start = time.perf_counter()
            suite = ("env", packages, sys.executable, sources() / "test/main.py")
            library.run(5, *suite, cwd=Path(folder))
            return {("mpi4py's suite", 0): 1e6 * (time.perf_counter() - start)}

    return take_turns(libraries(OPEN_MPI), sampling, measure)
