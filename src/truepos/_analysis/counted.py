"""The rows behind weighted or reweighted figures, and the counts behind a proportion."""

from __future__ import annotations

from dataclasses import replace

from truepos._analysis.model import ModelAnalysis
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.metrics._records import Metric


def counted(model: ModelAnalysis) -> ModelAnalysis | None:
    """With every row counting once, at its own prevalence; None if only weights are known."""
    return model.once(_counted) if model.sample.weighted else model


def fractions(metric: Metric, outcomes: Outcomes) -> tuple[Array, Array] | None:
    """A proportion's numerator and denominator in each of an array of binary problems."""
    if (rate := metric.rate) is None or not rate.proportion:
        return None
    if not rate.whole:
        return rate.fraction(outcomes)
    part, whole = rate.fraction(outcomes.both_classes())
    return part[0], whole[0]


def _counted(model: ModelAnalysis) -> ModelAnalysis | None:
    if model.rows is None or model.settings.repeats > 1:
        return None
    sample = model.sample.changed(
        lambda rows: replace(rows, weights=rows.counts, given_squares=None),
        replace(model.task, prevalence=None),
        weighted=False,
        fixed_prevalence=False,
        strata=None,
    )
    # A summary of weighted rows does not say how many lie in each cell.
    if model.task.kind != "multilabel" and sample.support.sum() != model.rows:
        return None
    return ModelAnalysis(sample, replace(model.settings, scheme=None), model.provenance)
