"""How much of what a figure rests on was dropped for want of a prediction, score or grade."""

from __future__ import annotations

from math import inf

import numpy as np

from truepos._analysis.gate.figures import Place, part_at
from truepos._analysis.gate.requirement import Requirement
from truepos._analysis.model import ModelAnalysis
from truepos._engine.views import reads_every_row
from truepos._errors import option
from truepos._load.unanswered import NO_ONE_CLASS, NO_TRUTH
from truepos._phrase import Phrase
from truepos._types import Label
from truepos.metrics._rates import fnr, fpr, recall, specificity
from truepos.metrics._records import Metric
from truepos.metrics._stability import psi


def unanswered_at(
    model: ModelAnalysis, requirement: Requirement, place: Place, in_slices: bool, allowed: float
) -> str | None:
    """As a reason, that the share behind a figure is more than is allowed.

    `in_slices` says that a gap or a ratio is against other slices, whose rows then count too.
    """
    if not model.provenance.unanswered:
        return None
    slices, metric = [place.at], requirement.metric
    if place.at is not None and (metric is psi or (requirement.contrast and in_slices)):
        slices.append(next((at for at in model.settings.reference if at[0] == place.at[0]), None))
    parts = (part for at in slices if (part := part_at(model, at)) is not None)
    shares = (_share(part, metric, place.label) for part in parts if part.provenance.unanswered)
    if (share := next((found for found in shares if not found <= allowed), None)) is None:
        return None
    return Phrase(
        "it leaves out rows that have no prediction, score or grade, and they are {percent:.3g}% "
        "of its rows or of their class; fill them in, or accept such a share with {option}",
        percent=100 * share,
        option=option("allow_unanswered"),
    )


def _share(model: ModelAnalysis, metric: Metric, label: Label | None) -> float:
    """By weight. A rare class may lose most of its rows and few of all, so classes count apart."""
    unanswered, sample = model.provenance.unanswered, model.sample
    lost = unanswered.by_class
    if reads_all := metric is psi or reads_every_row(sample, metric):
        sample = sample.everyone
    else:
        lost.pop(NO_TRUTH, None)
    # The sample counts its repeats once, and holds each sentence as several spans.
    scale = model.settings.repeats * (sample.given_rows or 1) / (sample.rows or 1)
    overall = _of(sum(lost.values()), sample.design.totals[0] * scale)
    rows_count_alike = reads_all or metric.is_row_mean or metric.averaging in ("micro", "weighted")
    if rows_count_alike or not overall or NO_ONE_CLASS in lost:
        return overall
    kept, key = sample.class_totals[0] * scale, unanswered.meanings.key
    label = model.pos_label if label is None else label
    if label is None or label not in model.labels:
        classes = zip(model.labels, kept, strict=True)
        return max(overall, float(np.mean([_of(lost.get(key(c), 0), w) for c, w in classes])))
    place = model.labels.index(label)
    own = _of(lost.pop(key(label), 0), kept[place])
    others = _of(sum(lost.values()), np.delete(kept, place).sum())
    # A threshold that was chosen on these rows depends on both sides.
    if model.provenance.tuning or metric not in (recall, fnr, specificity, fpr):
        return max(own, others)
    return own if metric in (recall, fnr) else others


def _of(lost: float, kept: float) -> float:
    return 1.0 if lost == inf else float(lost and lost / (lost + kept))
