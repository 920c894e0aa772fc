"""Whole programs, built and started in the ways that users do."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from harness.cache import ROOT
from harness.jobs import run
from harness.prefix import C_TESTS, MPICH, OPENMPI, PREFIX, STANDARD, Abi

PROGRAMS = ROOT / "tests/programs"
RING = PROGRAMS / "ring.c"
# CMake, Meson and Ninja are installed beside pytest.
SEARCH_PATH = os.pathsep.join(
    map(str, (PREFIX.path / "bin", Path(sys.executable).parent, os.environ["PATH"]))
)


def check_ring(output: str, *abis: Abi) -> None:
    wanted = [f"{rank}/{len(abis)}:{abi.name}" for rank, abi in enumerate(abis)]
    assert sorted(output.split()) == wanted


def test_one_job_mixes_the_three_abis() -> None:
    mpich, standard, openmpi = (PREFIX.build(RING, abi) for abi in (MPICH, STANDARD, OPENMPI))
    output = PREFIX.mpiexec("-n", 1, mpich, ":", "-n", 1, standard, ":", "-n", 2, openmpi).checked()
    check_ring(output, MPICH, STANDARD, OPENMPI, OPENMPI)


def test_a_program_with_no_launcher_is_a_world_of_one(abi: Abi) -> None:
    check_ring(run([PREFIX.build(RING, abi)]).checked(), abi)


def test_the_launcher_and_a_spawn_choose_the_initial_error_handler(abi: Abi) -> None:
    program = PREFIX.build(PROGRAMS / "initial_handler.c", abi)
    job = PREFIX.mpiexec("-initial-errhandler", "MPI_ERRORS_RETURN", program)
    assert job.checked() == "passed\n" * 3


def test_the_example_gets_the_right_answer() -> None:
    program = PREFIX.build(ROOT / "examples/heat.c", MPICH)
    assert "(correct)" in PREFIX.mpiexec("-n", 3, program).checked()


def test_a_cpp_exception_crosses_the_library(abi: Abi) -> None:
    program = PREFIX.build(PROGRAMS / "throw.cpp", abi)
    assert PREFIX.mpiexec("-n", 2, program).checked() == "caught\n" * 2


@pytest.mark.parametrize("preloaded", [False, True], ids=["linked", "preloaded"])
def test_a_profiling_tool_sees_the_calls(abi: Abi, preloaded: bool) -> None:
    tool = PREFIX.build(PROGRAMS / "tool.c", abi, "-shared", "-fPIC")
    if preloaded:
        job = PREFIX.mpiexec("-n", 2, "-genv", "LD_PRELOAD", tool, PREFIX.build(RING, abi))
    else:
        job = PREFIX.mpiexec("-n", 2, PREFIX.build(RING, abi, str(tool)))
    assert job.checked().count("splits=1,reductions=1,gathers=0\n") == 2


def test_a_rank_that_dies_has_shown_its_lines(abi: Abi) -> None:
    job = PREFIX.mpiexec("-n", 2, PREFIX.build(PROGRAMS / "ends_badly.c", abi), "killed")
    assert job.status == 128 + 9
    assert "last words\n" in job.output


@pytest.mark.parametrize(
    ("how", "words"),
    [("abort", ["42"]), ("bad-rank", ["MPI_Send", "dest", "77"]), ("before-init", ["MPI_Barrier"])],
)
def test_a_fatal_error_ends_the_job_and_says_why(abi: Abi, how: str, words: list[str]) -> None:
    job = PREFIX.mpiexec("-n", 3, PREFIX.build(PROGRAMS / "ends_badly.c", abi), how)
    assert job.status == 42 if how == "abort" else job.status not in (0, None), job.output
    assert "passed" not in job.output
    assert all(word in job.output for word in words), job.output


@pytest.mark.parametrize("builder", ["wrapper", "pkg-config"])
def test_a_moved_prefix_stands_alone(wrapped_abi: Abi, builder: str, tmp_path: Path) -> None:
    moved = PREFIX.copy_to(tmp_path / "some where")
    program = tmp_path / "ring"
    compiler, flags = moved.program("mpicc" + wrapped_abi.wrapper_suffix), ""
    if builder == "pkg-config":
        env = {"PKG_CONFIG_PATH": str(moved.path / "lib/pkgconfig")}
        flags = run(["pkg-config", "--cflags", "--libs", wrapped_abi.library], env=env).checked()
        compiler = Path("cc")
    run([compiler, f"-I{C_TESTS}", RING, "-o", program, *shlex.split(flags)]).checked()
    loaded = run(["ldd", program]).checked()
    assert str(moved.path) in loaded
    assert str(PREFIX.path) not in loaded
    check_ring(moved.mpiexec("-n", 2, program).checked(), wrapped_abi, wrapped_abi)


CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(ring C CXX)
find_package(MPI 5.0 REQUIRED COMPONENTS C CXX)
add_executable(ring ring.c)
target_link_libraries(ring MPI::MPI_C)
"""
MESON = """
project('ring', 'c')
executable('ring', 'ring.c', dependencies: dependency('mpi', language: 'c', method: '{}'))
"""


@pytest.mark.parametrize(
    ("file", "text", "configure"),
    [
        pytest.param("CMakeLists.txt", CMAKE, "cmake -G Ninja -B build", id="cmake"),
        *(
            pytest.param("meson.build", MESON.format(how), "meson setup build", id=f"meson-{how}")
            for how in ("auto", "config-tool")
        ),
    ],
)
def test_build_systems_find_it(file: str, text: str, configure: str, tmp_path: Path) -> None:
    (tmp_path / file).write_text(text)
    for source in (RING, C_TESTS / "check.h"):
        shutil.copy(source, tmp_path)
    for command in (configure, "ninja -C build"):
        run(command.split(), cwd=tmp_path, env={"PATH": SEARCH_PATH}).checked()
    program = tmp_path / "build/ring"
    assert str(PREFIX.path) in run(["ldd", program]).checked()
    check_ring(PREFIX.mpiexec("-n", 2, program).checked(), MPICH, MPICH)
