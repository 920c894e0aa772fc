"""Builds the programs in tests/fortran, with our wrapper or against another vendor's modules."""

from collections.abc import Sequence
from pathlib import Path

from harness.cache import ROOT
from harness.jobs import Word, run

SOURCES = ROOT / "tests/fortran"
PROGRAMS = sorted(path.name for path in SOURCES.glob("*.[Ff]*"))
FLAGS = ("-O1", "-g", "-ffree-line-length-none")


def build(
    name: str,
    folder: Path,
    compiler: Sequence[Word],
    c_compiler: Sequence[Word],
    flags: Sequence[Word] = (),
) -> Path:
    """Builds a program in `folder`, with the C file of the same name if there is one."""
    source, program = SOURCES / name, folder / "program"
    inputs = [source]
    if source.with_suffix(".c").exists():
        inputs.append(folder / "half.o")
        strict = ("-Wall", "-Wextra", "-Werror")
        run([*c_compiler, *strict, "-c", source.with_suffix(".c"), "-o", inputs[-1]]).checked()
    run([*compiler, *FLAGS, *inputs, *flags, "-o", program], cwd=folder).checked()
    return program
