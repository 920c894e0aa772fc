"""Compares oxmpi with MPICH, Open MPI and Intel MPI on this host. Run nothing else meanwhile."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from figures import Figures, Sampling, Times, in_full, in_short, take_turns
from harness.cache import ROOT
from harness.jobs import CommandError, Word, run
from outside.imb import programs
from peers import INTEL, MPICH, OPEN_MPI, Library, libraries
from placement import build_probe, take_matched_turns
from plots import draw
from programs import hpcc, mpi4py

HERE = Path(__file__).parent
RESULTS = ROOT / "target/bench"
# The most repetitions of a size, and the most megabytes in them.
IMB_LIMITS = ("-iter", "500,16")


def own(source: str, sampling: Sampling, threads: int = 1) -> Figures:
    """A program of ours, which prints a name, bytes and microseconds on each line."""
    everyone = libraries(MPICH, OPEN_MPI, INTEL)
    built = {library: library.build(HERE / source, RESULTS) for library in everyone}

    def measure(library: Library) -> Times:
        lines = map(str.split, library.run(2, built[library], threads=threads).splitlines())
        return {(line[1], int(line[2])): float(line[3]) for line in lines if line[:1] == ["time"]}

    return take_turns(everyone, sampling, measure)


def read_imb(output: str) -> Times:
    """The slowest rank's time in each row."""
    times, name, columns = {}, "", []
    for words in map(str.split, output.splitlines()):
        if words[:2] == ["#", "Benchmarking"]:
            name = words[2]
        elif "#repetitions" in words:
            columns = words
        elif words and words[0].isdigit() and len(words) == len(columns):
            row = dict(zip(columns, words, strict=True))
            time = row.get("t_max[usec]") or row["t[usec]"]
            times[name, int(row.get("#bytes", 0))] = float(time)
    return times


def unrounded_imb() -> tuple[Word, ...]:
    shim = RESULTS / "digits.so"
    flags = ("-O2", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wall", "-Wextra", "-Werror")
    run(["cc", *flags, HERE / "digits.c", "-o", shim]).checked()
    return "env", f"LD_PRELOAD={shim}", programs() / "IMB-MPI1"


def imb(ranks: int, sampling: Sampling) -> Figures:
    """Intel's binary does not run on Open MPI. MPICH takes hours with more ranks than CPUs."""
    command = (*unrounded_imb(), "-npmin", str(ranks), *IMB_LIMITS)
    peers = libraries(INTEL, MPICH) if ranks == 2 else libraries(INTEL)

    def measure(library: Library, only: str = "") -> Times:
        return read_imb(library.run(ranks, *command, *only.split()))

    # With more CPUs, the ranks need not run on the two that the probe times.
    if not sampling.matches_placement or len(os.sched_getaffinity(0)) != 2:
        return take_turns(peers, sampling, measure)
    figures: Figures = {}
    probe, placements = build_probe(RESULTS), []
    # A job for each benchmark, since a placement seldom lasts through all of them.
    for name in dict.fromkeys(name for name, _ in measure(peers[0], "-msglog 2:2")):
        distance, rows = take_matched_turns(peers, sampling, partial(measure, only=name), probe)
        placements.append(f"{name} ran with the CPUs {distance:.0f} ns apart")
        print(placements[-1], flush=True)
        figures |= rows
    (RESULTS / f"imb{ranks}-placements.txt").write_text("\n".join(placements) + "\n")
    return figures


# How each is measured, and how it is summed up.
PARTS: dict[str, tuple[Callable[[Sampling], Figures], Callable[[Figures], str]]] = {
    "curves": (partial(own, "curves.c"), in_short),
    "threads": (partial(own, "threads.c", threads=2), in_full),
    "overlap": (partial(own, "overlap.c"), in_full),
    "imb2": (partial(imb, 2), in_short),
    "imb8": (partial(imb, 8), in_short),
    "hpcc": (hpcc, in_full),
    "mpi4py": (mpi4py, in_full),
}
ONLY_IF_NAMED = {"mpi4py"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=5, help="runs to take the median of")
    parser.add_argument("--least", action="store_true", help="take the least time instead")
    parser.add_argument(
        "--any-placement", action="store_true", help="run IMB whole, wherever the host has the CPUs"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; the parts are {', '.join(PARTS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    RESULTS.mkdir(parents=True, exist_ok=True)
    for part in options.parts or [part for part in PARTS if part not in ONLY_IF_NAMED]:
        measure, summarise = PARTS[part]
        figures = measure(Sampling(options.rounds, options.least, not options.any_placement))
        print(f"\n{part}: speed-up over the best peer\n\n{summarise(figures)}", flush=True)
        (RESULTS / f"{part}.md").write_text(in_full(figures) + "\n")
        if part == "curves":
            draw(figures, "ping-pong", RESULTS / "ping-pong.svg")
    print(f"\nEvery figure is in {RESULTS}")


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
