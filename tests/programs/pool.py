"""Starts the ranks of a job with multiprocessing, and no launcher."""

import multiprocessing
import os
import sys


def work(rank: int, size: int) -> None:
    os.environ.update(OXMPI_RENDEZVOUS=sys.argv[1], OXMPI_RANK=str(rank), OXMPI_SIZE=str(size))
    from mpi4py import MPI

    assert MPI.COMM_WORLD.allgather(rank) == list(range(size))
    MPI.Finalize()


if __name__ == "__main__":
    for method in multiprocessing.get_all_start_methods():
        new = multiprocessing.get_context(method).Process  # type: ignore[attr-defined]
        ranks = [new(target=work, args=(rank, 4)) for rank in range(4)]
        for rank in ranks:
            rank.start()
        for rank in ranks:
            rank.join()
        print(method, *(rank.exitcode for rank in ranks))
