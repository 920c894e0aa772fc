"""Reads what an mpi.h declares."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.jobs import run

MPI_NAME = re.compile(r"\bP?MPI\w*")
ATTRIBUTE = re.compile(r'__attribute__ ?\(\(visibility\("\w+"\)\)\)')
PROTOTYPE = re.compile(r"(?!typedef)[\w *]+?\b(P?MPI\w+) ?\(")


@dataclass(frozen=True)
class Header:
    """Macros and prototypes by name, and every other statement in order."""

    macros: dict[str, str]
    prototypes: dict[str, str]
    statements: list[str]

    @staticmethod
    def read(path: Path, *flags: str) -> "Header":
        text = run(["cc", "-E", "-dD", "-P", *flags, f"-I{path.parent}", path]).checked()
        header = Header(dict(re.findall(r"(?m)^#define (P?MPI\w*)(.*)", text)), {}, [])
        text = ATTRIBUTE.sub("", text)
        for statement in " ".join(re.sub(r"(?m)^#.*", "", text).split()).split(";"):
            if prototype := PROTOTYPE.match(statement.strip()):
                header.prototypes[prototype[1]] = statement
            else:
                header.statements.append(statement)
        return header

    def definitions(self, names: frozenset[str]) -> list[tuple[str, str]]:
        """The macros and prototypes among `names`, and those that they use in turn."""
        used: dict[str, str] = {}
        pending = list(names)
        while pending:
            name = pending.pop()
            text = self.prototypes.get(name, self.macros.get(name))
            if text is not None and name not in used:
                used[name] = text
                pending += MPI_NAME.findall(text)
        return sorted(used.items())


def evaluate(header: Path, expressions: list[str], *flags: str) -> dict[str, int]:
    """Has the compiler work out each constant expression."""
    lines = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    with TemporaryDirectory() as folder:
        Path(folder, "values.c").write_text(
            f"#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{lines}}}\n"
        )
        run(["cc", "-w", *flags, *included(header), "values.c"], cwd=Path(folder)).checked()
        values = run([Path(folder, "a.out")]).checked().split()
    return dict(zip(expressions, map(int, values), strict=True))


def included(header: Path) -> list[str]:
    return [f"-I{header.parent}", "-include", str(header)]
