"""A seeded mix of everything, in which every byte is verified."""

from pathlib import Path

import pytest

from harness.prefix import MPICH, PREFIX
from harness.setups import SETUPS

STRESS = Path(__file__).parent / "programs/stress.c"
ALL_SETUPS = [pytest.param([], {}, id="shm"), *SETUPS]


def stress(flags: list[str], env: dict[str, str], ranks: int, seed: int, seconds: int) -> None:
    """An odd seed also delays the library at its protocols' decision points.

    The seed also says which ranks take their buffers from MPI_Alloc_mem: none, all or half.
    """
    program = PREFIX.build(STRESS, MPICH)
    env = env | ({"OXMPI_JITTER": str(seed)} if seed % 2 else {})
    env = env | ({"TEST_ALLOC_MEM_EVERY": str(seed % 3)} if seed % 3 else {})
    # The launcher's limit comes first, so that a hang says where each rank was.
    flags = [*flags, "--timeout", str(seconds + 110)]
    job = PREFIX.mpiexec(*flags, "-n", ranks, program, seed, seconds, env=env, limit=seconds + 120)
    assert job.checked() == "passed\n" * ranks


@pytest.mark.parametrize(("flags", "env"), ALL_SETUPS)
def test_briefly(flags: list[str], env: dict[str, str]) -> None:
    stress(flags, env, ranks=3, seed=1, seconds=1)


@pytest.mark.stress
@pytest.mark.parametrize(("ranks", "seed"), [(2, 1), (2, 2), (3, 3), (5, 5), (8, 8), (13, 13)])
@pytest.mark.parametrize(("flags", "env"), ALL_SETUPS)
def test_at_length(flags: list[str], env: dict[str, str], ranks: int, seed: int) -> None:
    stress(flags, env, ranks, seed, seconds=38)
