"""Every function that MPICH has is in our libraries, and our tests call every standard one."""

import re
from pathlib import Path

from harness import mpich
from harness.cache import cached
from harness.header import Header
from harness.jobs import run
from harness.prefix import C_TESTS, MPICH, PREFIX, STANDARD, Abi
from test_headers import VENDORS

# The Forum's header has these, and the vendor's does not.
PARTITIONED = {"MPI_Psend_init_c", "MPI_Precv_init_c"}
STANDARD_FUNCTIONS = 664


def symbols(binary: Path, kinds: str) -> set[str]:
    """The MPI_ and PMPI_ names that `nm` marks with one of these letters."""
    return set(re.findall(rf"(?m) [{kinds}] (P?MPI_\w+)$", run(["nm", "-D", binary]).checked()))


def exported(abi: Abi) -> set[str]:
    return symbols(PREFIX.path / f"lib/lib{abi.library}.so", "TW")


def with_twins(names: set[str]) -> set[str]:
    return names | {f"P{name}" for name in names if name.startswith("MPI_")}


def standard_functions() -> set[str]:
    declared = Header.read(VENDORS["mpich-standard"].header()).prototypes
    names = {name for name in declared if name.startswith("MPI_")} | PARTITIONED
    assert len(names) == STANDARD_FUNCTIONS
    return names


def test_the_standard_library_has_every_standard_function() -> None:
    assert with_twins(standard_functions()) - exported(STANDARD) == set()


def test_our_libmpi_has_every_function_of_mpichs() -> None:
    top = cached(
        f"libraries/{mpich.WHEEL.name}",
        lambda draft: mpich.WHEEL.unpack(draft, r"/libmpi\.so\.12$"),
    )
    theirs = symbols(next(top.rglob("libmpi.so.12")), "TW")
    assert len(theirs) > 2 * STANDARD_FUNCTIONS
    assert with_twins(theirs) - exported(MPICH) == set()


def test_our_programs_call_every_standard_function() -> None:
    """A call counts if it is still in a test program once that is optimised and linked."""
    sources = [*C_TESTS.glob("*/*.c"), C_TESTS.parent / "programs/ends_badly.c"]
    called = set().union(*(symbols(PREFIX.build(source, STANDARD), "U") for source in sources))
    assert standard_functions() - called == set()
