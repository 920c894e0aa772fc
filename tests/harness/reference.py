"""Writes docs/reference.md from the manual page, which mpiexec writes from its own tables."""

import re

from harness.cache import ROOT
from harness.jobs import run
from harness.prefix import PREFIX

PAGE = ROOT / "docs/reference.md"
OPENING = """\
<!-- `make reference` writes this page from the tables of flags and settings. -->
# Flags and settings

`man mpiexec` has the same lists, and [Building and running programs](running.md) the rules behind
them. A flag takes one dash or two, and `--flag=value` is as good as `--flag value`. A setting is an
environment variable, and empty means unset.
"""
SECTIONS = {
    "For one program": ("Flags for one program", "Flag"),
    "For the job": ("Flags for the job", "Flag"),
    "Accepted and ignored": ("Other launchers' flags, which are accepted and ignored", None),
    "ENVIRONMENT": ("Settings", "Setting"),
}


def plain(troff: str) -> str:
    return re.sub(r"\\(f[BR]|&)", "", troff).replace("\\-", "-").replace("\\e", "\\")


def text() -> str:
    manual = run([PREFIX.program("mpiexec"), "--manual"]).checked()
    sections = dict(re.findall(r"(?ms)^\.S[HS] (.*?)\n(.*?)(?=^\.S[HS] |\Z)", manual))
    lines = [OPENING]
    for name, (title, column) in SECTIONS.items():
        lines += [f"## {title}", ""]
        if column:
            lines += [f"| {column} | Effect |", "|---|---|"]
            rows = re.findall(r"\.TP\n(.*)\n(.*)", plain(sections[name]).replace("|", "\\|"))
            lines += [f"| `{term}` | {meaning} |" for term, meaning in rows]
        else:
            lines += [f"- `{flags}`" for flags in re.findall(r"\.PP\n(.*)", plain(sections[name]))]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text())
