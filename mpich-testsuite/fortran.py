"""Compiles the programs of the suite's Fortran folders with our wrapper."""

import re
import shutil
from functools import cached_property
from pathlib import Path

from builder import CONFIG, Builder, text_of
from harness.cache import cached, digest
from harness.jobs import run
from harness.prefix import Abi, Prefix

SUFFIXES = {"f77": ".f", "f90": ".f90", "f08": ".f90"}
COMPILE = ("-O0", "-w", "-fcray-pointer")
LINK = ("-pthread", "-Wl,--gc-sections,-z,now")
# How the C halves of the tests spell a Fortran procedure's name.
MANGLING = "-DF77_NAME_LOWER_USCORE"
# The suite predates MPI 5, and its `baseenv` programs take that version for an invalid one.
NEWEST_VERSION = ("iv .gt. 4", "iv .gt. 5")


def language(name: str) -> str | None:
    """The Fortran folder that a test is in, if any."""
    return next((part for part in Path(name).parts if part in SUFFIXES), None)


def _for_mpi_5(source: Path) -> Path:
    if not source.name.startswith("baseenv"):
        return source
    text = text_of(source).replace(*NEWEST_VERSION)
    name = f"mpich/corrected/{digest(text)}{source.suffix}"
    return cached(name, lambda draft: draft.write_text(text))


class FortranBuilder(Builder):
    """Builds a test from its Fortran and C sources."""

    def __init__(self, top: Path, prefix: Prefix, abi: Abi) -> None:
        super().__init__(top, prefix, abi)
        self.wrapper = prefix.program("mpifort")

    def _sources(self, program: Path) -> list[Path]:
        folder = program.parent.relative_to(self.top)
        suffix = SUFFIXES[language(str(folder)) or ""]
        names = self._variable(program, "SOURCES").split() or [program.name + suffix]
        # The suite's makefiles copy two C files from f90/ext.
        places = (program.parent, self._generated / folder, self.top / "f90/ext")
        found = ([place / name for place in places if (place / name).exists()] for name in names)
        return [
            (*paths, program.parent / name)[0] for paths, name in zip(found, names, strict=True)
        ]

    def _program(self, path: Path) -> Path:
        sources = self._sources(path)
        beside = self._generated / path.parent.relative_to(self.top)
        in_fortran = [_for_mpi_5(source) for source in sources if source.suffix != ".c"]
        in_c = [source for source in sources if source.suffix == ".c"]
        objects = [self._object(c, MANGLING, f"-I{self._generated}/f77/ext") for c in in_c]
        helpers = self._fortran_helpers(path) if in_fortran else self._helpers(threaded=False)
        flags = (*COMPILE, f"-I{beside}", f"-I{beside}/../attr")
        return self._compile(path.name, [*flags, *in_fortran, *objects, helpers, *LINK])

    def _fortran_helpers(self, program: Path) -> Path:
        name = language(str(program.relative_to(self.top))) or ""
        source = self.top / f"util/mtest_{name}{SUFFIXES[name]}"
        return self._compile(f"{source.stem}.o", [*COMPILE, "-c", source])

    def _compile(self, name: str, arguments: list[str | Path]) -> Path:
        # A test's own modules are written where it is compiled.
        return cached(
            f"mpich/fortran/{digest(self._wrapper_command, arguments)}-{name}",
            lambda draft: run([self.wrapper, *arguments, "-o", draft], cwd=draft.parent).checked(),
        )

    @cached_property
    def _wrapper_command(self) -> str:
        """It names the compiler, and a folder that changes with the modules."""
        return run([self.wrapper, "-show"]).checked()

    @cached_property
    def _generated(self) -> Path:
        """What the suite's configure and makefiles would generate, in folders like its own."""
        return cached("mpich/suite-4.0.2-fortran", self._generate)

    def _generate(self, draft: Path) -> None:
        for template in (*self.top.glob("f77/*/*.h.in"), *self.top.glob("errors/f77/*/*.h.in")):
            header = draft / template.relative_to(self.top).with_suffix("")
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text(re.sub(r"@\w+@", "integer*8", text_of(template)))
        (draft / "include").mkdir()
        (draft / "include" / CONFIG.name).write_text(f"#include <{CONFIG.name}>\n")
        script = text_of(self.top / "maint/testmerge.in").partition("\n")[2]
        for name in SUFFIXES:
            folder = draft / name / "io"
            folder.mkdir(parents=True, exist_ok=True)
            harness = ["ioharness.defn", "ioharness.tlt"]
            if name == "f90":
                # Its makefile derives them from those of f77.
                shutil.copytree(self.top / "f77/io", draft / "f77/io", dirs_exist_ok=True)
                makefile = text_of(self.top / "f90/io/Makefile.am")
                rules = re.findall(r"(?m)^\$\(srcdir\)/ioharness.*\n(?:\t.*\n)+", makefile)
                (folder / "Makefile").write_text("".join(rules))
                run(["make", "srcdir=.", *harness], cwd=folder).checked()
            else:
                for each in harness:
                    shutil.copy(self.top / name / "io" / each, folder)
            merge = ["perl", "-e", script, "--", f"-defn={self.top}/maint/common.defn"]
            run([*merge, *harness], cwd=folder).checked()
