"""What `--check` says of faulty programs and of innocent ones, and how a death is reported."""

import re
import shutil
import socket
import sys
from pathlib import Path

import pytest

from harness.c_tests import directive
from harness.jobs import Outcome, run
from harness.marks import site
from harness.prefix import C_TESTS, MPICH, PREFIX, Abi
from harness.setups import needs_proc

C, FORTRAN, PYTHON = (
    Path(__file__).parent / f"programs/mistakes.{it}" for it in ("c", "f90", "py")
)
MISTAKEN, DEADLOCKED = 122, 123
ONE = "mpiexec: --check found 1 mistake\n"
WORLD = "on MPI_COMM_WORLD"
BUFFERED = "mpiexec: mistake: the program works only because sends are buffered. Without that:\n"


def checked(scene: str, abi: Abi = MPICH) -> Outcome:
    return PREFIX.mpiexec("--check", "-n", 2, PREFIX.build(C, abi), scene)


def assert_differ(job: Outcome, what: str, *sides: str) -> None:
    """Either rank may be the first to notice."""
    assert job.status == MISTAKEN, job.output
    found = re.fullmatch(
        r"mpiexec: mistake in [^\n]*?: collectives (.*?): (.*), but (.*)\n", job.output
    )
    assert found, job.output
    assert found[1].endswith(what)
    assert {
        re.sub(r"rank \d( of another job)? calls ", "", side) for side in found.groups()[1:]
    } == {*sides}


DISAGREEMENTS = {
    "kind": (f"{WORLD} differ in kind", "MPI_Bcast", "MPI_Barrier"),
    "form": ("kind", "MPI_Barrier", "MPI_Ibarrier"),
    "root": ("root", "MPI_Bcast with root 0", "MPI_Bcast with root 1"),
    "persistent_root": ("root", "MPI_Bcast_init with root 0", "MPI_Bcast_init with root 1"),
    "operation": ("operation", "MPI_Allreduce with MPI_SUM", "MPI_Allreduce with MPI_MAX"),
    "spawned_operation": ("operation", "MPI_Allreduce with MPI_SUM", "MPI_Allreduce with MPI_MIN"),
    "bcast_type": ("type signature", "MPI_Bcast with 2 x MPI_INT", "MPI_Bcast with 2 x MPI_FLOAT"),
    "gather_count": (
        "type signature",
        "MPI_Gather with 1 x MPI_INT",
        "MPI_Gather with 2 x MPI_INT",
    ),
    "alltoallv_count": (
        "type signature",
        "MPI_Alltoallv with 1 x MPI_INT",
        "MPI_Alltoallv with 3 x MPI_INT",
    ),
    "neighbour_type": (
        'on "line" differ in type signature',
        "MPI_Neighbor_allgather with 1 x MPI_FLOAT",
        "MPI_Neighbor_allgather with 1 x MPI_INT",
    ),
}


@pytest.mark.parametrize("scene", DISAGREEMENTS)
def test_collectives_that_disagree_end_the_job(scene: str) -> None:
    assert_differ(checked(scene), *DISAGREEMENTS[scene])


def test_a_message_of_another_type(abi: Abi) -> None:
    job = checked("message_type", abi)
    assert job.output == (
        f"mpiexec: mistake in rank 1, in MPI_Recv {site(C, 'message_type')}: "
        f"type signatures differ: MPI_Send in rank 0 sent 4 x MPI_INT with tag 7 {WORLD}, "
        f"but MPI_Recv takes 4 x MPI_FLOAT\n{ONE}"
    )
    assert job.status == MISTAKEN


def test_the_count_includes_a_mistake_that_ends_the_job() -> None:
    job = checked("type_then_root")
    assert job.output.count("mpiexec: mistake in") == 2, job.output
    assert "mpiexec: --check found 2 mistakes\n" in job.output


CHANGED = f"in rank 0, in MPI_Wait {site(C, 'wait')}: a send buffer changed in flight: that of"
MISTAKES = {
    "struct_type": "in rank 1: type signatures differ: MPI_Issend in rank 0 sent 1 x MPI_INT + "
    f"1 x MPI_DOUBLE with tag 7 {WORLD}, but MPI_Irecv takes 1 x MPI_INT + 1 x MPI_LONG",
    "probed_type": f"MPI_Bsend in rank 0 sent 1 x MPI_INT with tag 7 {WORLD}, "
    "but MPI_Mrecv takes 1 x MPI_UNSIGNED",
    "changed": f"{CHANGED} MPI_Isend to rank 1 with tag 7 {WORLD}",
    "changed_persistent": f"{CHANGED} MPI_Send_init to rank 1 with tag 7 {WORLD}",
    "overlap": f"in rank 1, in MPI_Irecv {site(C, 'overlap')}: receive buffers overlap: "
    "MPI_Irecv for tag 2 would write where a pending MPI_Irecv for tag 1 does",
    "unreceived": "in rank 1: never received: "
    f"MPI_Send in rank 0 sent 1 x MPI_INT with tag 7 {WORLD}",
    "head_to_head": f"{BUFFERED}  ranks 0-1: in MPI_Send {site(C, 'give')}\n"
    f"    send to rank 1, rank 0 respectively, tag 7, {WORLD}\n",
    "across_a_barrier": f"{BUFFERED}  rank 0: in MPI_Send {site(C, 'give')}\n"
    f"    send to rank 1, tag 7, {WORLD}\n  rank 1: in MPI_Barrier",
}


