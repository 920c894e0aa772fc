"""Which runs `make bench` compares, on a made-up host."""

from collections.abc import Iterator
from itertools import chain, count, cycle, repeat
from pathlib import Path

import pytest

from figures import Figures, Sampling, Times
from harness.jobs import CommandError
from peers import INTEL, OURS, Library
from placement import take_matched_turns

LIBRARIES = [Library(OURS, Path()), Library(INTEL, Path())]
THREE = Sampling(rounds=3, takes_least=False, matches_placement=True)
CASE = ("PingPong", 8)


def compare(distances: Iterator[float]) -> tuple[float, Figures]:
    """The host moves on with each run. Both libraries take as long as the CPUs are apart."""
    now = next(distances)

    def measure(_: Library) -> Times:
        nonlocal now
        before, now = now, next(distances)
        return {CASE: (before + now) / 2}

    return take_matched_turns(LIBRARIES, THREE, measure, lambda: now)


@pytest.mark.parametrize("near_runs", range(6))
def test_equal_libraries_come_out_equal_whenever_the_host_moves(near_runs: int) -> None:
    distance, figures = compare(chain(repeat(40, near_runs + 1), repeat(220)))
    assert (distance, figures) == (220, {CASE: {OURS: 220, INTEL: 220}})


def test_a_little_drift_is_no_move() -> None:
    assert compare(count(40)) == (40, {CASE: {OURS: 43.5, INTEL: 42.5}})


def test_a_host_that_never_lies_still_is_an_error() -> None:
    with pytest.raises(CommandError, match="--any-placement"):
        compare(cycle([40, 220]))
