"""Counts the primes in each tenth of a range, with workers that are spawned for the job.

The workers of a host share one sieve in a window, so it is stored once however many they are.
Each strikes out the multiples in its own part, and then counts in any part.
"""

import math
import sys

from mpi4py import MPI

LIMIT = 1_000_000
PRIMES_BELOW_LIMIT = 78_498
BINS = 10
WORKERS = 3


def manage() -> None:
    workers = MPI.COMM_SELF.Spawn(sys.executable, [__file__], WORKERS)
    shares = workers.gather(None, root=MPI.ROOT)
    workers.Disconnect()
    assert shares is not None
    counts = dict(sorted(pair for share in shares for pair in share))
    for start, count in counts.items():
        print(f"from {start:7}: {count:5} {'#' * (count // 200)}")
    total = sum(counts.values())
    print(f"{total} primes ({'correct' if total == PRIMES_BELOW_LIMIT else 'wrong'})")
    sys.exit(total != PRIMES_BELOW_LIMIT)


def fill(sieve: MPI.buffer, start: int, stop: int) -> None:
    """Leaves a 1 at each prime from `start` up to `stop`, and a 0 elsewhere."""
    part = bytearray(number > 1 for number in range(start, stop))
    for factor in range(2, math.isqrt(stop) + 1):
        first = max(factor, math.ceil(start / factor)) * factor
        part[first - start :: factor] = bytes(len(range(first, stop, factor)))
    sieve[start:stop] = part


def work(manager: MPI.Intercomm) -> None:
    world = MPI.COMM_WORLD
    host = world.Split_type(MPI.COMM_TYPE_SHARED)
    assert isinstance(host, MPI.Intracomm)
    window = MPI.Win.Allocate_shared(LIMIT if host.rank == 0 else 0, comm=host)
    sieve, _ = window.Shared_query(0)

    window.Fence()
    fill(sieve, LIMIT * host.rank // host.size, LIMIT * (host.rank + 1) // host.size)
    window.Fence()

    width = LIMIT // BINS
    starts = range(world.rank * width, LIMIT, world.size * width)
    manager.gather(
        [(start, sieve[start : start + width].tobytes().count(1)) for start in starts], root=0
    )
    window.Free()
    host.Free()
    manager.Disconnect()


if __name__ == "__main__":
    parent = MPI.Comm.Get_parent()
    if parent != MPI.COMM_NULL:
        work(parent)
    elif MPI.COMM_WORLD.rank == 0:
        manage()
