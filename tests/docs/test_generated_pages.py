from pathlib import Path
from runpy import run_path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("script", ["make_command_line.py", "make_metrics.py", "make_python.py"])
def test_the_page_is_what_the_code_says(script):
    made = run_path(str(DOCS / script))
    assert made["PAGE"].read_text("utf-8") == made["page"](), f"Run python docs/{script}."
