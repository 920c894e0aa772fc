"""Which transport carries a job's messages."""

from pathlib import Path

import pytest

from harness.prefix import PREFIX, Abi

SOCKETS = Path(__file__).parent / "programs/sockets.c"


@pytest.mark.parametrize("flags", [[], ["--transport", "shm"]])
def test_ranks_of_one_host_hold_no_network_socket(flags: list[str], abi: Abi) -> None:
    env = {"OXMPI_TRANSPORT": "tcp" if flags else ""}
    job = PREFIX.mpiexec(*flags, "-n", 3, PREFIX.build(SOCKETS, abi), env=env)
    assert job.checked() == "shm 0\n" * 3


def test_a_ring_over_tcp_opens_few_sockets(abi: Abi) -> None:
    ranks, rounds_of_a_barrier = 32, 5
    job = PREFIX.mpiexec("-n", ranks, PREFIX.build(SOCKETS, abi), env={"OXMPI_TRANSPORT": "tcp"})
    lines = [line.split() for line in job.checked().splitlines()]
    assert [transport for transport, _ in lines] == ["tcp"] * ranks
    # Peers may be in MPI_Finalize already, whose barrier can gather at one rank.
    assert sum(int(sockets) for _, sockets in lines) <= ranks * (4 + rounds_of_a_barrier)


def test_an_unknown_transport_is_refused() -> None:
    job = PREFIX.mpiexec("--transport", "pigeon", "true")
    assert job.status == 2
    assert '"pigeon", but must be shm, tcp, ofi or shm+ofi' in job.output
