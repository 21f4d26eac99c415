"""What a figure should have covered and does not. A gate passes no figure that has any."""

from __future__ import annotations

from truepos._analysis import keys
from truepos._analysis.folds import named
from truepos._analysis.model import ModelAnalysis
from truepos._engine.statistics import statistic_of
from truepos._errors import option, quote
from truepos._phrase import Phrase, quoted
from truepos.metrics._counts import is_total
from truepos.metrics._rates import fnr, recall
from truepos.metrics._records import Metric
from truepos.metrics._stability import psi


def left_out(model: ModelAnalysis, metric: Metric) -> str | None:
    """The first class or fold that the figure leaves out, as a reason; None if it is whole."""
    if metric is psi:
        is_reference = model.reference and model.reference.sample is model.sample.everyone
        return Phrase("the reference is set against itself") if is_reference else None
    metric = keys.resolve(model.task, metric)
    for group in model.provenance.emptied:
        if group.role in ("fold", "repeat"):
            return Phrase("no row is left of the fold or repeat {name}", name=quote(group.value))
        # A class's recall is the one figure that the other classes' rows cannot move.
        if group.role == "truth" and metric not in (recall, fnr):
            return Phrase(
                "no row is left of the class {label}; to leave it out on purpose, give it as "
                "{option}",
                label=quote(group.value),
                option=option("ignore"),
            )
    if classes := _classes_left_out(model.pooled, metric):
        return classes
    if not model.folds or is_total(metric):
        return None
    counted = model.counted_folds(metric)
    partial = list(counted.left_out) or [
        name for name in counted.values if _classes_left_out(model.folds[name], metric)
    ]
    if not partial:
        return None
    return Phrase(
        "it has no full value in {folds}; to pool the rows, leave {option} out",
        folds=named(partial),
        option=option("fold"),
    )


def _classes_left_out(model: ModelAnalysis, metric: Metric) -> str | None:
    # Whatever leaves a class out says so in its note, which spares the others a second statistic.
    labels = statistic_of(model.sample, metric).left_out if model[metric].note else ()
    if not labels:
        return None
    return Phrase(
        "it leaves out {labels}, for which these rows give no value; check the other classes "
        "by name, or a weighted average",
        labels=quoted(labels),
    )
