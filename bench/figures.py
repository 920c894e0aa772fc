"""Times of several libraries side by side, and the speed-ups that follow from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import geometric_mean, median

from peers import OURS, Library

# A benchmark and its bytes.
Case = tuple[str, int]
Times = dict[Case, float]
# By library.
Runs = dict[str, list[Times]]
# Typical microseconds, by case and library.
Figures = dict[Case, dict[str, float]]

WEAK = 0.8


@dataclass(frozen=True)
class Sampling:
    rounds: int
    # A host that moves its cores about spoils some runs. The least time leaves those out.
    takes_least: bool
    # Or runs are compared only if the cores lay alike, where they are short enough for that.
    matches_placement: bool

    def typical(self, times: list[float]) -> float:
        return min(times) if self.takes_least else median(times)

    def condense(self, runs: Runs) -> Figures:
        figures: Figures = defaultdict(dict)
        for name, own in runs.items():
            for case in own[0]:
                figures[case][name] = self.typical([times[case] for times in own[: self.rounds]])
        return figures


def in_turn(libraries: list[Library]) -> Iterator[Library]:
    """Round after round, each with another library first."""
    for first in cycle(range(len(libraries))):
        yield from libraries[first:] + libraries[:first]


def take_turns(
    libraries: list[Library], sampling: Sampling, measure: Callable[[Library], Times]
) -> Figures:
    """Each round runs every library once, so that a drifting machine treats them alike."""
    runs: Runs = {library.name: [] for library in libraries}
    for library in islice(in_turn(libraries), sampling.rounds * len(libraries)):
        runs[library.name].append(measure(library))
    return sampling.condense(runs)


def speed_up(row: dict[str, float]) -> float:
    """Over the peer that is best in this row."""
    best = min(time for name, time in row.items() if name != OURS)
    # In binary, 0.04 / 0.05 is under 0.8.
    return round(best / row[OURS], 9)


def size_name(size: int) -> str:
    units = ((1 << 20, "MiB"), (1 << 10, "KiB"))
    return next((f"{size / unit:.0f} {name}" for unit, name in units if size >= unit), f"{size} B")


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _rounded(time: float) -> str:
    """To three digits, which is more than runs agree on."""
    return f"{float(f'{time:.3g}'):,.9g}"


def in_full(figures: Figures) -> str:
    names = list(next(iter(figures.values())))
    rows = (
        [name, size_name(size), *(_rounded(row[it]) for it in names), f"{speed_up(row):.2f}"]
        for (name, size), row in figures.items()
    )
    return _table(["Case", "Size", *(f"{name}, µs" for name in names), "Speed-up"], rows)


def in_short(figures: Figures) -> str:
    """A line for each benchmark, and one for all."""

    def line(title: str, cases: list[Case]) -> list[str]:
        ratios = [speed_up(figures[case]) for case in cases]
        least, (_, size) = min(zip(ratios, cases, strict=True))
        weak = f"{sum(ratio < WEAK for ratio in ratios)} of {len(ratios)}"
        return [title, f"{geometric_mean(ratios):.2f}", f"{least:.2f} at {size_name(size)}", weak]

    names = dict.fromkeys(name for name, _ in figures)
    lines = [line(name, [case for case in figures if case[0] == name]) for name in names]
    header = ["Benchmark", "Geometric mean", "Least", f"Sizes under {WEAK}"]
    return _table(header, [*lines, line("All", list(figures))])
