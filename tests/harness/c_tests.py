"""The programs in c/<area>/, and what their comments ask for."""

import re
from pathlib import Path

from harness.prefix import C_TESTS

SOURCES = {f"{path.parent.name}/{path.stem}": path for path in sorted(C_TESTS.glob("*/*.c"))}
DEFAULT_RANKS = "1 2 3 5"
# They cover the ways in which ranks depend on their transport and launcher.
SAMPLE = [
    "coll/overlap",
    "coll/six_floats",
    "comm/hosts",
    "dynamic/nested_spawn",
    "init/finalize_from_clone",
    "init/sessions",
    "pt2pt/crossfire",
    "pt2pt/flood",
    "pt2pt/long_messages",
    "pt2pt/receives",
    "pt2pt/progress",
    "rma/progress",
    "threads/wake",
]


def directive(source: Path, name: str, default: str = "") -> list[str]:
    """The words after `name:` on a comment line of their own."""
    found = re.search(rf"(?m)^(?:/\*| \*|//) {name}: (.*?)(?: \*/)?$", source.read_text())
    return (found[1] if found else default).split()


def sizes(source: Path) -> list[int]:
    return [int(word) for word in directive(source, "ranks", DEFAULT_RANKS)]


def usual_size(source: Path) -> int:
    """The size to run it at, where it runs at only one."""
    return max((size for size in sizes(source) if size <= 8), default=min(sizes(source)))


def variables(source: Path) -> dict[str, str]:
    return dict(word.split("=", 1) for word in directive(source, "env"))


def needs_one_host(source: Path) -> bool:
    return directive(source, "hosts")[:1] == ["one"]
