"""`--profile`, `--report` and `--trace`."""

import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from harness.jobs import run
from harness.prefix import MPICH, PREFIX, Abi
from harness.setups import needs_proc

RELAY = Path(__file__).parent / "programs/relay.c"
HOSTILE = """<script>x<b>&amp;"'\\"""


def rows(text: str) -> dict[str, list[str]]:
    cells = (re.split(r"  +", line.strip()) for line in text.splitlines())
    return {first: rest for first, *rest in cells}


def events(trace: Path, phase: str) -> list[dict[str, Any]]:
    return [it for it in json.loads(trace.read_text())["traceEvents"] if it["ph"] == phase]


def test_the_summary_counts_calls_and_messages(abi: Abi) -> None:
    output = PREFIX.mpiexec("--profile", "-n", 4, PREFIX.build(RELAY, abi)).checked()
    assert output.startswith("mpiexec: profile: 4 ranks ran for ")
    table = rows(output)
    assert [table[call][0] for call in ("MPI_Sendrecv", "MPI_Comm_rank", "MPI_Finalize")] == [
        "12",
        "4",
        "4",
    ]
    sizes = ("512 B to under 1 KiB", "1 KiB to under 2 KiB", "2 KiB to under 4 KiB")
    assert [table[size][0] for size in sizes] == ["3", "3", "6"]
    assert re.search(r"(?m)^  imbalance: rank \d computed for .* times the mean", output)


def test_each_message_is_an_arrow_between_calls(tmp_path: Path) -> None:
    trace = tmp_path / "trace.json"
    assert PREFIX.mpiexec("--trace", trace, "-n", 3, PREFIX.build(RELAY, MPICH)).checked() == ""
    names = {it["pid"]: it["args"]["name"] for it in events(trace, "M")}
    calls = [it for it in events(trace, "X") if it["name"] == "MPI_Sendrecv"]
    ends, arrows = {it["id"]: it for it in events(trace, "f")}, Counter[tuple[str, ...]]()
    for start in (it for it in events(trace, "s") if it["name"] != "0 bytes"):
        end = ends[start["id"]]
        assert start["ts"] <= end["ts"]
        own = (call for call in calls if call["tid"] == start["tid"])
        assert any(call["ts"] <= start["ts"] <= call["ts"] + call["dur"] for call in own)
        arrows[names[start["pid"]], names[end["pid"]], start["name"]] += 1
    assert arrows == {
        ("rank 0", "rank 1", "1000 bytes"): 3,
        ("rank 1", "rank 2", "2000 bytes"): 3,
        ("rank 2", "rank 0", "3000 bytes"): 3,
    }


@needs_proc
def test_a_job_that_is_ended_leaves_what_it_had(tmp_path: Path) -> None:
    flags = ("--profile", "--trace=trace.json", "--report=page.html")
    job = PREFIX.mpiexec(*flags, "-n", 2, PREFIX.build(RELAY, MPICH), "hang", cwd=tmp_path)
    assert job.status == 123
    # The call that never returned has the most time, and so the first row.
    assert job.output.splitlines()[2].split()[:2] == ["MPI_Probe", "2"]
    calls = Counter(it["name"] for it in events(tmp_path / "trace.json", "X"))
    assert (calls["MPI_Sendrecv"], calls["MPI_Probe"]) == (6, 2)
    assert "MPI_Probe" in (tmp_path / "page.html").read_text()


def test_the_trace_is_bounded_and_the_counts_go_on() -> None:
    job = PREFIX.mpiexec("--profile", "--trace=/dev/null", PREFIX.build(RELAY, MPICH), 1_500_000)
    assert rows(job.checked())["MPI_Comm_rank"][0] == "1500001"
    lacking = re.search(r"the trace is full, and lacks the last (\d+) events", job.output)
    assert lacking, job.output
    assert 0 < int(lacking[1]) - (1_500_000 - 2**20) < 100


def test_a_file_that_cannot_be_written_stops_the_job_before_it_starts(tmp_path: Path) -> None:
    (tmp_path / "old.html").write_text("kept")
    job = PREFIX.mpiexec("--report=old.html", "--trace=no/trace.json", "touch", "ran", cwd=tmp_path)
    assert job.output == 'mpiexec: cannot write "no/trace.json": No such file or directory\n'
    assert (job.status, (tmp_path / "old.html").read_text()) == (2, "kept")
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_fails_the_job() -> None:
    job = PREFIX.mpiexec("--report=/dev/full", PREFIX.build(RELAY, MPICH))
    assert (job.status, job.output) == (
        1,
        'mpiexec: cannot write "/dev/full": No space left on device\n',
    )


def test_a_name_stays_text(tmp_path: Path) -> None:
    (tmp_path / HOSTILE).symlink_to(PREFIX.build(RELAY, MPICH))
    PREFIX.mpiexec(
        "--report=page.html", "--trace=trace.json", f"./{HOSTILE}", cwd=tmp_path
    ).checked()
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;x&lt;b&gt;&amp;amp;" in page
    assert (
        "<script>x<b>&amp;" in json.loads((tmp_path / "trace.json").read_text())["otherData"]["job"]
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("ranks", [4, 256])
def test_a_browser_loads_the_page(ranks: int, tmp_path: Path) -> None:
    page = tmp_path / "page.html"
    PREFIX.mpiexec("--report", page, "-n", ranks, PREFIX.build(RELAY, MPICH)).checked()
    assert not re.search(r"src=|href=|url\(|@import", page.read_text())
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update"]
    quiet += ["--disable-sync", "--disable-gpu", f"--user-data-dir={tmp_path}/browser"]
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    tree = run(["chromium", "--headless", *quiet, *as_root, "--dump-dom", page.as_uri()]).checked()
    assert tree.count('<rect class="computing"') == tree.count('<rect class="mpi"') == ranks
    assert re.search(r"<title>rank 3 to rank [04]: 11\.7 KiB in \d+ messages</title>", tree)
    assert f"<td>MPI_Sendrecv</td><td>{3 * ranks}</td>" in tree
