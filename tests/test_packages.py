"""The ways to install oxmpi, each tried away from the checkout."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from harness.cache import ROOT
from harness.jobs import Word, run
from harness.prefix import PREFIX

INSTALL = ROOT / "package/install.sh"
ONE_RUNTIME = """
import contextlib, ctypes, pathlib, sys
from mpi4py import MPI
for path in pathlib.Path(sys.prefix, "lib").glob("libmpi.so*"):
    with contextlib.suppress(OSError):
        ctypes.CDLL(path)
print(len({line.split()[-1] for line in open("/proc/self/maps") if "/libmpi.so" in line}))
"""


def bare(folder: Path, *command: Word) -> str:
    """Runs a command with no variable but the system's PATH."""
    return run(["env", "-i", "PATH=/usr/bin:/bin", *command], cwd=folder).checked()


def pack(maker: str, folder: Path, prefix: Path = PREFIX.path) -> Path:
    command: list[Word] = [sys.executable, ROOT / "package" / maker, prefix, folder / "dist"]
    return Path(run(command).checked().splitlines()[-1])


def check_c_example(mpicc: Path, mpiexec: Path, folder: Path) -> None:
    shutil.copy(ROOT / "examples/heat.c", folder)
    bare(folder, mpicc, "-O2", "heat.c", "-o", "heat", "-lm")
    assert f"=> {folder}/" in bare(folder, "ldd", "heat")
    assert "(correct)" in bare(folder, mpiexec, "-timeout", 100, "-n", 4, "./heat")


def check_with_pip(requirement: Word, folder: Path) -> None:
    run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"]).checked()
    python, mpicc, mpiexec = (folder / "venv/bin" / name for name in ("python", "mpicc", "mpiexec"))
    pip: list[Word] = [sys.executable, "-m", "pip", "--python", python]
    run([*pip, "install", "--only-binary=mpi4py", "mpi4py", requirement], limit=1800).checked()

    check_c_example(mpicc, mpiexec, folder)
    shutil.copy(ROOT / "examples/histogram.py", folder)
    assert "(correct)" in bare(folder, python, "histogram.py")
    assert "(correct)" in bare(folder, mpiexec, "-timeout", 100, "-n", 4, python, "histogram.py")
    assert bare(folder, python, "-c", ONE_RUNTIME) == "1\n"

    run([*pip, "uninstall", "--yes", "oxmpi"]).checked()
    assert not [*folder.glob("venv/bin/mpi*"), *folder.glob("venv/lib/**/libmpi*.so*")]


def test_the_wheel(tmp_path: Path) -> None:
    check_with_pip(pack("backend.py", tmp_path), tmp_path)


@pytest.mark.from_git
def test_pip_builds_the_last_commit(tmp_path: Path) -> None:
    check_with_pip(f"git+{ROOT.as_uri()}", tmp_path)


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg-deb")
def test_the_debian_package_takes_no_name_from_another_mpi(tmp_path: Path) -> None:
    run(["dpkg-deb", "--extract", pack("deb.py", tmp_path), tmp_path / "root"]).checked()
    commands = tmp_path / "root/usr/bin"
    assert all(path.name.endswith("oxmpi") for path in commands.iterdir())
    assert [path.name for path in (tmp_path / "root/usr/lib").iterdir()] == ["oxmpi"]
    check_c_example(commands / "mpicc.oxmpi", commands / "mpiexec.oxmpi", tmp_path)


def files_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if not path.is_dir()}


def test_installing_twice_and_uninstalling_leaves_what_was_there(tmp_path: Path) -> None:
    place = tmp_path / "stage/my $PREFIX's"
    (place / "bin").mkdir(parents=True)
    (place / "bin/other").touch()
    for _ in range(2):
        run([INSTALL, "install", PREFIX.path, place]).checked()
    check_c_example(place / "bin/mpicc", place / "bin/mpiexec", tmp_path)
    run([INSTALL, "uninstall", place]).checked()
    assert files_in(place) == {place / "bin/other"}
    assert not (place / "lib/fortran").exists()
    assert "not installed" in run([INSTALL, "uninstall", place]).output


def test_modules_that_mpifort_has_not_finished_are_left_out(tmp_path: Path) -> None:
    staged = PREFIX.copy_to(tmp_path / "staged").path
    for name in (".draft-1", "finished"):
        (staged / "lib/fortran" / name).mkdir(parents=True)
        (staged / "lib/fortran" / name / "extra.mod").touch()
    run([INSTALL, "install", staged, tmp_path / "installed"]).checked()
    with zipfile.ZipFile(pack("backend.py", tmp_path, staged)) as wheel:
        wheel.extractall(tmp_path / "unpacked")
    for place in ("installed", "unpacked"):
        assert [path.parent.name for path in (tmp_path / place).rglob("extra.mod")] == ["finished"]


def test_another_mpi_is_not_overwritten(tmp_path: Path) -> None:
    theirs = tmp_path / "bin/mpiexec"
    theirs.parent.mkdir()
    theirs.symlink_to("mpiexec.hydra")
    attempt = run([INSTALL, "install", PREFIX.path, tmp_path])
    assert attempt.status == 1
    assert f"{theirs} belongs to other software" in attempt.output
    assert files_in(tmp_path) == {theirs}
