"""What can be checked of the manual by machine."""

import re
from pathlib import Path

import pytest

from harness import reference
from harness.cache import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("[!.]*/*.md")])


def test_the_reference_is_current() -> None:
    assert reference.PAGE.read_text() == reference.text(), "run `make reference`"


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page: Path) -> None:
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), target
