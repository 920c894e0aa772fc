"""Runs commands under a time limit, leaving no process behind."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | int | Path

LOADER_ERRORS = ("error while loading shared libraries", "symbol lookup error")


class CommandError(Exception):
    """A command that had to succeed did not. The text is for the user."""


@dataclass(frozen=True)
class Outcome:
    """How a command ended. `status` is None if it ran out of time."""

    command: str
    status: int | None
    output: str
    seconds: float

    @property
    def loaded(self) -> bool:
        return not any(error in self.output for error in LOADER_ERRORS)

    @property
    def ending(self) -> str:
        if self.status is None:
            return f"timed out after {self.seconds:.0f} s"
        return f"exited with status {self.status}"

    def checked(self) -> str:
        """Returns the output of a command that succeeded, and raises for any other."""
        if self.status != 0:
            raise CommandError(f"{self.command}\n{self.ending}\n{self.output}")
        return self.output


def run(
    command: Sequence[Word],
    *,
    limit: float = 120,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Outcome:
    """Runs `command` with `env` added to ours, and collects both output streams as one."""
    words = [str(word) for word in command]
    start = time.monotonic()
    # A file rather than a pipe, which a stray grandchild could hold open for ever.
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        try:
            process = subprocess.Popen(
                words,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise CommandError(f"cannot run {words[0]}: {error.strerror}") from error
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        log.seek(0)
        return Outcome(shlex.join(words), status, log.read(), time.monotonic() - start)


def wait_for(what: str, condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise CommandError(f"waited {seconds} s in vain for {what}")
        time.sleep(0.05)


def is_running(pid: int | str) -> bool:
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
