"""Builds every program in c/<area>/ for each ABI, and runs it at several sizes."""

from pathlib import Path

import pytest

from harness.c_tests import SAMPLE, SOURCES, sizes, usual_size, variables
from harness.prefix import MPICH, PREFIX, Abi
from harness.setups import SETUPS

CASES = [
    pytest.param(source, ranks, id=f"{name}-n{ranks}")
    for name, source in SOURCES.items()
    for ranks in sizes(source)
]


@pytest.mark.parametrize(("source", "ranks"), CASES)
def test_program(source: Path, ranks: int, abi: Abi, tmp_path: Path) -> None:
    job = PREFIX.mpiexec(
        "-n", ranks, PREFIX.build(source, abi), cwd=tmp_path, env=variables(source)
    )
    assert job.checked() == "passed\n" * ranks


@pytest.mark.parametrize(("flags", "env"), SETUPS)
@pytest.mark.parametrize("name", SAMPLE)
def test_sample(name: str, flags: list[str], env: dict[str, str], tmp_path: Path) -> None:
    source, ranks = SOURCES[name], usual_size(SOURCES[name])
    env = env | variables(source)
    job = PREFIX.mpiexec(*flags, "-n", ranks, PREFIX.build(source, MPICH), cwd=tmp_path, env=env)
    assert job.checked() == "passed\n" * ranks
