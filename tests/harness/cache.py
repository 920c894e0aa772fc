"""A store of downloads and build products that many checkouts may use at once."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("OXMPI_TEST_CACHE") or ROOT / ".cache").resolve()


def digest(*parts: object) -> str:
    """A short name for everything that a product depends on."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """Returns the file or folder `name`, first having `make` create it if it is missing.

    `make` writes to a draft in an empty folder of its own, which is moved into place only when
    it is whole. Whoever wants the same name meanwhile waits.
    """
    path = CACHE / name
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
                draft = Path(folder) / path.name
                make(draft)
                draft.rename(path)
    return path
