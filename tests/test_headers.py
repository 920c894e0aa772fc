"""Our headers against the vendors' real ones, as the C compiler understands both."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import pytest

from harness.cache import cached
from harness.downloads import X86_WHEEL, Download, from_pypi
from harness.header import Header, evaluate, included
from harness.jobs import run
from harness.mpich import WHEEL as MPICH_WHEEL
from harness.prefix import MPICH, PREFIX, STANDARD, Abi

INTEL_WHEEL = Download(
    "impi_devel-2021.19.0-py2.py3-none-manylinux_2_28_x86_64.whl",
    "50efbbc6eb3c41681fac95d2e9443af128d73b6bfbb61d827d894f93bab4b6ad",
    from_pypi("impi-devel==2021.19.0", *X86_WHEEL),
)
# The Forum's header, which we follow, gives these an int count. The vendors' have MPI_Count.
PARTITIONED = ("*MPI_Psend_init", "*MPI_Precv_init")
# On these we mark inputs `const` and the vendor does not, which changes no call.
REMOVED_LACK_CONST = ("*MPI_Address", "*MPI_Type_hindexed", "*MPI_Type_struct")
INTEL_LACKS_CONST = ("*MPI_Status_get_*", "*MPI_Request_get_status_*")


@dataclass(frozen=True)
class Vendor:
    wheel: Download
    abi: Abi
    # Shell patterns for the names on which this header is known to differ from ours.
    differences: tuple[str, ...] = ()

    def header(self) -> Path:
        members = r"/include/.*\.h$"
        top = cached(f"headers/{self.wheel.name}", lambda draft: self.wheel.unpack(draft, members))
        return next(top.rglob("mpi.h" if self.abi == MPICH else "mpi_abi.h"))


VENDORS = {
    "mpich": Vendor(MPICH_WHEEL, MPICH, REMOVED_LACK_CONST),
    "mpich-standard": Vendor(MPICH_WHEEL, STANDARD, PARTITIONED),
    "intel": Vendor(
        INTEL_WHEEL,
        MPICH,
        (
            *INTEL_LACKS_CONST,
            *REMOVED_LACK_CONST,
            *("MPI_BSEND_OVERHEAD", "MPI_VERSION", "MPI_SUBVERSION"),
            # Optional types, which Intel makes the null datatype.
            *("MPI_COMPLEX4", "MPI_INTEGER16", "MPI_LOGICAL16", "MPI_REAL2"),
        ),
    ),
    "intel-standard": Vendor(
        INTEL_WHEEL,
        STANDARD,
        (
            *PARTITIONED,
            *INTEL_LACKS_CONST,
            # Intel has these from a draft of the Forum's header.
            *("MPI_ERRORS_ABORT", "MPI_ERRORS_RETURN", "MPI_SEEK_*"),
            *("MPI_APPNUM", "MPI_LASTUSEDCODE", "MPI_UNIVERSE_SIZE"),
        ),
    ),
}
each_vendor = pytest.mark.parametrize("vendor", VENDORS.values(), ids=VENDORS.keys())


def our_header(abi: Abi) -> Path:
    return PREFIX.path / abi.headers / "mpi.h"


@cache
def constants(path: Path) -> dict[str, int]:
    """Every macro and enumerator with a value, leaving out strings and the library's symbols."""
    header = Header.read(path)
    names = re.findall(r"\bMPI_[A-Z0-9_]+\b(?= ?[=,}])", " ".join(enumerations(header)))
    for name, text in header.macros.items():
        uses = {used for used, _ in header.definitions(frozenset([name]))}
        if text.startswith(" ") and text.strip() and '"' not in text:
            names += [] if uses & header.prototypes.keys() else [name]
    public = {name for name in names if name.startswith("MPI_") and name.isupper()}
    return evaluate(path, sorted(public))


def enumerations(header: Header) -> list[str]:
    """Leaves out the numbering of functions for MPICH's own tool interface."""
    return [each for each in header.statements if re.search(r"\benum\b(?! QMPI).*{", each)]


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


@each_vendor
def test_constants(vendor: Vendor) -> None:
    ours, theirs = constants(our_header(vendor.abi)), constants(vendor.header())
    assert len(theirs) > 250
    wrong = {
        name: (ours.get(name), value)
        for name, value in theirs.items()
        if ours.get(name) != value and not matches(name, vendor.differences)
    }
    assert not wrong, f"(ours, theirs): {wrong}"


@each_vendor
def test_layouts(vendor: Vendor) -> None:
    handles = "Comm Datatype Errhandler File Group Info Message Op Request Session Win"
    others = "Aint Count Offset Status T_enum T_cvar_handle T_pvar_handle T_pvar_session"
    types = [*handles.split(), *others.split()]
    facts = [f"{measure}(MPI_{name})" for name in types for measure in ("sizeof", "_Alignof")]
    facts += [f"offsetof(MPI_Status, MPI_{field})" for field in ("SOURCE", "TAG", "ERROR")]
    facts += [f"(MPI_{name})-1 < 0" for name in ("Aint", "Count", "Offset")]
    assert evaluate(our_header(vendor.abi), facts) == evaluate(vendor.header(), facts)


@each_vendor
def test_prototypes(vendor: Vendor, tmp_path: Path) -> None:
    """Declares our functions and callback types again after the vendor's, so that a clash shows."""
    ours, theirs = Header.read(our_header(vendor.abi)), Header.read(vendor.header())
    shared = (ours.prototypes.keys() & theirs.prototypes.keys()) - theirs.macros.keys()
    assert {"MPI_Send", "PMPI_Send", "MPI_Allreduce_init_c"} <= shared
    again = [ours.prototypes[name] for name in shared if not matches(name, vendor.differences)]
    for statement in ours.statements:
        callback = re.match(r" ?typedef \w+ ?\(?(MPI_\w+)\)? ?\(", statement)
        if callback and not matches(callback[1], vendor.differences):
            again.append(statement)
    source = tmp_path / "again.c"
    source.write_text("".join(f"{statement};\n" for statement in again))
    run(["cc", "-fsyntax-only", "-w", *included(vendor.header()), source]).checked()


def test_every_declared_function_is_exported_with_its_twin(wrapped_abi: Abi) -> None:
    library = PREFIX.path / f"lib/lib{wrapped_abi.library}.so"
    exported = set(re.findall(r"(?m) [TW] (\w+)$", run(["nm", "-D", library]).checked()))
    exported -= {"oxmpi_fortran_loaded", "oxmpi_fortran_mark"}  # Private to the Fortran library.
    assert exported == Header.read(our_header(wrapped_abi)).prototypes.keys()
    assert {f"P{name}" for name in exported if name.startswith("MPI_")} <= exported
