"""The report as one offline page, and as a fragment for notebooks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from truepos._evaluation.evaluation import Evaluation
from truepos._report.html import comparison, evaluation
from truepos._report.html.rendering import render

_MOST_CHECKS = 200


def render_page(result: Any, *, metrics: Sequence[str] = (), gate: Any = None) -> str:
    """An evaluation or comparison, with more `metrics` and the result of any requirements."""
    if isinstance(result, Evaluation):
        template, context = "evaluation.html", evaluation.page_context(result, metrics)
    else:
        template, context = "comparison.html", comparison.page_context(result, metrics)
    return render(template, **context, gate=gate, most_checks=_MOST_CHECKS)


def render_compact(result: Any) -> str:
    """With no script and no style sheet, so that nothing reaches the notebook around it."""
    view = evaluation if isinstance(result, Evaluation) else comparison
    return render("compact.html", **view.compact_context(result))
