"""What every kind of package holds and says about itself."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STAGED = ROOT / "target/prefix"
LICENCES = sorted(ROOT.glob("LICENSE-*"))
SUMMARY = "An MPI 5.0 library and launcher, binary-compatible with MPICH and Open MPI"
AUTHOR = "The oxmpi project"


@dataclass(frozen=True)
class Release:
    """The facts that Cargo.toml holds."""

    version: str
    licence: str


def cargo(*arguments: str) -> bytes:
    command = [os.environ.get("CARGO", "cargo"), *arguments]
    try:
        return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    except FileNotFoundError:
        raise SystemExit("oxmpi: building it needs Rust's cargo, which is not on PATH") from None


def release() -> Release:
    crate = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))["packages"][0]
    return Release(crate["version"], crate["license"])


def files(prefix: Path) -> list[Path]:
    """The files and links of a prefix, but for drafts and locks."""
    visible = sorted(prefix.glob("[!.]*"))
    return [file for path in visible for file in (files(path) if path.is_dir() else [path])]


def oldest_glibc(prefix: Path) -> int:
    """N, for the first glibc 2.N that has every symbol version that a prefix names."""
    wanted = (re.findall(rb"\0GLIBC_2\.(\d+)", path.read_bytes()) for path in files(prefix))
    return max(int(minor) for minors in wanted for minor in minors)
