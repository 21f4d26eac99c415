"""The report as one offline page, and as a fragment for notebooks."""

from __future__ import annotations

from collections.abc import Sequence

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.gate import GateResult
from truepos._analysis.model import ModelAnalysis
from truepos._report.html import comparison, evaluation
from truepos._report.html.rendering import render
from truepos._report.sentences import sentence

_MOST_CHECKS = 200


def render_page(
    result: ModelAnalysis | ComparisonAnalysis,
    *,
    metrics: Sequence[str] = (),
    gate: GateResult | None = None,
) -> str:
    """An evaluation or comparison, with more `metrics` and the result of any requirements."""
    if isinstance(result, ModelAnalysis):
        template, context = "evaluation.html", evaluation.page_context(result, metrics)
    else:
        template, context = "comparison.html", comparison.page_context(result, metrics)
    notes = [sentence(note) for note in gate.notes] if gate else []
    return render(template, **context, gate=gate, gate_notes=notes, most_checks=_MOST_CHECKS)


def render_compact(result: ModelAnalysis | ComparisonAnalysis) -> str:
    """With no script and no style sheet, so that nothing reaches the notebook around it."""
    if isinstance(result, ModelAnalysis):
        return render("compact.html", **evaluation.compact_context(result))
    return render("compact.html", **comparison.compact_context(result))
