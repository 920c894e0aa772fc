"""Where `mpifort` keeps the module files that it builds for each compiler."""

import os
import shlex
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.jobs import Outcome, run
from harness.prefix import PREFIX

pytestmark = pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")

MODULES = ("mpi_f08_types", "mpi", "mpi_f08")
CONTENTS = sorted(["mpif.h", *(f"{name}.mod" for name in MODULES)])
# Permissions bind root only once it gives up the right to override them.
AS_ANY_USER = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
# gfortran under another version, which notes each file that it compiles.
COMPILER = """#!/bin/sh
if [ "$1" = --version ]; then echo "Other Fortran $VERSION"; exit; fi
echo "$@" >>"$0.log"
exec gfortran "$@"
"""


@dataclass(frozen=True)
class Site:
    """A prefix that has no module files yet, a home, a temporary folder and a compiler."""

    top: Path

    def wrapper(self, *arguments: str, **settings: str) -> Outcome:
        places = {"HOME": "home", "TMPDIR": "tmp", "OXMPI_FC": "fc"}
        env = {name: str(self.top / place) for name, place in places.items()}
        env |= {"XDG_CACHE_HOME": "", "VERSION": "1", **settings}
        command = [*(AS_ANY_USER if os.geteuid() == 0 else ()), self.top / "prefix/bin/mpifort"]
        return run([*command, *arguments], cwd=self.top, env=env)

    def modules(self, *arguments: str, **settings: str) -> Path:
        """The folder that `-show` names, which must be whole."""
        words = shlex.split(self.wrapper("-show", *arguments, **settings).checked())
        (folder,) = (Path(word[2:]) for word in words if word.startswith("-I"))
        assert sorted(path.name for path in folder.iterdir()) == CONTENTS
        return folder

    def compilations(self) -> int:
        return len((self.top / "fc.log").read_text().splitlines())

    def protect(self, *folders: str) -> None:
        for folder in folders:
            (self.top / folder).chmod(0o555)


@pytest.fixture
def site(tmp_path: Path) -> Iterator[Site]:
    for folder in ("prefix/bin", "prefix/include", "prefix/lib", "home", "tmp"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("bin/mpifort", "include/mpif.h"):
        shutil.copy(PREFIX.path / file, tmp_path / "prefix" / file)
    # The real sources take a second each time. test_fortran.py builds those, for widened reals.
    for name in MODULES:
        source = f"module {name}\ninteger, parameter :: bytes = kind(0.0)\nend module\n"
        (tmp_path / f"prefix/include/{name}.F90").write_text(source)
    (tmp_path / "fc").write_text(COMPILER)
    (tmp_path / "fc").chmod(0o755)
    yield Site(tmp_path)
    run(["chmod", "-R", "u+w", tmp_path]).checked()


def test_the_first_use_builds_them_and_later_ones_do_not(site: Site) -> None:
    (site.top / "user.f90").write_text("use mpi_f08\nprint *, bytes\nend\n")
    site.wrapper("-c", "user.f90").checked()
    assert site.compilations() == len(MODULES) + 1
    assert site.modules().parent == site.top / "prefix/lib/fortran"
    assert site.compilations() == len(MODULES) + 1


def test_each_version_flag_and_source_has_its_own(site: Site) -> None:
    folders = [site.modules(), site.modules(VERSION="2"), site.modules("-fdefault-real-8")]
    assert site.modules("-O3") == folders[0]
    with (site.top / "prefix/include/mpi.F90").open("a") as source:
        source.write("! A later release.\n")
    assert len({*folders, site.modules()}) == 4


def test_a_read_only_prefix_leaves_them_in_the_users_cache(site: Site) -> None:
    site.protect("prefix/lib")
    assert site.modules().parent == site.top / "home/.cache/oxmpi/modules"
    assert site.modules(XDG_CACHE_HOME=f"{site.top}/xdg").parent == site.top / "xdg/oxmpi/modules"


def test_those_of_a_read_only_prefix_are_used(site: Site) -> None:
    built = site.modules()
    site.protect("prefix/lib", "prefix/lib/fortran")
    assert site.modules() == built
    assert site.compilations() == len(MODULES)


@pytest.mark.parametrize(
    "home", ["", "{}/missing", "{}/home"], ids=["none", "missing", "read-only"]
)
def test_without_a_home_they_go_to_the_temporary_folder(site: Site, home: str) -> None:
    site.protect("prefix/lib", "home")
    folder = site.modules(HOME=home.format(site.top))
    assert folder.parent == site.top / f"tmp/oxmpi-modules-{os.geteuid()}"
    assert not (site.top / "missing").exists()


def test_a_temporary_folder_that_others_can_write_is_not_trusted(site: Site) -> None:
    site.protect("prefix/lib", "home")
    site.modules().parent.chmod(0o777)
    outcome = site.wrapper("-show")
    assert outcome.status == 1
    assert "set TMPDIR" in outcome.output


def test_wrappers_that_start_together_agree(site: Site) -> None:
    with ThreadPoolExecutor(6) as pool:
        (folder,) = set(pool.map(lambda _: site.modules(), range(6)))
    assert list(folder.parent.iterdir()) == [folder]


def test_a_failed_build_says_why_and_leaves_nothing(site: Site) -> None:
    (site.top / "prefix/include/mpi_f08.F90").write_text("nonsense\n")
    outcome = site.wrapper("-show")
    assert outcome.status == 1
    assert "cannot compile" in outcome.output
    assert "nonsense" in outcome.output
    assert list((site.top / "prefix/lib/fortran").iterdir()) == []


def test_a_missing_compiler_is_named(site: Site) -> None:
    outcome = site.wrapper("-c", "user.f90", OXMPI_FC="no-such-fortran")
    assert outcome.status == 127
    assert "no-such-fortran" in outcome.output
