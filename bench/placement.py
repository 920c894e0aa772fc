"""Comparing only runs in which the host had the CPUs equally far apart.

A hypervisor moves two virtual CPUs between sharing a cache and not, which changes a message's time
more than the choice of library does. Runs are sorted by a probe that uses no MPI, never by their
own times.
"""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from figures import Figures, Runs, Sampling, Times, in_turn
from harness.jobs import CommandError, run
from peers import Library

# Within a Zen 3 or Zen 5 chiplet a line takes 35 to 95 ns, and between two 210 to 265.
LEAST_RATIO_BETWEEN_PLACEMENTS = 2
MOST_TRIES_PER_RUN = 20


def build_probe(folder: Path) -> Callable[[], float]:
    """It gives the nanoseconds that a cache line takes between two CPUs."""
    source, program = Path(__file__).with_suffix(".c"), folder / "placement"
    run(["cc", "-O2", "-pthread", "-Wall", "-Wextra", "-Werror", source, "-o", program]).checked()
    return lambda: float(run([program]).checked())


def _are_alike(one: float, other: float) -> bool:
    return max(one, other) < LEAST_RATIO_BETWEEN_PLACEMENTS * min(one, other)


def take_matched_turns(
    libraries: list[Library],
    sampling: Sampling,
    measure: Callable[[Library], Times],
    probe: Callable[[], float],
) -> tuple[float, Figures]:
    """Takes turns until all have run often enough in one placement, and gives that too."""
    placements: dict[float, Runs] = {}
    tries = MOST_TRIES_PER_RUN * sampling.rounds * len(libraries)
    for library in islice(in_turn(libraries), tries):
        before = probe()
        distance = next((known for known in placements if _are_alike(known, before)), before)
        runs = placements.setdefault(distance, {it.name: [] for it in libraries})
        if len(runs[library.name]) >= sampling.rounds:
            continue
        times = measure(library)
        if _are_alike(before, probe()):
            runs[library.name].append(times)
        if all(len(own) >= sampling.rounds for own in runs.values()):
            return distance, sampling.condense(runs)
    raise CommandError(f"the CPUs did not lie still in {tries} tries; try --any-placement")
