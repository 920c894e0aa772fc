"""One process spawns children, merges with them, gathers, and shares a window."""

from pathlib import Path

import pytest

from harness.prefix import C_TESTS, MPICH, PREFIX

MANNERS = ("tidy", "untidy")


def grow(children: int, manner: str, folder: Path) -> None:
    program = PREFIX.build(C_TESTS / "dynamic/spawn_and_merge.c", MPICH)
    assert PREFIX.mpiexec("-n", 1, program, children, manner, cwd=folder).checked() == "passed\n"


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("children", [1, 7, 127, 128, 129, 512])
def test_once(children: int, manner: str, tmp_path: Path) -> None:
    grow(children, manner, tmp_path)


@pytest.mark.soak
@pytest.mark.parametrize("number", range(100))
def test_in_a_row(number: int, tmp_path: Path) -> None:
    grow(128, MANNERS[number % 2], tmp_path)
