"""The report as one offline page, and as a fragment for notebooks."""

from __future__ import annotations

from collections.abc import Sequence

from truepos._analysis.gate import Gate
from truepos._api.comparison import Comparison
from truepos._api.evaluation import Evaluation
from truepos._report.html import comparison, evaluation
from truepos._report.html.rendering import render

_MOST_CHECKS = 200


def render_page(
    result: Evaluation | Comparison, *, metrics: Sequence[str] = (), gate: Gate | None = None
) -> str:
    """An evaluation or comparison, with more `metrics` and the result of any requirements."""
    if isinstance(result, Evaluation):
        template, context = "evaluation.html", evaluation.page_context(result, metrics)
    else:
        template, context = "comparison.html", comparison.page_context(result, metrics)
    return render(template, **context, gate=gate, most_checks=_MOST_CHECKS)


def render_compact(result: Evaluation | Comparison) -> str:
    """With no script and no style sheet, so that nothing reaches the notebook around it."""
    if isinstance(result, Evaluation):
        return render("compact.html", **evaluation.compact_context(result))
    return render("compact.html", **comparison.compact_context(result))
