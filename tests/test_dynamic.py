"""Dynamic processes with no launcher, and between jobs that were started separately."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.jobs import Word, is_running, run, wait_for
from harness.prefix import C_TESTS, MPICH, PREFIX, STANDARD

MEET = Path(__file__).parent / "programs/meet.c"
OUTLIVE = MEET.with_name("outlive.c")


def await_end_of_children_and_launcher(folder: Path) -> None:
    pids = set((folder / "ids").read_text().split())
    assert len(pids) == 3
    wait_for("them to end", lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize(
    "name", ["spawn_and_merge", "spawn_errors", "nested_spawn", "parting", "spawn_cycles", "join"]
)
def test_with_no_launcher(name: str, tmp_path: Path) -> None:
    program = PREFIX.build(C_TESTS / f"dynamic/{name}.c", MPICH)
    assert run([program], cwd=tmp_path).checked() == "passed\n"


@pytest.mark.parametrize(
    ("ending", "status"), [("well", 0), ("parent-dies", -9), ("child-aborts", 9)]
)
def test_a_private_launcher_goes_with_its_parent(ending: str, status: int, tmp_path: Path) -> None:
    outcome = run([PREFIX.build(MEET, MPICH), "spawn", ending], cwd=tmp_path)
    assert outcome.status == status, outcome.output
    await_end_of_children_and_launcher(tmp_path)


def test_a_child_that_aborts_ends_its_parents(tmp_path: Path) -> None:
    outcome = PREFIX.mpiexec(
        "-n", 2, PREFIX.build(MEET, MPICH), "spawn", "child-aborts", cwd=tmp_path
    )
    assert outcome.status == 9
    assert "rank 1 of spawned job 1 aborted" in outcome.output
    await_end_of_children_and_launcher(tmp_path)


@pytest.mark.parametrize(("how", "status"), [("aborts", 9), ("dies", 137), ("exits", 9)])
def test_a_parent_outlives_children_that_fail_after_disconnecting(how: str, status: int) -> None:
    program = PREFIX.build(OUTLIVE, MPICH)
    launched, alone = PREFIX.mpiexec("-n", 1, program, how), run([program, how])
    assert (launched.status, alone.status) == (status, 0), launched.output + alone.output
    for outcome in launched, alone:
        assert "passed" in outcome.output
        assert "rank 1 of spawned job 1" in outcome.output


def test_a_second_communicator_keeps_a_parent_tied_to_its_children() -> None:
    outcome = PREFIX.mpiexec("-n", 1, PREFIX.build(OUTLIVE, MPICH), "tied")
    assert outcome.status == 9
    assert "passed" not in outcome.output


@pytest.mark.parametrize(("servers", "visitors"), [(3, 2), (None, 2), (2, None), (None, None)])
def test_separate_jobs_meet_by_name(servers: int | None, visitors: int | None) -> None:
    name = str(uuid.uuid4())

    def job(program: Path, role: str, ranks: int | None) -> None:
        launcher: list[Word] = [PREFIX.program("mpiexec"), "-n", ranks] if ranks else []
        assert run([*launcher, program, role, name]).checked() == "passed\n" * (ranks or 1)

    programs = [PREFIX.build(MEET, abi) for abi in (MPICH, STANDARD)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(job, programs, ["serve", "visit"], [servers, visitors]))
