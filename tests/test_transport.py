"""Which transport carries a job's messages."""

from pathlib import Path

import pytest

from harness.c_tests import SOURCES
from harness.prefix import MPICH, PREFIX, Abi

SOCKETS = Path(__file__).parent / "programs/sockets.c"


@pytest.mark.parametrize("flags", [[], ["--transport", "shm"]])
def test_ranks_of_one_host_hold_no_network_socket(flags: list[str], abi: Abi) -> None:
    env = {"OXMPI_TRANSPORT": "tcp" if flags else ""}
    job = PREFIX.mpiexec(*flags, "-n", 3, PREFIX.build(SOCKETS, abi), env=env)
    assert job.checked() == "shm 0\n" * 3


def test_neighbours_keep_shared_memory_in_a_job_on_two_hosts() -> None:
    hosts = ("-launcher", "fork", "-hosts", "localhost:2,a:2")
    lines = sorted(
        PREFIX.mpiexec("-l", *hosts, PREFIX.build(SOCKETS, MPICH)).checked().splitlines()
    )
    assert [line.split()[1] for line in lines] == ["tcp", "shm", "tcp", "shm"]


def test_a_ring_over_tcp_opens_few_sockets() -> None:
    ranks, rounds_of_a_barrier = 256, 8
    job = PREFIX.mpiexec("--transport", "tcp", "-n", ranks, PREFIX.build(SOCKETS, MPICH))
    lines = [line.split() for line in job.checked().splitlines()]
    assert [transport for transport, _ in lines] == ["tcp"] * ranks
    # Each peer may have dialled just as this rank did.
    assert max(int(sockets) for _, sockets in lines) <= 2 * (2 + 2 * rounds_of_a_barrier)


def test_intercommunicators_churn_at_128_ranks_over_tcp() -> None:
    program = PREFIX.build(SOURCES["coll/intercomm_churn"], MPICH)
    assert PREFIX.mpiexec("--transport", "tcp", "-n", 128, program).checked() == "passed\n" * 128


def test_unmatched_sends_keep_their_credit_over_tcp() -> None:
    program = PREFIX.build(SOURCES["pt2pt/flood"], MPICH)
    assert PREFIX.mpiexec("--transport", "tcp", "-n", 2, program).checked() == "passed\n" * 2


def test_the_programs_signals_break_no_tcp_connection(tmp_path: Path) -> None:
    program = PREFIX.build(SOURCES["init/guest"], MPICH)
    job = PREFIX.mpiexec("--transport", "tcp", "-n", 2, program, cwd=tmp_path)
    assert job.checked() == "passed\n" * 2


def test_a_provider_that_does_not_exist_is_named() -> None:
    program = PREFIX.build(SOCKETS, MPICH)
    job = PREFIX.mpiexec("--transport", "ofi", "-n", 2, program, env={"FI_PROVIDER": "pigeon"})
    assert job.status not in (0, None)
    assert "cannot use the network: libfabric" in job.output


def test_an_unknown_transport_is_refused() -> None:
    job = PREFIX.mpiexec("--transport", "pigeon", "true")
    assert job.status == 2
    assert '"pigeon", but must be shm, tcp, ofi or shm+ofi' in job.output
