"""Programs that others built for MPICH or Open MPI, run unmodified. `make drop-in` runs these."""

import re
import shutil
from pathlib import Path

import pytest

from harness.cache import ROOT
from harness.downloads import conda_packages, debian_packages
from harness.jobs import Word
from harness.proof import run_on_oxmpi

pytestmark = pytest.mark.drop_in

LIB = "usr/lib/x86_64-linux-gnu"
ALGEBRA = ("libblas3", "liblapack3")


def output_of(root: Path, ranks: int, *command: Word, cwd: Path, **env: str) -> str:
    """Runs a program with the libraries of the packages that are unpacked in `root`."""
    env["LD_LIBRARY_PATH"] = ":".join(str(root / LIB / part) for part in ("", "blas", "lapack"))
    return run_on_oxmpi(ranks, *command, cwd=cwd, env=env).checked()


@pytest.mark.parametrize("program", ["NPmpich2", "NPopenmpi"])
def test_netpipe(program: str, tmp_path: Path) -> None:
    root = debian_packages("netpipe-mpich2", "netpipe-openmpi")
    command = (root / "usr/bin" / program, "-i", "-u", 1048576, "-n", 20)
    output = output_of(root, 2, *command, cwd=tmp_path)
    assert output.count("Integrity check passed") == 36, output


@pytest.mark.parametrize("family", ["mpich", "openmpi"])
@pytest.mark.parametrize("tester", ["xdqr", "xdinv", "xdls", "xdbrd", "xdhrd", "xdtrd", "xzqr"])
def test_scalapack(tester: str, family: str, tmp_path: Path) -> None:
    libraries = ("libscalapack-mpich2.2", "libscalapack-openmpi2.2", *ALGEBRA)
    root = debian_packages("scalapack-mpi-test", "scalapack-test-common", *libraries)
    for data in (root / "usr/share/scalapack").glob("*.dat"):
        shutil.copy(data, tmp_path)
    output = output_of(root, 4, root / LIB / f"scalapack/{family}-tests" / tester, cwd=tmp_path)
    assert re.search(r"[1-9]\d* tests completed and passed", output), output
    assert re.search(r"\b0 tests completed and failed", output), output


@pytest.mark.slow
def test_hpcc(tmp_path: Path) -> None:
    root = debian_packages("hpcc", "libblas3")
    example = (root / "usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (tmp_path / "hpccinf.txt").write_text(re.sub(r"(?m)^2(?= +Ps)", "1", example))
    output_of(root, 2, root / "usr/bin/hpcc", cwd=tmp_path)
    report = (tmp_path / "hpccoutf.txt").read_text()
    assert {"Success=1", "CommWorldProcs=2"} <= set(report.splitlines()), report


def test_mumps(tmp_path: Path) -> None:
    root = debian_packages("mumps-test", "libmumps-5.5", "libscalapack-openmpi2.2", *ALGEBRA)
    folder = root / "usr/lib/mumps"
    command = ("sh", "-c", 'exec "$0" <"$1"', folder / "dsimpletest")
    output = output_of(root, 2, *command, folder / "input_simpletest_real", cwd=tmp_path)
    solution = output.partition("Solution is")[2].split()[:5]
    assert list(map(float, solution)) == pytest.approx([1, 2, 3, 4, 5]), output


WATER = """
start water
geometry units bohr
  O 0  0     0
  H 0  1.43 -1.107
  H 0 -1.43 -1.107
end
basis
  * library 6-31G*
end
task scf
"""


@pytest.mark.slow
def test_nwchem(tmp_path: Path) -> None:
    root = debian_packages("nwchem-mpich", "nwchem-data", "libscalapack-mpich2.2", *ALGEBRA)
    (tmp_path / "water.nw").write_text(WATER)
    # NWChem cuts a long path short.
    (tmp_path / "bases").symlink_to(root / "usr/share/nwchem/libraries")
    command = (root / "usr/bin/nwchem.mpich", "water.nw")
    output = output_of(root, 2, *command, cwd=tmp_path, NWCHEM_BASIS_LIBRARY="bases/")
    assert re.search(r"nproc += +2\n", output), output
    assert re.search(r"Total SCF energy = +-76\.0105386", output), output


@pytest.mark.slow
def test_lammps(tmp_path: Path) -> None:
    libraries = ("liblammps0", "libfftw3-double3", "libkim-api2", "libvoro++1")
    root = debian_packages("lammps", "lammps-examples", *libraries)

    def melt(ranks: int) -> list[float]:
        command = (root / "usr/bin/lmp", "-in", root / "usr/share/lammps/examples/melt/in.melt")
        output = output_of(root, ranks, *command, cwd=tmp_path, OMP_NUM_THREADS="1")
        assert f"on {ranks} procs for 250 steps with 4000 atoms" in output, output
        return list(map(float, re.findall(r"(?m)^ +250 (.*)", output)[0].split()))

    # Temperature, energies and pressure at the last step. One rank sends no atom anywhere.
    assert melt(4) == pytest.approx(melt(1), rel=1e-6)


COARRAY_LIST = Path(__file__).with_name("coarrays.txt").read_text()


@pytest.mark.parametrize(("name", "images"), re.findall(r"(?m)^(\w\S*) ?(\d*)", COARRAY_LIST))
def test_opencoarrays(name: str, images: str, tmp_path: Path) -> None:
    root = debian_packages("libcoarrays-mpich-dev", "libcaf-mpich-3")
    program = root / LIB / "open-coarrays/mpich/bin/OpenCoarrays-2.10.1-tests" / name
    output = output_of(root, int(images or 2), program, cwd=tmp_path)
    assert "test passed" in output.lower(), output


CONDA_PACKAGES = (
    "libpython=3.11.17=ha57cdbe_2_cpython",
    "libzlib=1.3.2=h25fd6f3_3",
    "mpi4py=4.1.2=py311hba6ca95_101",
    "openmpi=5.0.11=hee33aa4_0",
    "python=3.11.17=h5f976f7_2_cpython",
)


@pytest.mark.slow
def test_conda_mpi4py() -> None:
    """Python and the extension both name the environment's Open MPI in DT_RPATH."""
    conda = conda_packages(*CONDA_PACKAGES)
    assert (conda / "lib/libmpi.so.40").exists()
    job = run_on_oxmpi(3, conda / "bin/python", ROOT / "tests/programs/gather.py")
    assert job.checked() == "oxmpi [0, 1, 4] 3\n"
