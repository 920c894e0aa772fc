"""Compiles the suite's programs on demand, each source once."""

import re
from functools import cache
from pathlib import Path

from harness.cache import cached, digest
from harness.header import MPI_NAME, Header
from harness.jobs import run
from harness.prefix import STANDARD, Abi, Prefix

CONFIG = Path(__file__).with_name("mpitestconf.h")

# With a section for each function, the linker drops the helpers that a test does not call.
COMPILE = ("cc", "-c", "-O0", "-w", "-pthread", "-ffunction-sections", "-fdata-sections")
# With no run path, a program runs on the library of whichever mpiexec starts it.
LINK = ("cc", "-pthread", "-Wl,--gc-sections", "-Wl,-z,now")
# What ROMIO's own header gives its programs, and the standard ABI's lacks.
ROMIO_NAMES = ("-DMPIO_USES_MPI_REQUEST", "-DMPIO_Request=MPI_Request")
# Slips that pass unnoticed where all handles are integers. For the standard ABI they are corrected.
TYPES_AS_INTEGERS = (r"\bint (\*(?:send|recv)types\b)", r"MPI_Datatype \1")
# The standard ABI lacks the two markers, and this is how MPI-2 spells the same type.
MARKED_BOUNDS = (
    r"(?s)t\[0\] = MPI_LB;(.*?)t\[2\] = MPI_UB;.*?MPI_Type_create_struct\(3, b, d, t, &newtype\);",
    r"\1 MPI_Type_create_struct(1, b + 1, d + 1, t + 1, t);"
    r" MPI_Type_create_resized(t[0], d[0], d[2] - d[0], &newtype); MPI_Type_free(t);",
)
SLIPS = {
    "romio/i_noncontig.c": MARKED_BOUNDS,
    "romio/noncontig.c": MARKED_BOUNDS,
    "romio/noncontig_coll.c": MARKED_BOUNDS,
    "romio/noncontig_coll2.c": MARKED_BOUNDS,
    "coll/nonblocking2.c": TYPES_AS_INTEGERS,
    "coll/nonblocking3.c": TYPES_AS_INTEGERS,
    "threads/pt2pt/mt_probe_impl.c": (r"(\*message != MPI)_REQUEST_NULL", r"\1_MESSAGE_NULL"),
}


@cache
def text_of(path: Path) -> str:
    return path.read_text(errors="replace")


@cache
def _automake_variables(folder: Path) -> dict[str, str]:
    makefile = text_of(folder / "Makefile.am").replace("\\\n", " ")
    return dict(re.findall(r"(?m)^(\w+)[ \t]*=(.*)", makefile))


class Builder:
    """Builds the programs of the suite in `top` for one ABI."""

    def __init__(self, top: Path, prefix: Prefix, abi: Abi) -> None:
        self.top = top
        self.abi = abi
        self.libraries = prefix.path / "lib"
        self.header = Header.read(prefix.path / abi.headers / "mpi.h")
        self.suite_includes = (CONFIG.parent, top / "include", top / "dtpools/include")
        self.includes = (prefix.path / abi.headers, *self.suite_includes)

    def programs(self, name: str) -> dict[str, Path]:
        """Builds a test and those that it spawns. Returns them by the names they go by."""
        path = self.top / name
        text = "".join(map(text_of, self._sources(path)))
        named = (path.with_name(word) for word in re.findall(r'"\./(\w+)"', text))
        spawned = [other for other in named if self._sources(other)[0].exists()]
        return {each.name: self._program(each) for each in (path, *spawned)}

    def _variable(self, program: Path, kind: str) -> str:
        variable = re.sub(r"\W", "_", f"{program.name}_{kind}")
        return _automake_variables(program.parent).get(variable, "")

    def _sources(self, program: Path) -> list[Path]:
        names = self._variable(program, "SOURCES").split() or [f"{program.name}.c"]
        return [program.parent / name for name in names if name.endswith(".c")]

    def _program(self, path: Path) -> Path:
        flags = re.findall(r"-D\S+", self._variable(path, "CPPFLAGS"))
        threaded = "Makefile_threads" in text_of(path.with_name("Makefile.am"))
        if threaded:
            flags.append("-DMTEST_USE_THREAD")
        if path.parent.name == "romio":
            flags += ROMIO_NAMES
        objects = [self._object(source, *flags) for source in self._sources(path)]
        inputs = [*objects, self._helpers(threaded)]
        libraries = (f"-L{self.libraries}", f"-l{self.abi.library}", "-lm")
        return cached(
            f"mpich/{self.abi.name}/{path.name}-{digest(LINK, inputs)}",
            lambda draft: run([*LINK, *inputs, *libraries, "-o", draft]).checked(),
        )

    def _helpers(self, threaded: bool) -> Path:
        names = ("mtest", "mtest_common", "dtypes", "mtest_thread" if threaded else "mtest_single")
        sources = [self.top / f"util/{name}.c" for name in names]
        sources += sorted(self.top.glob("dtpools/src/*.c"))
        # Filling and checking buffers is most of the time that the random datatypes take.
        objects = [self._object(source, "-O2") for source in sources]

        def archive(draft: Path) -> None:
            run(["ar", "rcs", draft, *objects]).checked()
            # Every test links helpers that mention functions which it never reaches. Those that
            # the library lacks become weak, so that only a test which does reach one fails.
            needed = set(MPI_NAME.findall(run(["nm", "--undefined-only", draft]).checked()))
            missing = needed - self.header.prototypes.keys()
            run(["objcopy", *(f"--weaken-symbol={name}" for name in missing), draft]).checked()

        return cached(f"mpich/{self.abi.name}/libhelpers-{digest(objects)}.a", archive)

    def _corrected(self, source: Path) -> list[str]:
        """How to name `source` to the compiler."""
        slip = SLIPS.get(str(source.relative_to(self.top)))
        if not slip or self.abi != STANDARD:
            return [str(source)]
        text = re.sub(*slip, text_of(source))
        copy = cached(f"mpich/corrected/{digest(text)}.c", lambda draft: draft.write_text(text))
        return [f"-I{source.parent}", str(copy)]

    def _object(self, source: Path, *flags: str) -> Path:
        command = [*COMPILE, *flags, *self._corrected(source)]
        names = _mpi_names(source, self.suite_includes).union(MPI_NAME.findall(" ".join(flags)))
        key = digest(
            command, text_of(CONFIG), self.header.statements, self.header.definitions(names)
        )
        includes = [f"-I{folder}" for folder in self.includes]
        return cached(
            f"mpich/{self.abi.name}/{source.stem}-{key}.o",
            lambda draft: run([*command, *includes, "-o", draft]).checked(),
        )


@cache
def _mpi_names(source: Path, includes: tuple[Path, ...]) -> frozenset[str]:
    """The MPI names in a source and in the suite's headers that it reaches."""
    files = [source]
    for file in files:
        for name in re.findall(r'#\s*include\s*["<](.+?)[">]', text_of(file)):
            candidates = ((folder / name).resolve() for folder in (file.parent, *includes))
            files += [path for path in candidates if path.exists() and path not in files]
    return frozenset(name for file in files for name in MPI_NAME.findall(text_of(file)))
