"""Jobs with far more of one thing than is usual."""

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
