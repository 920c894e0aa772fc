"""Builds every program in c/<area>/ for each ABI, and runs it at several sizes."""

import re
from pathlib import Path

import pytest

from harness.prefix import C_TESTS, PREFIX, Abi

DEFAULT_RANKS = "1 2 3 5"
# A sample. `OXMPI_TRANSPORT=tcp pytest tests/test_c.py` runs them all so.
OVER_TCP = [
    "coll/overlap",
    "dynamic/spawn_and_merge",
    "init/finalize_from_clone",
    "init/sessions",
    "pt2pt/flood",
    "pt2pt/modes",
    "pt2pt/progress",
    "rma/progress",
    "threads/wake",
]


def directive(source: Path, name: str, default: str) -> list[str]:
    """The words after `name:` on a comment line of their own."""
    found = re.search(rf"(?m)^(?:/\*| \*|//) {name}: (.*?)(?: \*/)?$", source.read_text())
    return (found[1] if found else default).split()


CASES = [
    pytest.param(source, ranks, id=f"{source.parent.name}/{source.stem}-n{ranks}")
    for source in sorted(C_TESTS.glob("*/*.c"))
    for ranks in directive(source, "ranks", DEFAULT_RANKS)
]


@pytest.mark.parametrize(("source", "ranks"), CASES)
def test_program(source: Path, ranks: str, abi: Abi, tmp_path: Path) -> None:
    program = PREFIX.build(source, abi)
    env = dict(word.split("=", 1) for word in directive(source, "env", ""))
    output = PREFIX.mpiexec("-n", ranks, program, cwd=tmp_path, env=env).checked()
    assert output == "passed\n" * int(ranks)


@pytest.mark.parametrize("name", OVER_TCP)
def test_program_over_tcp(name: str, abi: Abi, tmp_path: Path) -> None:
    source = C_TESTS / f"{name}.c"
    ranks = directive(source, "ranks", "3")[-1]
    program = PREFIX.build(source, abi)
    job = PREFIX.mpiexec("--transport", "tcp", "-n", ranks, program, cwd=tmp_path)
    assert job.checked() == "passed\n" * int(ranks)
