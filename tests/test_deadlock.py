"""Deadlock reports, jobs that only look stuck, `oxmpi status` and the picture of a timeout."""

import contextlib
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.jobs import Word, run
from harness.marks import site
from harness.prefix import MPICH, PREFIX, Abi
from harness.setups import needs_proc

HANGS = Path(__file__).parent / "programs/hangs.c"
DEADLOCKED = 123
PROVED = "mpiexec: deadlock: every rank is blocked, and no message is on its way\n"
SUSPECTED = "mpiexec: suspected deadlock"
LEFT = "the job is left running\n"
RECV = f"in MPI_Recv {site(HANGS, 'take')}"
WAITER = f"  rank 0: running\n  rank 1: {RECV}\n    receive from rank 0, tag 7, on MPI_COMM_WORLD\n"


def until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextlib.contextmanager
def launched(log: Path, scene: str, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    program = PREFIX.build(HANGS, MPICH)
    command: list[str | Path] = [PREFIX.program("mpiexec"), "--timeout=120", *flags, program, scene]
    with log.open("w") as out:
        job = subprocess.Popen(
            command, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
    try:
        yield job
    finally:
        job.kill()
        job.wait()


@needs_proc
def test_the_whole_report(abi: Abi) -> None:
    outcome = PREFIX.mpiexec("-n", 8, PREFIX.build(HANGS, abi), "ring")
    detail = "receive from its own rank + 1 (mod 8), tag 7, on MPI_COMM_WORLD"
    assert outcome.output == f"{PROVED}  ranks 0-7: {RECV}\n    {detail}\n"
    assert outcome.status == DEADLOCKED


DEADLOCKS = {
    "sends": [
        f"ranks 0-1: in MPI_Send {site(HANGS, 'sends')}",
        "send to rank 1, rank 0 respectively, tag 3, on MPI_COMM_WORLD",
        "no receive is posted in ranks 0-1",
    ],
    "wrong_tag": [
        "rank 1 waits for tag 7, but rank 0 sent tag 8",
        "rank 1 waits for rank 0, which is already in MPI_Finalize",
    ],
    "wrong_comm": [r'rank 1 waits on "halo\n", but rank 0 sent on MPI_COMM_WORLD'],
    "probe": ["rank 0: in MPI_Probe", "probe for any rank, any tag, on MPI_COMM_WORLD"],
    "collectives": ["on MPI_COMM_WORLD differ: MPI_Reduce in rank 0; MPI_Bcast in rank 1"],
    "absentee": [f"in MPI_Barrier {site(HANGS, 'absentee')}\n    collective on MPI_COMM_WORLD"],
    "absent_root": [f"in MPI_Bcast {site(HANGS, 'absent_root')}\n    collective on MPI_COMM_WORLD"],
    "requests": ["ranks 0-1: in MPI_Wait at", "receive from rank 1, rank 0 respectively, tag 5"],
    "locks": ["ranks 0-1: in MPI_Win_lock at"],
    "threads": [f"{RECV}, and a thread {RECV}"],
    "spawned": [
        f"ranks 0-1: {RECV}\n    receive from rank 0 of spawned job 1, tag 7",
        f"rank 0 of spawned job 1: {RECV}\n    receive from rank 0, tag 7, on MPI_COMM_PARENT",
    ],
}


@pytest.mark.parametrize("scene", DEADLOCKS)
@needs_proc
def test_a_deadlock_is_ended_and_explained(scene: str) -> None:
    outcome = PREFIX.mpiexec("-n", 2, PREFIX.build(HANGS, MPICH), scene)
    assert outcome.status == DEADLOCKED, outcome.output
    assert outcome.output.startswith(PROVED)
    for text in DEADLOCKS[scene]:
        assert text in outcome.output


@needs_proc
def test_without_debug_information_the_function_is_named() -> None:
    outcome = PREFIX.mpiexec(PREFIX.build(HANGS, MPICH, "-g0", "-O0"), "ring")
    assert "rank 0: in MPI_Recv from take in hangs" in outcome.output


def test_slow_jobs_are_left_alone() -> None:
    program, scenes = PREFIX.build(HANGS, MPICH), ["sleeper", "poller", "relay", "stopped"]
    with ThreadPoolExecutor(len(scenes)) as pool:
        for outcome in pool.map(lambda scene: PREFIX.mpiexec("-n", 2, program, scene), scenes):
            assert outcome.checked() == ""


@needs_proc
def test_a_suspect_goes_on_unless_the_policy_is_abort(tmp_path: Path) -> None:
    """One test, so that the jobs share the wait for a suspicion."""
    thread, client, server, doubts, off = (tmp_path / name for name in "abcde")
    with (
        launched(off, "ring", "--deadlock=off") as silent,
        launched(thread, "late_thread", "-n=2") as threaded,
        launched(client, "client") as connected,
        launched(server, "server", "--deadlock=off") as serving,
        launched(doubts, "doubts", "-n=3", "--deadlock=abort") as aborted,
    ):
        assert aborted.wait() == DEADLOCKED
        until(lambda: all(log.read_text().endswith(LEFT) for log in (thread, client)))
        (tmp_path / "go").touch()
        assert [job.wait() for job in (threaded, connected, serving)] == [0, 0, 0]
        assert (silent.poll(), off.read_text()) == (None, "")
    for log, reason in [
        (thread, "another thread is alive in rank 0\n"),
        (client, "a job of another launcher has been connected in rank 0\n"),
        (doubts, "a port is open in rank 0\n"),
        (doubts, "a timer is set in rank 1\n"),
        (doubts, "a generalised request is pending in rank 2\n"),
    ]:
        assert log.read_text().count(SUSPECTED) == 1
        assert f"not certain: {reason}" in log.read_text()


@needs_proc
def test_report_ends_no_job(tmp_path: Path) -> None:
    log = tmp_path / "log"
    with launched(log, "ring", "--deadlock=report") as job:
        until(lambda: log.read_text().endswith(LEFT))
        job.terminate()
        assert job.wait() == 128 + 15
    assert log.read_text().count(PROVED) == 1


def test_a_bad_policy_is_refused() -> None:
    outcome = PREFIX.mpiexec("--deadlock", "never", "true")
    assert outcome.status == 2
    assert '"never" is not abort, report or off' in outcome.output


def test_a_timeout_prints_the_picture(tmp_path: Path) -> None:
    program = PREFIX.build(HANGS, MPICH)
    # A busy machine may need longer to get the ranks as far as their wait.
    for seconds in (2, 8, 32):
        outcome = PREFIX.mpiexec("--timeout", seconds, "-n", 2, program, "waiter", cwd=tmp_path)
        assert outcome.status == 124
        if outcome.output.startswith(f"mpiexec: the job timed out after {seconds} s\n{WAITER}"):
            return
    pytest.fail(outcome.output)


def test_status_shows_a_running_job(tmp_path: Path) -> None:
    with launched(tmp_path / "log", "waiter", "-n=2") as job:
        status: list[Word] = [PREFIX.program("oxmpi"), "status", job.pid]
        until(lambda: WAITER in run(status).output and "tag 8" in run(status).output)
        lines = run(status).checked().splitlines()
        assert lines[0].startswith(f"mpiexec {job.pid}: 2 x ")
        assert lines[-1].split() == ["1", "1", "0", "0", "1", "rank", "1"]
        (tmp_path / "go").touch()
        assert job.wait() == 0
    outcome = run(status)
    assert outcome.status == 1
    assert outcome.output == f"oxmpi: process {job.pid} is not an mpiexec of yours\n"


def test_status_finds_all_jobs() -> None:
    # A network namespace hides the user's other jobs.
    apart = ["unshare", "--map-root-user", "--net"]
    if run([*apart, "true"]).status != 0:
        pytest.skip("cannot make a network namespace")
    script = '"$0" status; "$1" --timeout 100 "$1" --timeout 100 "$0" status'
    tools = [PREFIX.program("oxmpi"), PREFIX.program("mpiexec")]
    output = run([*apart, "sh", "-c", script, *tools]).checked()
    assert output.startswith("no jobs are running\nmpiexec ")
    assert output.count("  rank 0: running outside MPI\n") == 2
