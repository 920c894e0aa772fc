"""Counts the instructions that a small message costs, and fails if they exceed their budget."""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MPICC = HERE.parent / "target/prefix/bin/mpicc"
MESSAGES = 64_000

# For one message, sent and received, on x86-64 with the release profile.
BUDGETS = {"blocking": 925, "nonblocking": 1000}


def total(program: Path, case: str, messages: int) -> int:
    counts = program.with_suffix(".counts")
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={counts}"]
    subprocess.run([*valgrind, program, case, str(messages)], check=True, timeout=300)
    lines = counts.read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("summary:"))


def main() -> int:
    over = False
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "instructions")
        flags = ["-O2", "-Wall", "-Wextra", "-Werror"]
        subprocess.run([MPICC, *flags, HERE / "instructions.c", "-o", program], check=True)
        for case, budget in BUDGETS.items():
            # The difference of two runs leaves out start-up.
            each = (total(program, case, 2 * MESSAGES) - total(program, case, MESSAGES)) // MESSAGES
            print(f"{case}: {each} instructions, budget {budget}")
            over |= each > budget
    return over


if __name__ == "__main__":
    sys.exit(main())
