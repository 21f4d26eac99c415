"""Results as text, plots and pages. Each entry loads its libraries only when it is called."""

from __future__ import annotations

import os
from typing import Any


def as_text(result: Any) -> str:
    """An evaluation or comparison as plain text."""
    from truepos._report.text import plain_text

    return plain_text(result)


def gate_as_text(gate: Any) -> str:
    from truepos._report.escaping import visible
    from truepos._report.outline.gate import gate_lines

    return "\n".join(map(visible, gate_lines(gate)))


def plot(result: Any, kind: str, ax: Any, **options: Any) -> Any:
    from truepos._report.plots import draw

    return draw(result, kind, ax, **options)


def page(result: Any, path: str | os.PathLike[str] | None) -> str:
    from truepos._report.html import render_page
    from truepos._report.saving import save

    html = render_page(result)
    if path is not None:
        save(path, html, inputs=result._provenance.paths)
    return html


def notebook_view(result: Any) -> str:
    from truepos._report.html import render_compact

    return render_compact(result)


def save_table(table: Any, path: str | os.PathLike[str]) -> None:
    from truepos._report.csv import table_csv
    from truepos._report.saving import save

    save(path, table_csv(table), inputs=table._inputs)
