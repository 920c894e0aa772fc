"""Runs MPICH's test suite on oxmpi."""

import argparse
import os
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

import suite
from builder import Builder
from fortran import FortranBuilder, language
from harness.cache import digest
from harness.jobs import CommandError
from harness.mistakes import Mistakes
from harness.prefix import ABIS, PREFIX
from suite import Entry
from verdict import fault

EXCLUSIONS = tomllib.loads(Path(__file__).with_name("exclusions.toml").read_text())["exclusion"]
MISTAKES = Mistakes.read(Path(__file__).with_name("mistakes.toml"))
# It passes if mpiexec ends it at its time limit. For any other test, that is a failure.
TESTS_THE_LIMIT = "init/timeout"
SLOW_SECONDS = 10
LINES_SHOWN = 12
STATES = ("passed", "failed", "skipped")


@dataclass(frozen=True)
class Result:
    entry: Entry
    state: Literal["passed", "failed", "skipped"]
    reason: str = ""
    output: str = ""
    seconds: float = 0


def parse_options() -> argparse.Namespace:
    half_of_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2e9
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tests", nargs="*", help="folders or tests, such as errors/coll or pt2pt/bsend1")
    add("--abi", choices=ABIS, default="mpich")
    add("-j", "--jobs", type=int, default=1, help="tests to run at once")
    add("--no-dtp", action="store_true", help="leave out the long runs on random datatypes")
    add("--sample", type=int, metavar="N", help="run N of the tests, always the same ones")
    add("--time-limit", type=float, metavar="SECONDS", help="replace each test's own limit")
    add("--memory", type=float, default=half_of_memory, metavar="GB", help="skip larger tests")
    add("--run-excluded", action="store_true", help="ignore exclusions.toml")
    add("--check", action="store_true", help="expect `mpiexec --check` to find mistakes.toml")
    add("--build-only", action="store_true", help="pass each test that builds")
    add("--list", action="store_true", help="print the chosen tests and stop")
    add("-v", "--verbose", action="store_true", help="print every result, and all output")
    return parser.parse_args()


def choose(entries: list[Entry], options: argparse.Namespace) -> list[Entry]:
    if options.no_dtp:
        entries = [entry for entry in entries if not entry.random_datatypes]
    for path in options.tests:
        if not any(entry.is_under(path) for entry in entries):
            folders = " ".join(dict.fromkeys(entry.folder for entry in entries))
            sys.exit(f"there is no folder or test {path}; the folders are: {folders}")
    if options.tests:
        entries = [entry for entry in entries if any(map(entry.is_under, options.tests))]
    if options.sample is not None:
        sample = set(sorted(entries, key=lambda entry: digest(str(entry)))[: options.sample])
        entries = [entry for entry in entries if entry in sample]
    return entries


def reason_to_skip(entry: Entry, options: argparse.Namespace) -> str | None:
    is_wanted = options.run_excluded or (options.check and MISTAKES.of(entry.name))
    for exclusion in [] if is_wanted else EXCLUSIONS:
        applies = exclusion.get("abi", options.abi) == options.abi
        if applies and any(fnmatch(entry.name, pattern) for pattern in exclusion["tests"]):
            return str(exclusion["reason"])
    if entry.gigabytes > options.memory:
        return f"needs more than {options.memory:.1f} GB of memory"
    return None


def execute(entry: Entry, builder: Builder, options: argparse.Namespace) -> Result:
    if reason := reason_to_skip(entry, options):
        return Result(entry, "skipped", reason)
    try:
        programs = builder.programs(entry.name)
    except CommandError as error:
        return Result(entry, "failed", "does not build", str(error).split("\n", 2)[-1])
    if options.build_only:
        return Result(entry, "passed")
    name = Path(entry.name).name
    limit = options.time_limit or entry.time_limit
    env = dict(setting.partition("=")[::2] for setting in entry.env)
    if entry.name == TESTS_THE_LIMIT:
        env["MPIEXEC_TIMEOUT"], limit = str(entry.time_limit), 2 * entry.time_limit
    with tempfile.TemporaryDirectory(prefix="mpich-test-") as folder:
        for alias, program in programs.items():
            Path(folder, alias).symlink_to(program)
        outcome = PREFIX.mpiexec(
            *(["--check"] if options.check else []),
            *("-n", str(entry.ranks), *entry.launcher_arguments, f"./{name}", *entry.arguments),
            limit=limit,
            cwd=Path(folder),
            env=env,
        )
    reason = fault(entry.result_test, outcome)
    if options.check:
        reason = MISTAKES.fault(entry.name, outcome) or (
            None if MISTAKES.of(entry.name) else reason
        )
    if reason:
        output = f"program: {programs[name]}\n{outcome.output}"
        return Result(entry, "failed", reason, output, outcome.seconds)
    return Result(entry, "passed", seconds=outcome.seconds)


def show(result: Result, verbose: bool) -> None:
    if verbose or result.state == "failed":
        print(f"{result.state} {result.entry}: {result.reason or f'{result.seconds:.1f} s'}")
        for line in result.output.splitlines()[: None if verbose else LINES_SHOWN]:
            print(f"    {line}")
        sys.stdout.flush()


def summarise(results: list[Result]) -> None:
    def tally(some: list[Result]) -> str:
        states = Counter[str](result.state for result in some)
        return ", ".join(f"{states[state]} {state}" for state in STATES)

    for reason, count in Counter(r.reason for r in results if r.state == "skipped").items():
        print(f"skipped {count}: {reason}")
    for result in sorted(results, key=lambda result: -result.seconds):
        if result.seconds >= SLOW_SECONDS:
            print(f"slow ({result.seconds:.0f} s): {result.entry}")
    for folder in dict.fromkeys(result.entry.folder for result in results):
        print(f"{folder:>10}: {tally([r for r in results if r.entry.folder == folder])}")
    print(tally(results))


def main() -> int:
    options = parse_options()
    top = suite.sources()
    entries = choose(suite.entries(top), options)
    if options.list:
        print(*entries, sep="\n")
        return 0
    c, fortran = (kind(top, PREFIX, ABIS[options.abi]) for kind in (Builder, FortranBuilder))
    pool = ThreadPoolExecutor(options.jobs)
    try:
        runs = [
            pool.submit(execute, entry, fortran if language(entry.name) else c, options)
            for entry in entries
        ]
        for finished in as_completed(runs):
            show(finished.result(), options.verbose)
    finally:
        pool.shutdown(cancel_futures=True)
    results = [each.result() for each in runs]
    summarise(results)
    return any(result.state == "failed" for result in results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
