"""Builds every program in c/<area>/ for each ABI, and runs it at several sizes."""

import re
from pathlib import Path

import pytest

from harness.prefix import C_TESTS, PREFIX, Abi

DEFAULT_RANKS = "1 2 3 5"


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
