"""The runner must not mistake a failure for a pass."""

import pytest

from harness.jobs import Outcome
from verdict import fault


@pytest.mark.parametrize(
    ("result_test", "status", "output", "passes"),
    [
        ("", 0, " No Errors\n", True),
        ("", 0, "", False),
        ("", 0, "wrong value\n No Errors\n", False),
        ("", 0, "mpiexec: suspected deadlock: ...\n  rank 0: ...\n No Errors\n", True),
        ("", 0, "mpiexec: warning in rank 0: ...\nwrong value\n No Errors\n", False),
        ("", 1, " No Errors\n", False),
        ("", None, " No Errors\n", False),
        ("TestErrFatal", 1, "MPI_Send: bad rank\n", True),
        ("TestErrFatal", 0, "", False),
        ("TestErrFatal", None, "", False),
        ("TestErrFatal", 1, "./a: symbol lookup error: MPI_Put\n", False),
        ("TestStatus", 127, "", False),
        ("TestStatusNoErrors", 1, " No Errors\nmpiexec: rank 1 exited with status 1\n", True),
        ("TestStatusNoErrors", 1, "", False),
        ("ExitZero", 0, "12 MB/s\n", True),
        ("ExitZero", 1, "12 MB/s\n", False),
    ],
)
def test_verdict(result_test: str, status: int | None, output: str, passes: bool) -> None:
    assert (fault(result_test, Outcome("a", status, output, 1)) is None) == passes
