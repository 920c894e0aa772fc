"""The headers give no warning in any dialect of C or C++."""

from pathlib import Path

import pytest

from harness.jobs import run
from harness.prefix import PREFIX, Abi

PROGRAM = """
#include <mpi.h>
#include <mpi-ext.h>
/* An optimising GCC objects to a sentinel for a parameter that is declared as an array. */
int main(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    return MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}
"""


@pytest.mark.parametrize("dialect", ["c89", "c99", "c11", "c++98", "c++17"])
def test_headers_compile_cleanly(wrapped_abi: Abi, dialect: str, tmp_path: Path) -> None:
    compiler, name = ("c++", "main.cpp") if "++" in dialect else ("cc", "main.c")
    source = tmp_path / name
    source.write_text(PROGRAM)
    folders = [f"-I{PREFIX.path / folder}" for folder in (wrapped_abi.headers, "include")]
    flags = [f"-std={dialect}", "-Wall", "-Wextra", "-pedantic", "-O2", "-c"]
    assert run([compiler, *flags, *folders, source], cwd=tmp_path).checked() == ""
