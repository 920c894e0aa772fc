"""Fortran programs built with our wrapper, and the profiling tools that watch them."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import fortran
from harness.cache import ROOT
from harness.jobs import run
from harness.prefix import MPICH, PREFIX
from test_programs import PROGRAMS, SEARCH_PATH

pytestmark = pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")

MPIFORT, MPICC = PREFIX.program("mpifort"), PREFIX.program("mpicc")
THREE_STYLES = PROGRAMS / "three_styles.f90"
EXAMPLE = ROOT / "examples/transpose.f90"


def check_passes(program: Path, ranks: int) -> None:
    assert PREFIX.mpiexec("-n", ranks, program, cwd=program.parent).checked() == "passed\n" * ranks


def check_example(program: Path) -> None:
    assert PREFIX.mpiexec("-n", 3, program).checked() == "0 of 36864 elements are wrong\n"


@pytest.mark.parametrize("name", fortran.PROGRAMS)
def test_program(name: str, tmp_path: Path) -> None:
    program = fortran.build(name, tmp_path, [MPIFORT], [MPICC])
    for ranks in (1, 2, 3, 5):
        check_passes(program, ranks)


def test_the_example_is_standard_fortran_and_right(tmp_path: Path) -> None:
    strict = ("-std=f2018", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fcheck=all")
    assert run([MPIFORT, *strict, "-O2", EXAMPLE], cwd=tmp_path).checked() == ""
    check_example(tmp_path / "a.out")


@pytest.mark.parametrize("flags", ["-fdefault-real-8", "-fdefault-real-8 -fdefault-double-8"])
def test_datatypes_follow_widened_reals(flags: str, tmp_path: Path) -> None:
    check_passes(fortran.build("default_reals.F90", tmp_path, [MPIFORT], [MPICC], flags.split()), 3)


@pytest.mark.parametrize("flag", ["-fdefault-integer-8", "-fdefault-real-16", "-fno-underscoring"])
def test_the_wrapper_refuses_a_flag_that_it_cannot_serve(flag: str, tmp_path: Path) -> None:
    outcome = run([MPIFORT, flag, EXAMPLE], cwd=tmp_path)
    assert outcome.status == 2
    assert f"{flag} is not supported" in outcome.output


def test_mpif_h_refuses_wide_integers_without_the_wrapper(tmp_path: Path) -> None:
    flags = ("-fdefault-integer-8", "-fsyntax-only", f"-I{PREFIX.path}/include")
    outcome = run(["gfortran", *flags, fortran.SOURCES / "fixed_form.f"], cwd=tmp_path)
    assert outcome.status == 1
    line = int(re.findall(r"mpif\.h:(\d+)", outcome.output)[0])
    assert "no 8-byte INTEGER" in (PREFIX.path / "include/mpif.h").read_text().split("\n")[line - 1]


@pytest.mark.parametrize("preloaded", [False, True], ids=["linked", "preloaded"])
def test_a_c_tool_sees_each_call_once(preloaded: bool, tmp_path: Path) -> None:
    tool = PREFIX.build(PROGRAMS / "tool.c", MPICH, "-shared", "-fPIC")
    linking = () if preloaded else ("-Wl,--no-as-needed", tool)
    run([MPIFORT, THREE_STYLES, *linking], cwd=tmp_path).checked()
    preloading = ("-genv", "LD_PRELOAD", tool) if preloaded else ()
    job = PREFIX.mpiexec("-n", 2, *preloading, tmp_path / "a.out")
    assert job.checked() == "splits=3,reductions=3,gathers=0\n" * 2


def test_a_tool_in_both_languages_sees_each_call_once(tmp_path: Path) -> None:
    run([MPICC, "-c", PROGRAMS / "tool.c"], cwd=tmp_path).checked()
    run([MPIFORT, "-c", PROGRAMS / "fortran_tool.f90"], cwd=tmp_path).checked()
    run([MPIFORT, THREE_STYLES, "fortran_tool.o", "tool.o"], cwd=tmp_path).checked()
    assert sorted(PREFIX.mpiexec("-n", 1, tmp_path / "a.out").checked().splitlines()) == [
        *["split with integers"] * 2,
        "split with types",
        "splits=0,reductions=3,gathers=0",
    ]


def test_every_procedure_of_the_modules_is_in_the_library() -> None:
    text = "".join(path.read_text() for path in (PREFIX.path / "include").glob("*.F90"))
    text = re.sub(r"(?s)abstract interface.*?end interface", "", text)
    found = re.findall(r"(?:subroutine|function) (\w+)\([^)]*\)( no_copy)?", text.lower())
    declared = {f"{name}_" for name, _ in found} | {name for name, bound in found if bound}
    symbols = run(["nm", "-D", "--defined-only", PREFIX.path / "lib/libmpifort.so"]).checked()
    assert {"mpi_send_", "pmpi_send_c_f08ts_", "mpi_isend_f08ts"} <= declared
    assert declared - set(symbols.split()) == set()


def test_pkg_config_is_enough(tmp_path: Path) -> None:
    env = {"PKG_CONFIG_PATH": str(PREFIX.path / "lib/pkgconfig")}
    flags = run(["pkg-config", "--cflags", "--libs", "mpi-fort"], env=env).checked()
    run(["gfortran", EXAMPLE, *shlex.split(flags)], cwd=tmp_path).checked()
    check_example(tmp_path / "a.out")


CMAKE = f"""
cmake_minimum_required(VERSION 3.20)
project(transpose Fortran)
find_package(MPI 5.0 REQUIRED COMPONENTS Fortran)
if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE))
  message(FATAL_ERROR "a style is missing")
endif()
add_executable(transpose "{EXAMPLE}")
target_link_libraries(transpose MPI::MPI_Fortran)
"""


def test_cmake_finds_it(tmp_path: Path) -> None:
    (tmp_path / "CMakeLists.txt").write_text(CMAKE)
    for command in ("cmake -G Ninja -B build", "ninja -C build"):
        run(command.split(), cwd=tmp_path, env={"PATH": SEARCH_PATH}).checked()
    check_example(tmp_path / "build/transpose")
