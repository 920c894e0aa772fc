"""The crates depend on each other as the architecture page says."""

import json
import re
from pathlib import Path

from harness.cache import ROOT
from harness.jobs import run


def test_a_crate_depends_only_on_crates_further_down_the_table() -> None:
    table = (ROOT / "docs/architecture.md").read_text().split("## Crates")[1].split("\n## ")[0]
    layers = ["xtask", *re.findall(r"^\| \[?`([\w-]+)`", table, re.MULTILINE)]

    def depth(path: str) -> int:
        return layers.index(Path(path).relative_to(ROOT).parts[0])

    command = ["cargo", "metadata", "--quiet", "--no-deps", "--format-version=1"]
    crates = json.loads(run(command, cwd=ROOT).checked())["packages"]
    assert {depth(crate["manifest_path"]) for crate in crates} == set(range(len(layers)))
    upward = [
        (crate["name"], needed["name"])
        for crate in crates
        for needed in crate["dependencies"]
        if "path" in needed and depth(needed["path"]) < depth(crate["manifest_path"])
    ]
    assert not upward
