"""What a figure means, in everyday words and with this data's numbers."""

from __future__ import annotations

from collections.abc import Iterable
from math import isnan

from truepos._analysis.model import ModelAnalysis
from truepos._report.charts.scene import Subject
from truepos._report.figures import figure
from truepos._report.language import _, ngettext
from truepos._report.model import Detail, Terms, Words
from truepos._report.sentences.words import amount, class_name, percent
from truepos.metrics._registry import find


def glossed(key: str) -> Words:
    """A metric's title, with any everyday words for it."""
    glosses = {
        "accuracy": _("right overall"),
        "precision": _("flags that are right"),
        "recall": _("found; also called sensitivity"),
        "specificity": _("negatives cleared"),
        "npv": _("all-clears that are right"),
        "f1": _("precision and recall in one"),
        "mcc": _("all four counts in one"),
        "flagged_share": _("of all rows"),
        "roc_auc": _("how well the scores rank"),
        "average_precision": _("precision over all thresholds"),
    }
    return Words(_(find(key).title), glosses.get(key, ""))


def definitions(keys: Iterable[str]) -> Terms:
    pairs = [(_(metric.title), _(metric.description)) for metric in map(find, keys)]
    return Terms(pairs, "aside", detail=Detail.PAGE)


def meaning(model: ModelAnalysis, key: str) -> str:
    """A sentence, or else the metric's definition."""
    value, positive = model[key].value, model.task.positive
    if isnan(value):
        return _("Undefined: {reason}.").format(reason=model[key].reason)
    values: dict[str, str] = {}
    if positive is not None:
        values["positive"] = class_name(model, positive)
    if key == "f1":
        for part in ("precision", "recall"):
            share = model[part].value
            values[part] = _("undefined") if isnan(share) else percent(share)
    elif key == "average_precision":
        values["prevalence"] = percent(Subject("", model).prevalence)
    if key in ("accuracy", "precision", "recall", "specificity") and not (
        model.sample.weighted or model.folds
    ):
        return _in_rows(model, key, values)
    if (words := _sentences().get(key)) is None:
        return _(find(key).description)
    return words.format(share=percent(value), value=figure(value), **values)


def _in_rows(model: ModelAnalysis, key: str, values: dict[str, str]) -> str:
    """Weights are not rows, so these are only for data without them."""
    counts = model.sample.outcomes.pick(model.task.positive or 0)
    if key == "accuracy":
        part, whole = model.sample.outcomes.tp.sum(), model.sample.support.sum()
        words = ngettext(
            "The model is right on {part} of the {whole} row.",
            "The model is right on {part} of the {whole} rows.",
            whole,
        )
    elif key == "precision":
        part, whole = counts.tp, float(counts.flagged)
        words = ngettext(
            "The model is right on {part} of the {whole} row that it flags as {positive}.",
            "The model is right on {part} of the {whole} rows that it flags as {positive}.",
            whole,
        )
    elif key == "recall":
        part, whole = counts.tp, float(counts.positives)
        words = ngettext(
            "The model finds {part} of the {whole} row that truly is {positive}.",
            "The model finds {part} of the {whole} rows that truly are {positive}.",
            whole,
        )
    else:
        part, whole = counts.tn, float(counts.negatives)
        words = ngettext(
            "The model clears {part} of the {whole} row that is not {positive}.",
            "The model clears {part} of the {whole} rows that are not {positive}.",
            whole,
        )
    return words.format(part=amount(float(part)), whole=amount(float(whole)), **values)


def _sentences() -> dict[str, str]:
    return {
        "accuracy": _("The model is right on {share} of the rows."),
        "precision": _("The model is right on {share} of the rows that it flags as {positive}."),
        "recall": _("The model finds {share} of the rows that truly are {positive}."),
        "specificity": _("The model clears {share} of the rows that are not {positive}."),
        "f1": _(
            "Blends precision ({precision}) and recall ({recall}); it is high only when both are."
        ),
        "average_precision": _(
            "Going down the scores, {share} of the flags so far are right on average; guessing "
            "gives about {prevalence}."
        ),
        "mcc": _(
            "The correlation of prediction with truth is {value}, where guessing gives 0 and no "
            "mistakes give 1."
        ),
        "kappa": _(
            "Agreement with the truth beyond chance is {value}, where guessing gives 0 and no "
            "mistakes give 1."
        ),
        "kappa_quadratic": _(
            "Agreement with part credit for near misses is {value}, where guessing gives 0 and no "
            "mistakes give 1."
        ),
        "adjusted_rand": _(
            "Agreement on which rows belong together is {value}, where guessing gives 0 and no "
            "mistakes give 1."
        ),
        "roc_auc": _(
            "A random {positive} row outscores a random other row {share} of the time; guessing "
            "gives 50%."
        ),
        "roc_auc_ovr": _(
            "On average, a random row of a class outscores a random other row {share} of the "
            "time; guessing gives 50%."
        ),
        "roc_auc_macro": _(
            "On average, a random row with a label outscores a random other row {share} of the "
            "time; guessing gives 50%."
        ),
        "log_loss": _(
            "How surprised the model is by the truth, on average. Lower is better, and 0 is "
            "perfect."
        ),
        "ks": _(
            "The best threshold flags the two classes at rates {share} apart; guessing gives 0."
        ),
        "balanced_accuracy": _(
            "If every class were equally common, the model would be right on {share} of the rows."
        ),
        "f1_macro": _(
            "Blending how much of a class is found with how often it is rightly named gives "
            "{share} on average; rare classes count in full."
        ),
        "f1_micro": _(
            "Precision and recall blended over all decisions come to {share}; common labels count "
            "for more."
        ),
        "top_3_accuracy": _(
            "The true class is among the three highest scored in {share} of the rows."
        ),
        "average_precision_macro": _(
            "Going down a label's scores, {share} of the flags so far are right on average."
        ),
        "subset_accuracy": _("Every label is right at once in {share} of the rows."),
        "hamming_loss": _("Of all yes-or-no decisions, {share} are wrong. Lower is better."),
        "matched_accuracy": _(
            "With clusters and classes paired one to one, {share} of the rows match."
        ),
        "purity": _("Of all rows, {share} belong to their cluster's commonest class."),
        "nmi": _(
            "Clusters and classes share {share} of their information; unrelated ones share none."
        ),
    }
