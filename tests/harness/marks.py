"""Lines of test programs that a report is to name."""

import re
from pathlib import Path


def site(source: Path, mark: str) -> str:
    """As in `at ring.c:12`, for the line whose comment says `@mark`."""
    lines = enumerate(source.read_text().splitlines(), 1)
    marked = (number for number, line in lines if re.search(rf"@{mark}\b", line))
    return f"at {source.name}:{next(marked)}"
