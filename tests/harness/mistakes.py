"""Compares what `mpiexec --check` finds in an outside suite with its known mistakes."""

import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness.jobs import Outcome

FINDING = re.compile(r"(?m)^mpiexec: mistake.*\n(?:  .*\n)*")


@dataclass(frozen=True)
class Mistakes:
    """The entries of a file. Each has `tests`, which are shell patterns, and a `finding`."""

    entries: list[tuple[list[str], str]]

    @classmethod
    def read(cls, path: Path) -> "Mistakes":
        return cls(
            [(it["tests"], it["finding"]) for it in tomllib.loads(path.read_text())["mistake"]]
        )

    def of(self, test: str) -> list[str]:
        """Regular expressions for what is rightly found in a test."""
        return [words for tests, words in self.entries if any(fnmatch(test, it) for it in tests)]

    def fault(self, test: str, outcome: Outcome) -> str | None:
        """Says how the findings differ from the known mistakes, if they do."""
        known, found = self.of(test), FINDING.findall(outcome.output)
        if not all(any(re.search(words, finding) for words in known) for finding in found):
            return "has a finding that is not a known mistake"
        if known and not (found and outcome.status):
            return f"{outcome.ending}, and its known mistake was not found"
        return None
