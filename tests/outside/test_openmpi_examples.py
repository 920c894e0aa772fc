"""Open MPI's portable tests, built with our wrappers and against Open MPI 4.1 itself."""

import re
from pathlib import Path

import pytest

from harness import openmpi
from harness.cache import cached
from harness.downloads import Download, from_debian_source
from harness.jobs import Word, run
from harness.prefix import PREFIX
from harness.proof import run_on_oxmpi

pytestmark = pytest.mark.drop_in

SOURCE = Download(
    "openmpi_4.1.4.orig.tar.xz",
    "ddaee7dbdb01eb4fab1fda5b5e03e8bbff026711806c095c1f39bb410f99f263",
    from_debian_source("openmpi"),
)
STYLES = ("c.c", "mpifh.f", "usempi.f90", "usempif08.f90")
RANKS = 3
each_build = pytest.mark.parametrize("against", ["oxmpi", "openmpi"])


def output_of(name: str, against: str, ranks: int, folder: Path) -> str:
    members = r"^[^/]*/(examples/|test/datatype/to_self.c)"
    top = cached("unpacked/openmpi-4.1.4", lambda draft: SOURCE.unpack(draft, members))
    source, program, is_c = next(top.rglob(name)), folder / "program", name.endswith(".c")
    command: list[Word] = [PREFIX.program("mpicc" if is_c else "mpifort"), source]
    if against == "openmpi":
        command = ["cc" if is_c else "gfortran", source, *openmpi.version_4_flags(fortran=not is_c)]
    run([*command, "-O1", "-lm", "-o", program], cwd=folder).checked()
    return run_on_oxmpi(ranks, program).checked()


@each_build
@pytest.mark.parametrize("style", STYLES)
def test_hello(style: str, against: str, tmp_path: Path) -> None:
    output = output_of(f"hello_{style}", against, RANKS, tmp_path)
    ranks = re.findall(rf"I am +(\d) of +{RANKS}\W+oxmpi", output)
    assert sorted(map(int, ranks)) == list(range(RANKS)), output


@each_build
@pytest.mark.parametrize("style", STYLES)
def test_ring(style: str, against: str, tmp_path: Path) -> None:
    output = output_of(f"ring_{style}", against, RANKS, tmp_path)
    assert re.findall(r"decremented value: +(\d+)", output) == list("9876543210"), output
    assert output.count("exiting") == RANKS, output


@each_build
def test_connectivity(against: str, tmp_path: Path) -> None:
    output = output_of("connectivity_c.c", against, RANKS, tmp_path)
    assert f"on {RANKS} processes PASSED" in output


@pytest.mark.slow
@each_build
def test_to_self(against: str, tmp_path: Path) -> None:
    """It times packing and unpacking and checks no data, so to end is to pass."""
    assert "# Unpack" in output_of("to_self.c", against, 1, tmp_path)
