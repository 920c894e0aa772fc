"""SIGKILL of any process of a job ends all of it, and leaves nothing behind."""

import math
import os
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.jobs import Outcome, Word, is_running, run, wait_for
from harness.prefix import MPICH, PREFIX

VICTIM = Path(__file__).parent / "programs/victim.c"
MOMENTS = ("start-up", "collective", "spawn", "lock")
HOSTS = ("-launcher", "fork", "-hosts", "localhost,a:2")
# The seconds that the ending may take. A busy machine is held to none.
deadlines = pytest.mark.parametrize("within", [math.inf, pytest.param(2, marks=pytest.mark.timed)])


def processes(folder: Path) -> dict[int, int]:
    """Each rank's parent."""
    lines = (folder / "ids").read_text().splitlines()
    return {int(line.split()[0]): int(line.split()[1]) for line in lines}


def await_victim(folder: Path) -> int:
    wait_for("the moment", (folder / "ready").is_symlink)
    return int((folder / "ready").readlink().name)


def kill(pid: int) -> float:
    """Returns when that was. Shared memory that has no name cannot outlive its users."""
    mappings = Path(f"/proc/{pid}/maps").read_text().splitlines()
    assert all(line.endswith("(deleted)") for line in mappings if " rw-s " in line)
    os.kill(pid, signal.SIGKILL)
    return time.monotonic()


def check_nothing_is_left(folder: Path, killed_at: float, within: float) -> None:
    pids = {*processes(folder), *processes(folder).values()} - {os.getpid()}
    wait_for("all processes to end", lambda: not any(map(is_running, pids)))
    assert {path.name for path in folder.iterdir()} == {"ids", "ready"}
    assert time.monotonic() - killed_at < within


@deadlines
@pytest.mark.parametrize("flags", [(), HOSTS], ids=["one-host", "agents"])
@pytest.mark.parametrize("whom", ["rank", "its-parent"])
@pytest.mark.parametrize("moment", MOMENTS)
def test_under_mpiexec(
    moment: str, whom: str, flags: tuple[str, ...], within: float, tmp_path: Path
) -> None:
    arguments: list[Word] = [*flags, "-n", 3, PREFIX.build(VICTIM, MPICH), moment]
    with ThreadPoolExecutor() as pool:
        env = {"TMPDIR": str(tmp_path)}
        running = pool.submit(PREFIX.mpiexec, *arguments, cwd=tmp_path, env=env)
        rank = await_victim(tmp_path)
        killed_at = kill(rank if whom == "rank" else processes(tmp_path)[rank])
        job = running.result()
    if whom == "rank":
        assert (job.status, "was killed by signal 9" in job.output) == (137, True), job.output
    else:
        assert job.status == (1 if flags else -9), job.output
    check_nothing_is_left(tmp_path, killed_at, within)


@pytest.mark.parametrize("flags", [(), HOSTS], ids=["one-host", "agents"])
def test_amid_the_handshakes_of_start_up_and_spawn(flags: tuple[str, ...], tmp_path: Path) -> None:
    program = PREFIX.build(VICTIM, MPICH)
    for microseconds in (int(20 * 1.5**step) for step in range(20)):
        env = {"FUSE": str(microseconds)}
        job = PREFIX.mpiexec(*flags, "-n", 3, program, "spawn", cwd=tmp_path, env=env)
        assert job.status == 137, job.output
        (tmp_path / "ready").unlink(missing_ok=True)
    wait_for("all processes to end", lambda: not any(map(is_running, processes(tmp_path))))


@deadlines
@pytest.mark.parametrize("ranks", [2, None])
def test_of_a_connected_job(ranks: int | None, within: float) -> None:
    def job(*role: str) -> tuple[Outcome, float]:
        return run([*launcher, program, *role]), time.monotonic()

    launcher: list[Word] = [PREFIX.program("mpiexec"), "-n", ranks] if ranks else []
    program, name = PREFIX.build(VICTIM.with_name("meet.c"), MPICH), str(uuid.uuid4())
    with ThreadPoolExecutor() as pool:
        serving = pool.submit(job, "serve", name)
        visitor, killed_at = job("visit", name, "die")
        server, ended_at = serving.result()
    assert (server.status, visitor.status) == (1, 137 if ranks else -9)
    assert "a connected job on" in server.output
    assert ended_at - killed_at < within


@deadlines
@pytest.mark.parametrize("moment", MOMENTS[1:])
def test_by_rendezvous(moment: str, within: float, tmp_path: Path) -> None:
    def status(rank: int) -> int | None:
        env = {"OXMPI_RENDEZVOUS": ".", "OXMPI_SIZE": "3", "OXMPI_RANK": str(rank)}
        return run([program, moment], cwd=tmp_path, env=env | {"TMPDIR": str(tmp_path)}).status

    program = PREFIX.build(VICTIM, MPICH)
    with ThreadPoolExecutor() as pool:
        statuses = pool.map(status, range(3))
        killed_at = kill(await_victim(tmp_path))
        assert all(status not in (0, None) for status in statuses)
    check_nothing_is_left(tmp_path, killed_at, within)


@deadlines
@pytest.mark.parametrize("victim", [0, 2])
def test_while_a_rendezvous_waits_for_its_last_rank(
    victim: int, within: float, tmp_path: Path
) -> None:
    def start(rank: int) -> subprocess.Popen[bytes]:
        env = {"OXMPI_RENDEZVOUS": str(place), "OXMPI_SIZE": "4", "OXMPI_RANK": str(rank)}
        command: list[str | Path] = [program, "collective"]
        return subprocess.Popen(command, cwd=tmp_path, env=os.environ | env, stderr=subprocess.PIPE)

    program, place = PREFIX.build(VICTIM, MPICH), tmp_path / "place"
    ranks = [start(rank) for rank in range(3)]
    try:
        wait_for("the call and two answers", lambda: len(list(place.glob("oxmpi-*"))) == 3)
        killed_at = kill(ranks[victim].pid)
        said = [rank.communicate(timeout=60)[1].decode() for rank in ranks]
    finally:
        for rank in ranks:
            rank.kill()
    assert time.monotonic() - killed_at < within
    assert all(rank.returncode != 0 for rank in ranks)
    assert f"rank {victim} " in said[2 - victim], said
    assert list(place.iterdir()) == []