# These are found when the job stands still.
STALLING = ("unreceived", "head_to_head", "across_a_barrier")


@pytest.mark.parametrize(
    "scene", [pytest.param(it, marks=[needs_proc] * (it in STALLING)) for it in MISTAKES]
)
def test_a_mistake_fails_a_job_that_would_pass(scene: str) -> None:
    assert PREFIX.mpiexec("-n", 2, PREFIX.build(C, MPICH), scene).checked() == ""
    job = checked(scene)
    assert MISTAKES[scene] in job.output
    assert (job.status, job.output.count("mpiexec:")) == (MISTAKEN, 2), job.output
    assert job.output.endswith(ONE)


@needs_proc
def test_a_real_deadlock_is_not_blamed_on_buffering() -> None:
    job = checked("wrong_tag")
    assert job.status == DEADLOCKED
    assert "rank 1 waits for tag 7, but rank 0 sent tag 8" in job.output
    assert "buffered" not in job.output


@needs_proc
def test_a_slow_receiver_does_not_end_the_check_for_buffering() -> None:
    job = PREFIX.mpiexec(
        "--check", "--deadlock=off", "-n=2", PREFIX.build(C, MPICH), "after_a_slow_receiver"
    )
    assert (job.status, BUFFERED in job.output) == (MISTAKEN, True), job.output


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("early_root", "under --check, a collective waits"),
        ("split_or_barrier", "MPI_Comm_split in rank 0"),
    ],
)
@needs_proc
def test_a_collective_that_cannot_meet_is_a_deadlock(scene: str, words: str) -> None:
    job = checked(scene)
    assert (job.status, words in job.output) == (DEADLOCKED, True), job.output


def test_leaks_are_a_warning() -> None:
    leaks = "1 request, 1 communicator, 2 datatypes"
    expected = f"mpiexec: warning in ranks 0-1: not freed before MPI_Finalize: {leaks}\n"
    assert checked("leaks").checked() == expected


def test_a_held_send_cannot_hang_a_job_that_polls() -> None:
    assert (
        checked("polled")
        .checked()
        .startswith("mpiexec: warning in rank 0: a send to rank 1 with tag 1 ")
    )


def test_what_only_looks_wrong_is_left_alone() -> None:
    assert checked("innocent").checked() == ""


# The other two break the rules on purpose.
SOUND = [
    it for it in sorted(C_TESTS.glob("coll/*.c")) if it.stem not in ("disagreement", "overlap")
]


@pytest.mark.parametrize("source", SOUND, ids=lambda source: source.stem)
def test_collectives_still_work(source: Path, tmp_path: Path) -> None:
    ranks = directive(source, "ranks", "5")[-1]
    job = PREFIX.mpiexec("--check", "-n", ranks, PREFIX.build(source, MPICH), cwd=tmp_path)
    assert job.checked().count("passed\n") == int(ranks)


def test_a_death_is_one_line(abi: Abi) -> None:
    def last_words(scene: str) -> str:
        return PREFIX.mpiexec("-n", 2, PREFIX.build(C, abi), scene).output

    killed, host = "mpiexec: rank 1 was killed by signal", socket.gethostname()
    assert last_words("dies_inside") == f"{killed} 11 (SIGSEGV) on host {host}, in MPI_Send\n"
    assert last_words("dies_outside") == f"{killed} 9 (SIGKILL) on host {host}\n"


@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
@needs_proc
def test_fortran(tmp_path: Path) -> None:
    run([PREFIX.program("mpifort"), "-g", FORTRAN], cwd=tmp_path).checked()
    hung, typed, reduced = (
        PREFIX.mpiexec("--check", "-n", 2, tmp_path / "a.out", scene)
        for scene in ("deadlock", "message_type", "operation")
    )
    assert (hung.status, typed.status) == (DEADLOCKED, MISTAKEN)
    assert f"ranks 0-1: in MPI_Recv {site(FORTRAN, 'deadlock')}\n" in hung.output
    assert f"rank 1, in MPI_Recv {site(FORTRAN, 'message_type')}: " in typed.output
    assert f"4 x MPI_INTEGER with tag 7 {WORLD}, but MPI_Recv takes 4 x MPI_REAL\n" in typed.output
    assert_differ(reduced, "operation", "MPI_Allreduce with MPI_SUM", "MPI_Allreduce with MPI_PROD")


@needs_proc
def test_python() -> None:
    hung, typed, rooted, unsafe = (
        PREFIX.mpiexec("--check", "-n", 2, sys.executable, PYTHON, scene)
        for scene in ("deadlock", "message_type", "root", "head_to_head")
    )
    assert (hung.status, typed.status, unsafe.status) == (DEADLOCKED, MISTAKEN, MISTAKEN)
    assert f"probe for rank 1, rank 0 respectively, tag 7, {WORLD}\n" in hung.output
    assert f"2 x MPI_INT with tag 7 {WORLD}, but MPI_Recv takes 2 x MPI_FLOAT\n" in typed.output
    assert_differ(rooted, "root", "MPI_Bcast with root 0", "MPI_Bcast with root 1")
    assert f"{BUFFERED}  ranks 0-1: in MPI_Send" in unsafe.output
