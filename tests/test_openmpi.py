"""libmpi.so.40 against the headers and libraries of Open MPI 4.1 and 5.0."""

import re
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

import pytest

from harness import openmpi
from harness.cache import ROOT
from harness.header import Header, evaluate, included
from harness.jobs import run
from harness.prefix import C_TESTS, OPENMPI, PREFIX
from harness.proof import run_on_oxmpi

Version = Callable[[], Path]
each_version = pytest.mark.parametrize("version", [openmpi.version_4, openmpi.version_5])

# We report a later standard, and have no fault tolerance.
OTHER_CONSTANTS = (
    "MPI_*VERSION",
    "MPI_FT",
    "MPI_ATTR_PREDEFINED_*",
    "MPI_ERR_PROC_FAILED*",
    "*REVOKED",
)
OTHER_FUNCTIONS = ("*MPIX_Comm_*", "*MPI_Session_set_info")


def symbols(library: Path) -> dict[str, int]:
    """The size of each exported symbol."""
    listing = run(["nm", "-DS", "--defined-only", library]).checked()
    return {name: int(size, 16) for size, name in re.findall(r"(?m)^\w+ (\w+) \w (\w+)$", listing)}


def without(patterns: tuple[str, ...], names: set[str]) -> set[str]:
    return {name for name in names if not any(fnmatch(name, each) for each in patterns)}


@each_version
def test_constants(version: Version) -> None:
    path, ours = version() / "include/mpi.h", openmpi.table_column()
    header = Header.read(path, *openmpi.OLD_CALLS)
    enumerations = " ".join(each for each in header.statements if re.search(r"\benum\b.*{", each))
    names = set(re.findall(r"\bMPI_[A-Z0-9_]+\b", enumerations)) | header.macros.keys()
    names = without(OTHER_CONSTANTS, {name for name in names if name.isupper()}) & ours.keys()
    assert len(names) > 300
    checks = []
    for name in sorted(names):
        symbol, is_object, _ = ours[name][1].partition("=")
        checks.append(f"(long)({name}) == (long)({'&' if is_object else ''}{symbol})")
    results = evaluate(path, checks, *openmpi.OLD_CALLS, "-O1", "-Wl,--warn-unresolved-symbols")
    assert [check for check in checks if not results[check]] == []


def test_fortran_numbers() -> None:
    files = (openmpi.version_4() / "include").glob("mpif-*handles.h")
    text = "".join(file.read_text() for file in files)
    theirs = dict(re.findall(r"parameter \((MPI_\w+)=(\d+)\)", text))
    ours = {name: value.partition("=")[2] for name, (_, value) in openmpi.table_column().items()}
    theirs.pop("MPI_CXX_COMPLEX")
    assert len(theirs) > 95
    assert {name: ours.get(name) for name in theirs} == theirs


@each_version
def test_exports(version: Version) -> None:
    """Each function of MPI is there, and each object that the header names has its exact size."""
    real = max((version() / "lib").glob("libmpi.so*"))
    ours, theirs = symbols(PREFIX.path / OPENMPI.file), symbols(real)
    functions = {name for name in theirs if re.match(r"P?MPIX?_[A-Z]\w*[a-z]|OMPI_C_MPI_", name)}
    assert len(functions) > 800
    assert without(OTHER_FUNCTIONS, functions) - ours.keys() == set()
    header = Header.read(version() / "include/mpi.h", *openmpi.OLD_CALLS)
    named = set(re.findall(r"\bompi_\w+", " ".join(header.macros.values()))) & theirs.keys()
    assert len(named) > 90
    assert {name: ours.get(name) for name in named} == {name: theirs[name] for name in named}


@each_version
def test_prototypes(version: Version, tmp_path: Path) -> None:
    """Declares our functions again after theirs. Which inputs are `const` changes no call."""
    path = version() / "include/mpi.h"
    ours, theirs = Header.read(ROOT / "include/mpi.h"), Header.read(path)
    shared = (ours.prototypes.keys() & theirs.prototypes.keys()) - theirs.macros.keys()
    assert len(shared) > 750
    source = tmp_path / "again.c"
    source.write_text("".join(f"{ours.prototypes[name]};\n" for name in sorted(shared)))
    run(["cc", "-fsyntax-only", "-w", "-Dconst=", *included(path), source]).checked()


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
@pytest.mark.parametrize(("compiler", "language"), [("cc", "c"), ("c++", "c++")])
def test_a_program_linked_to_the_real_library(
    compiler: str, language: str, linking: str, tmp_path: Path
) -> None:
    """It has copy relocations and DT_RPATH, and in C++, imports for the `MPI::` classes."""
    program = tmp_path / "fortran_handles"
    source = ("-x", language, ROOT / "tests/programs/fortran_handles.c", "-x", "none")
    flags = (*openmpi.version_4_flags(), linking, "-Wl,-z,now", f"-I{C_TESTS}", "-fpermissive")
    run([compiler, "-w", *source, *flags, "-o", program]).checked()
    assert "R_X86_64_COPY" in run(["readelf", "-r", program]).checked()
    assert run_on_oxmpi(2, program).checked() == "passed\n" * 2
