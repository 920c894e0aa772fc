"""A seeded mix of everything, in which every byte is verified."""

from pathlib import Path

import pytest

from harness.prefix import MPICH, PREFIX
from harness.setups import SETUPS

STRESS = Path(__file__).parent / "programs/stress.c"
ALL_SETUPS = [pytest.param([], {}, id="shm"), *SETUPS]


def stress(flags: list[str], env: dict[str, str], ranks: int, seed: int, seconds: int) -> None:
    program = PREFIX.build(STRESS, MPICH)
    job = PREFIX.mpiexec(*flags, "-n", ranks, program, seed, seconds, env=env, limit=seconds + 120)
    assert job.checked() == "passed\n" * ranks


@pytest.mark.parametrize(("flags", "env"), ALL_SETUPS)
def test_briefly(flags: list[str], env: dict[str, str]) -> None:
    stress(flags, env, ranks=3, seed=1, seconds=1)


@pytest.mark.stress
@pytest.mark.parametrize("ranks", [2, 3, 5, 8, 13])
@pytest.mark.parametrize(("flags", "env"), ALL_SETUPS)
def test_at_length(flags: list[str], env: dict[str, str], ranks: int) -> None:
    stress(flags, env, ranks, seed=ranks, seconds=45)
