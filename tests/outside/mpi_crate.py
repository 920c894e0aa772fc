"""Builds the examples of Rust's `mpi` crate, which finds oxmpi by itself, and runs them."""

import os
import shutil
import sys
from pathlib import Path

from harness.cache import cached, digest
from harness.downloads import Download, fetch_with
from harness.jobs import CommandError, run
from harness.prefix import PREFIX

VERSION = "0.8.2"
RANKS = (2, 3, 5)
BUILD_TIME_LIMIT = 3600


def fetch(folder: Path) -> None:
    fetch_with(["cargo", "info", f"mpi@{VERSION}"], folder)
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for archive in home.glob(f"registry/cache/*/{CRATE.name}"):
        shutil.copy(archive, folder)


CRATE: Download = Download(
    f"mpi-{VERSION}.crate",
    "302522157fd9f0ae43eb9792db89932045a29ae57b15a525724c2b3d0981c338",
    fetch,
)


def build(draft: Path) -> None:
    """Leaves the examples in `draft`.

    They are built against a copy of the prefix that goes with the sources, so they load the
    library of whichever mpiexec starts them.
    """
    print("building the examples, which takes a few minutes", flush=True)
    prefix = PREFIX.copy_to(draft.with_name("prefix"))
    CRATE.unpack(draft.parent)
    top = draft.with_name(f"mpi-{VERSION}")
    # Otherwise cargo takes it for a stray member of our workspace.
    with (top / "Cargo.toml").open("a") as manifest:
        manifest.write("\n[workspace]\n")
    env = {
        "PATH": f"{prefix.path}/bin:{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(top / "target"),
        "CARGO_PROFILE_DEV_DEBUG": "0",
    }
    command = ["cargo", "build", "--locked", "--examples", "--all-features"]
    run(command, cwd=top, env=env, limit=BUILD_TIME_LIMIT).checked()
    answers = (path.read_text() for path in top.glob("target/debug/build/mpi-sys-*/output"))
    if not any(str(prefix.path) in answer for answer in answers):
        raise CommandError("the crate was built against another MPI")
    draft.mkdir()
    for source in top.glob("examples/*.rs"):
        (top / "target/debug/examples" / source.stem).rename(draft / source.stem)


def passes(example: Path, ranks: int) -> bool:
    job = PREFIX.mpiexec("-n", ranks, example)
    if job.status != 0:
        print(f"failed {example.name} at {ranks} ranks: {job.ending}\n{job.output}", flush=True)
    return job.status == 0


def main() -> int:
    header = (PREFIX.path / "include/mpi.h").read_text()
    examples = sorted(cached(f"mpi-crate/{digest(CRATE.sha256, header)}", build).iterdir())
    results = [all(passes(example, ranks) for ranks in RANKS) for example in examples]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not (results and all(results))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
