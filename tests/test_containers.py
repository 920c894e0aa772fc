"""Jobs in places that give them little. Each must work with no flag and no warning."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from harness.c_tests import SOURCES
from harness.jobs import Word, run, wait_for
from harness.prefix import MPICH, PREFIX
from harness.setups import needs_proc

PROGRAMS = Path(__file__).parent / "programs"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

TINY_SHM = "mount -t tmpfs -o size=64k shm /dev/shm"
NO_SHM = """mkdir dev; mount -t tmpfs dev dev; cp -a /dev/null /dev/urandom dev
    mount --no-mtab --move dev /dev"""
# What a shell does in new namespaces before the job, and the system calls that it denies.
PLACES = {
    "tiny-shm": (TINY_SHM, []),
    "read-only-shm": ("mount -t tmpfs -o ro shm /dev/shm", []),
    "no-shm": (NO_SHM, []),
    "no-memfd-tiny-shm": (TINY_SHM, ["memfd_create"]),
    "no-memfd-no-shm": (NO_SHM, ["memfd_create"]),
    "unresolvable-name": ("ip link set lo up 2>&- || :; hostname nowhere.invalid", []),
    "no-network": (":", []),
    "read-only-no-home": ("mkdir d; mount -t tmpfs -o ro d d; cd d; unset HOME", []),
}


def denying(*calls: str) -> list[Word]:
    confine = PREFIX.build(PROGRAMS / "confine.c", MPICH)
    return [word for call in calls for word in (confine, call)]


def works(before: list[Word], folder: Path, prefix: Path = PREFIX.path) -> None:
    """Runs messages, windows, threads, spawn and ports."""
    for source, arguments in (PROGRAMS / "stress.c", [7, 0.5]), (SOURCES["dynamic/ports"], []):
        with TemporaryDirectory(dir=folder) as place:
            Path(place).chmod(0o777)
            program = shutil.copy(PREFIX.build(source, MPICH), place)
            job: list[Word] = [prefix / "bin/mpiexec", "--timeout=100", "-n", 3, program]
            command = [*before, *job, *map(str, arguments)]
            assert run(command, cwd=Path(place)).checked() == "passed\n" * 3


@needs_root
@pytest.mark.parametrize("place", PLACES)
def test_in_namespaces(place: str, tmp_path: Path) -> None:
    script, calls = PLACES[place]
    shell = ["unshare", "--mount", "--uts", "--net", "sh", "-ec", f'{script}; exec "$@"', "sh"]
    works([*shell, *denying(*calls)], tmp_path)


@pytest.mark.parametrize("call", ["memfd_create", "process_vm_readv", "membarrier"])
def test_with_a_call_denied(call: str, tmp_path: Path) -> None:
    works(denying(call), tmp_path)


def test_long_messages_cross_tcp_where_pages_cannot_be_lent() -> None:
    program = PREFIX.build(SOURCES["pt2pt/long_messages"], MPICH)
    job = PREFIX.mpiexec("--transport", "tcp", "-n", 2, *denying("vmsplice"), program)
    assert job.checked() == "passed\n" * 2


def test_the_posix_back_end_needs_none_of_linuxs_calls(tmp_path: Path) -> None:
    calls = denying("memfd_create", "process_vm_readv", "membarrier", "epoll_create1")
    works(["env", "OXMPI_OS=posix", *calls], tmp_path)


@pytest.fixture
def half_a_cpu() -> Iterator[Path]:
    """A new cgroup below ours, in either version of the hierarchy."""
    ours = Path("/proc/self/cgroup").read_text()
    old, new = (re.findall(rf"(?m)^\d+:{kind}:/(.*)", ours) for kind in (r"cpu(?:,\w+)?", ""))
    group = Path("/sys/fs/cgroup", *(["cpu", *old] if old else new), f"oxmpi-test-{os.getpid()}")
    with ExitStack() as stack:
        try:
            group.mkdir()
            stack.callback(group.rmdir)
            (group / ("cpu.cfs_quota_us" if old else "cpu.max")).write_text("50000")
        except OSError as error:
            pytest.skip(f"cannot make a cgroup with a quota: {error}")
        yield group
        wait_for("an empty cgroup", lambda: not (group / "cgroup.procs").read_text())


@needs_proc
def test_under_a_cpu_quota(half_a_cpu: Path, tmp_path: Path) -> None:
    inside: list[Word] = ["sh", "-ec", 'echo $$ > "$0/cgroup.procs"; exec "$@"', half_a_cpu]
    works(inside, tmp_path)
    assert "nr_periods 0" not in (half_a_cpu / "cpu.stat").read_text()
    assert "usable CPUs: 1\n" in run([*inside, PREFIX.program("oxmpi"), "info"]).checked()


@needs_root
def test_as_an_ordinary_user() -> None:
    with TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        prefix = PREFIX.copy_to(Path(name, "prefix")).path
        works(["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"], Path(name), prefix)


def test_300_ranks_under_a_soft_limit_of_256_descriptors() -> None:
    program = PREFIX.build(SOURCES["comm/hosts"], MPICH)
    command: list[Word] = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", PREFIX.program("mpiexec")]
    with TemporaryDirectory() as folder:
        job = run([*command, "--timeout=100", "-n", 300, program], cwd=Path(folder))
    assert job.checked() == "passed\n" * 300
