from pathlib import Path
from runpy import run_path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_catalogue_is_what_the_registry_says():
    written = run_path(str(DOCS / "make_metrics.py"))["page"]()
    assert (DOCS / "metrics.md").read_text("utf-8") == written, "Run python docs/make_metrics.py."
