"""Decides whether a finished test passed."""

import re

from harness.jobs import Outcome

NO_ERRORS = re.compile(r"No [Ee]rrors|Test Passed")
# The suite's own result tests, which all want a job that ends in failure.
WANT_FAILURE = ("TestStatus", "TestStatusNoErrors", "TestErrFatal")
WANT_NO_ERRORS = ("", "TestStatusNoErrors")
# The shell's statuses for a program that could not be started.
NOT_STARTED = (126, 127)
# A message of the launcher's that is no verdict, with the lines that it indents below it.
REMARK = re.compile(r"(?m)^mpiexec: (?:suspected deadlock|warning in ).*\n(?:  .*\n)*")


def fault(result_test: str, outcome: Outcome) -> str | None:
    """Says what is wrong with `outcome`, or returns None for a pass."""
    if not outcome.loaded or outcome.status in NOT_STARTED:
        return "could not be loaded"
    if outcome.status is None or (outcome.status != 0) != (result_test in WANT_FAILURE):
        return outcome.ending
    if result_test not in WANT_NO_ERRORS:
        return None
    lines = [line.strip() for line in REMARK.sub("", outcome.output).splitlines() if line.strip()]
    if result_test in WANT_FAILURE:
        # The launcher may say why the job failed.
        lines = [line for line in lines if not line.startswith("mpiexec:")]
    if not lines or not all(map(NO_ERRORS.fullmatch, lines)):
        return 'did not print "No Errors" alone'
    return None
