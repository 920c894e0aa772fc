"""Jobs with far more of one thing than is usual."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.c_tests import SOURCES
from harness.prefix import MPICH, PREFIX

SIZES = Path(__file__).parent / "programs/sizes.c"


@pytest.mark.parametrize(
    "what", ["communicators", "requests", "nesting", pytest.param("bytes", marks=pytest.mark.soak)]
)
def test_very_many(what: str, tmp_path: Path) -> None:
    job = PREFIX.mpiexec("-n", 2, PREFIX.build(SIZES, MPICH), what, cwd=tmp_path, limit=300)
    assert job.checked() == "passed\n" * 2


def test_1024_ranks_on_one_host(tmp_path: Path) -> None:
    program = PREFIX.build(SOURCES["comm/hosts"], MPICH)
    assert PREFIX.mpiexec("-n", 1024, program, cwd=tmp_path).checked() == "passed\n" * 1024


def check_growth(cost: Callable[[int], list[float]]) -> None:
    """`cost` gives seconds and memory at a size divided by 10 or 1. The margin is for caches."""
    small, large = ([min(it) for it in zip(*map(cost, [by] * 3), strict=True)] for by in (10, 1))
    ratios = [round(more / less, 1) for less, more in zip(small, large, strict=True)]
    print(f"\nten times the size takes {ratios[0]} times the time, {ratios[1]} times the memory")
    assert ratios[0] < 30
    assert ratios[1] < 20


@pytest.mark.timed
@pytest.mark.parametrize("what", ["communicators", "requests"])
def test_costs_grow_in_proportion(what: str) -> None:
    def cost(divisor: int) -> list[float]:
        output = PREFIX.mpiexec("-n", 2, PREFIX.build(SIZES, MPICH), what, divisor).checked()
        return [float(word) for word in re.findall(r"took (.*)", output)[0].split()]

    check_growth(cost)


@pytest.mark.timed
def test_costs_grow_in_proportion_to_the_ranks() -> None:
    program = PREFIX.build(SIZES.with_name("footprint.c"), MPICH)

    def cost(divisor: int) -> list[float]:
        job = PREFIX.mpiexec("-n", 1000 // divisor, program)
        return [job.seconds, float(job.checked())]

    check_growth(cost)
