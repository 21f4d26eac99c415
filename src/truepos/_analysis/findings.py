"""Plain sentences about an evaluation. Each is raised only on clear evidence, to avoid noise."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan

import numpy as np

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.gaps import slice_findings
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.verdict import challenger_findings
from truepos._analysis.wording import amount, counted, percent
from truepos._engine.context import Finding
from truepos._errors import listing, option, plural, quote
from truepos._types import Array

# Below this many rows, a class's recall is uncertain by about ±20 points.
_FEW_ROWS = 20
_RARE_SHARE = 0.05
_LOPSIDED_RATIO = 3
# The calibration error that must be exceeded beyond doubt.
_POOR_CALIBRATION = 0.05

Findings = Iterator[Finding]


def findings_of(ev: ModelAnalysis) -> list[Finding]:
    return ev.once(_findings)


def comparison_findings(diff: ComparisonAnalysis) -> list[Finding]:
    return [*diff.once(challenger_findings), *sample_findings(diff.models[diff.baseline])]


def _findings(ev: ModelAnalysis) -> list[Finding]:
    checks = [_dropped_rows, _worse_slices]
    if ev.task.kind != "clustering":
        checks = [
            _majority_baseline,
            _auc_reading,
            _hard_labels,
            _absent_classes,
            _unnamed_positive,
            _dropped_rows,
            _few_units,
            _small_classes,
            _worse_slices,
            _imbalance,
            _lopsided_errors,
            _calibration,
        ]
    found = [finding for check in checks for finding in check(ev)]
    return [*ev.provenance.tuning, *found]


def sample_findings(ev: ModelAnalysis) -> list[Finding]:
    """Those about the rows, which hold whatever the model."""
    return [*_dropped_rows(ev), *_few_units(ev), *_small_classes(ev)]


def class_name(ev: ModelAnalysis, place: int) -> str:
    """A class inside a sentence, where a bare number would read as a count."""
    label = ev.labels[place]
    if isinstance(label, str):
        return quote(label)
    if ev.task.positive is None:
        return f"class {label}"
    return "positive" if place == ev.task.positive else "negative"


def _names(ev: ModelAnalysis, marked: Array, last: str) -> str:
    """The marked classes as a phrase; empty if there are none."""
    places = np.flatnonzero(marked).tolist()
    if len(places) < 2:
        return class_name(ev, places[0]) if places else ""
    numbers = "" if isinstance(ev.labels[places[0]], str) else "class "
    return numbers + listing([ev.labels[place] for place in places], 5, last)


def _majority_baseline(ev: ModelAnalysis) -> Findings:
    if ev.task.kind == "multilabel" or not ev.task.has_predictions:
        return
    outcomes, support = ev.sample.outcomes, ev.sample.support
    commonest, accuracy = int(support.argmax()), ev["accuracy"].value
    if np.count_nonzero(support) < 2 or accuracy > support[commonest] / support.sum() + 1e-12:
        return
    message = (
        f"Accuracy ({percent(accuracy)}) is no better than always answering "
        f"{class_name(ev, commonest)} ({percent(support[commonest] / support.sum())}). "
    )
    if ev.task.kind == "binary":
        rare = 1 - commonest
        figure = "specificity" if ev.task.positive == commonest else "recall"
        message += (
            f"The model found {amount(outcomes.tp[rare])} of {amount(support[rare])} "
            f"{class_name(ev, rare)} rows: look at {figure}."
        )
    else:
        message += "Look at balanced accuracy, and at each class's recall."
    yield Finding("accuracy_no_better_than_majority", message)


def _auc_reading(ev: ModelAnalysis) -> Findings:
    key = next((key for key in ("roc_auc", "roc_auc_macro") if key in ev), None)
    if key is None or isnan(
        (auc := ev["roc_auc_ovr" if ev.task.kind == "multiclass" else key]).value
    ):
        return
    stated = f"ROC AUC is {auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f})"
    if auc.value >= 1 - 1e-12:
        yield Finding(
            "auc_perfect",
            "ROC AUC is 1: every positive scores above every negative. That is rare on real "
            "data, so check that the truth has not leaked into the model's inputs.",
        )
    elif auc.high < 0.5:
        cause = "the positive class" if key == "roc_auc" else "the classes of the score columns"
        yield Finding(
            "auc_below_chance",
            f"{stated}, worse than guessing (0.5). The scores may be reversed, or {cause} mixed "
            "up: a higher score must mean more likely.",
        )
    elif auc.low <= 0.5:
        flipped = f" If low scores mean positive, negate them or change {option('pos_label')}."
        yield Finding(
            "auc_near_chance",
            f"{stated}, so these rows cannot tell the scores from guessing (0.5)."
            + flipped * (auc.value < 0.4 and key == "roc_auc"),
        )
    elif auc.high < 0.9 and key == "roc_auc":
        positive = class_name(ev, ev.task.positive or 0)
        yield Finding(
            "auc_better_than_chance",
            f"{stated}: better than guessing, though far from perfect. A random {positive} row "
            f"outscores a random other row {percent(auc.value)} of the time.",
        )


def _hard_labels(ev: ModelAnalysis) -> Findings:
    if "roc_auc" in ev and (ranking := ev.sample.ranking).distinct == 2 and (ev.rows or 0) > 4:
        yield Finding(
            "hard_labels_as_scores",
            f"The scores take only two values, {ranking.lowest:g} and {ranking.highest:g}, so "
            "they look like predicted labels and the curves have one point. Give the model's "
            f"probabilities as {option('y_score')}, or these as {option('y_pred')}.",
        )


def _absent_classes(ev: ModelAnalysis) -> Findings:
    support = ev.sample.support
    if ev.task.has_predictions:
        unpredicted = (ev.sample.outcomes.flagged == 0) & (support > 0)
        if names := _names(ev, unpredicted, "or"):
            yield Finding(
                "class_never_predicted",
                f"The model never predicts {names}, which the truth has in "
                f"{counted(support[unpredicted].sum(), 'row')}. Precision is undefined there, and "
                "averages of it leave that out.",
            )
    if names := _names(ev, support == 0, "or"):
        yield Finding(
            "class_never_true",
            f"No row is truly {names}. Recall and AUC are undefined there, and "
            "averages of them leave that out.",
        )


def _unnamed_positive(ev: ModelAnalysis) -> Findings:
    if ev.task.kind == "binary" and ev.pos_label is None:
        yield Finding(
            "positive_class_not_named",
            f"No positive class is named, so figures are given for {listing(ev.labels)} in turn. "
            f"Name one, as in {option('pos_label', ev.labels[-1])}, to get its precision and "
            "recall as the main figures.",
        )


def _dropped_rows(ev: ModelAnalysis) -> Findings:
    if dropped := ev.rows_dropped:
        share = dropped / (dropped + (ev.rows or 0))
        yield Finding(
            "rows_dropped",
            f"Dropped {plural(dropped, 'row')} ({percent(share)}) with a missing value. The "
            "figures hold for them only if they are like the rest.",
        )


def _few_units(ev: ModelAnalysis) -> Findings:
    if not (units := ev.sample.design.unit_count):
        return
    rows, by_class = "rows", ev.sample.units_by_class()
    if units >= _FEW_ROWS and by_class is not None:
        rarest = int(np.where(by_class > 0, by_class, units).argmin())
        rows, units = f"{class_name(ev, rarest)} rows", by_class[rarest] or units
    if units < _FEW_ROWS:
        yield Finding(
            "few_units",
            f"The {rows} come from only {plural(units, 'subject')}, so the intervals are rough and "
            "may be too narrow. More subjects would help more than more rows of each.",
        )


def _small_classes(ev: ModelAnalysis) -> Findings:
    sample = ev.sample
    rows = sample.effective_support
    few = (rows > 0) & (rows < _FEW_ROWS - 1e-9)
    if not few.any():
        return
    if np.count_nonzero(few) == 1:
        size = f"only {plural(round(rows[few][0]), 'row')}"
    else:
        size = f"fewer than {_FEW_ROWS} rows each"
    yield Finding(
        "small_sample",
        f"The figures for {_names(ev, few, 'and')} rest on {'the worth of ' * sample.weighted}"
        f"{size}, so they are rough: go by the intervals, not the values.",
    )


def _worse_slices(ev: ModelAnalysis) -> Findings:
    if ev.slices:
        yield from slice_findings(ev)


def _basis(ev: ModelAnalysis) -> str:
    """What goes after a total or share that is not of the rows as they were seen."""
    if ev.task.prevalence is not None:
        return " at this prevalence"
    return " by weight" * ev.sample.weighted


def _imbalance(ev: ModelAnalysis) -> Findings:
    support = ev.sample.support
    if ev.task.kind != "binary" or not 0 < (share := support.min() / support.sum()) < _RARE_SHARE:
        return
    rare, scored = int(support.argmin()), ev.task.has_scores
    risk, advice = "most alarms are false", "its precision and recall"
    if ev.task.positive == 1 - rare:
        risk, advice = "most all-clears are wrong", "specificity and NPV"
    elif scored:
        advice = "the precision-recall curve beside ROC"
    yield Finding(
        "imbalanced",
        f"Only {percent(share)} of the rows are {class_name(ev, rare)}{_basis(ev)}, so "
        f"accuracy{' and ROC AUC' * scored} can look good while {risk}. Read {advice}.",
    )


def _lopsided_errors(ev: ModelAnalysis) -> Findings:
    if (positive := ev.task.positive) is None or not ev.task.has_predictions:
        return
    counts, squares = ev.sample.outcomes.pick(positive), ev.sample.outcome_squares.pick(positive)
    fp, fn = counts.fp.item(), counts.fn.item()
    clear = abs(fp - fn) > 3 * np.sqrt(squares.fp + squares.fn)
    if not clear or max(fp, fn) < _LOPSIDED_RATIO * min(fp, fn):
        return
    alarms, misses = counted(fp, "false positive"), counted(fn, "false negative")
    kinds = [f"{alarms} (type I errors)", f"{misses} (type II)"]
    if fn > fp:
        kinds = [f"{misses} (type II errors)", f"{alarms} (type I)"]
    kind, move = ("misses", "lower") if fn > fp else ("false alarms", "higher")
    movable = ev.task.has_scores and not ev.provenance.tuning
    advice = f" If they are the costly kind, try a {move} threshold." * movable
    yield Finding(
        f"false_{'negatives' if fn > fp else 'positives'}_dominate",
        f"Most mistakes{_basis(ev)} are {kind}: {' against '.join(kinds)}.{advice}",
    )


def _calibration(ev: ModelAnalysis) -> Findings:
    if "ece" not in ev or ev.task.improper:
        return
    if ev.task.positive is not None and ev.sample.ranking.distinct <= 2:
        return
    limit = _POOR_CALIBRATION
    if ev.task.positive is not None:
        # With a rare class, a small gap is a large error.
        limit = min(limit, 0.5 * ev.sample.support.min() / ev.sample.support.sum())
    if (error := ev["ece"]).value > limit > 0 and error.low > limit:
        yield Finding(
            "poor_calibration",
            f"The probabilities are off by {100 * error.value:.2g} percentage points on average "
            "from how often they come true. Recalibrate them before reading them as risks; the "
            "ranking is not affected.",
        )
