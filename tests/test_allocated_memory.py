"""Memory from MPI_Alloc_mem, which a job's ranks copy straight from and to."""

from pathlib import Path

import pytest

from harness.c_tests import SOURCES
from harness.jobs import Word
from harness.prefix import MPICH, PREFIX
from harness.setups import needs_proc

PROGRAM = Path(__file__).parent / "programs/allocated.c"
JOBS = [
    ("pt2pt/long_messages", 2),
    ("coll/movement", 2),
    ("coll/movement", 3),
    ("coll/reductions", 3),
]


def passes(name: str, ranks: int, every: int, *flags: Word, **env: str) -> None:
    env["TEST_ALLOC_MEM_EVERY"] = str(every)
    job = PREFIX.mpiexec("-n", ranks, *flags, PREFIX.build(SOURCES[name], MPICH), env=env)
    assert job.checked() == "passed\n" * ranks


@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(("name", "ranks"), JOBS)
def test_on_all_ranks_or_some(name: str, ranks: int, every: int) -> None:
    passes(name, ranks, every, OXMPI_JITTER=str(every))


def test_over_tcp() -> None:
    passes("pt2pt/long_messages", 2, 1, "--transport", "tcp")


@pytest.mark.parametrize(("name", "ranks"), JOBS[:2])
def test_a_rank_that_may_not_map_its_peers_heap(name: str, ranks: int) -> None:
    limit = '[ $OXMPI_RANK = 0 ] || ulimit -v 8000000; exec "$0"'
    passes(name, ranks, 1, "sh", "-c", limit)


@needs_proc
@pytest.mark.parametrize(
    ("ranks", "before", "kind"),
    [
        (2, ":", "shared"),
        (1, ":", "private"),
        (2, "export OXMPI_ALLOC_MEM=private", "private"),
        (2, "ulimit -v 8000000", "private"),
        (2, "ulimit -f 8000000", "private"),
    ],
)
def test_what_kind_it_is(ranks: int, before: str, kind: str) -> None:
    job = PREFIX.mpiexec(
        "-n", ranks, "sh", "-c", f'{before}; exec "$0"', PREFIX.build(PROGRAM, MPICH)
    )
    assert job.checked() == f"{kind}\n" * ranks
