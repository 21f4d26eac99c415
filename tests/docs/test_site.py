"""The site's own build checks the links. These are what it leaves unchecked."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted(page.name for page in (ROOT / "docs").glob("*.md"))


def pages_in(nav):
    if isinstance(nav, str):
        return [nav]
    parts = nav.values() if isinstance(nav, dict) else nav
    return [page for part in parts for page in pages_in(part)]


def test_the_navigation_has_every_page_once():
    site = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]
    assert sorted(pages_in(site["nav"])) == PAGES


def test_the_index_links_to_every_page():
    linked = re.findall(r"\]\(([\w.-]+\.md)", (ROOT / "docs" / "index.md").read_text("utf-8"))
    assert sorted({"index.md", *linked}) == PAGES
