"""Findings about the classes and the kinds of mistake."""

from __future__ import annotations

from collections.abc import Sequence

from truepos._errors import option
from truepos._message import Classes
from truepos._report.language import _, ngettext
from truepos._report.sentences.registry import finding
from truepos._report.sentences.words import (
    amount,
    class_names,
    names,
    paragraph,
    percent,
)
from truepos._types import Label


@finding
def accuracy_no_better_than_majority(
    accuracy: float, majority: Classes, share: float, minority: tuple[Classes, float, float] | None
) -> str:
    opening = _("Accuracy ({accuracy}) is no better than always answering {name} ({share}).")
    opening = opening.format(
        accuracy=percent(accuracy), name=class_names(majority), share=percent(share)
    )
    if minority is None:
        return paragraph(opening, _("Look at balanced accuracy, and at each class's recall."))
    rare, found, rows = minority
    advice = (
        _("The model found {found} of {rows} {name} rows: look at specificity.")
        if majority.positive
        else _("The model found {found} of {rows} {name} rows: look at recall.")
    ).format(found=amount(found), rows=amount(rows), name=class_names(rare))
    return paragraph(opening, advice)


@finding
def class_never_predicted(classes: Classes, rows: float) -> str:
    return paragraph(
        ngettext(
            "The model never predicts {names}, which the truth has in {rows} row.",
            "The model never predicts {names}, which the truth has in {rows} rows.",
            rows,
        ).format(names=class_names(classes, either=True), rows=amount(rows)),
        _("Precision is undefined there, and averages of it leave that out."),
    )


@finding
def class_never_true(classes: Classes) -> str:
    return _(
        "No row is truly {names}. Recall and AUC are undefined there, and averages of them leave "
        "that out."
    ).format(names=class_names(classes, either=True))


@finding
def positive_class_not_named(labels: Sequence[Label]) -> str:
    return _(
        "No positive class is named, so figures are given for {names} in turn. Name one, as in "
        "{example}, to get its precision and recall as the main figures."
    ).format(names=names(labels), example=option("pos_label", labels[-1]))


@finding
def imbalanced(share: float, rare: Classes, basis: str, scored: bool) -> str:
    if rare.positive is False:
        advice = _("Read specificity and NPV.")
        templates = {
            "rows": _(
                "Only {share} of the rows are {name}, so {figures} can look good while most "
                "all-clears are wrong."
            ),
            "weight": _(
                "Only {share} of the rows are {name} by weight, so {figures} can look good while "
                "most all-clears are wrong."
            ),
            "prevalence": _(
                "Only {share} of the rows are {name} at this prevalence, so {figures} can look "
                "good while most all-clears are wrong."
            ),
        }
    else:
        advice = (
            _("Read the precision-recall curve beside ROC.")
            if scored
            else _("Read its precision and recall.")
        )
        templates = {
            "rows": _(
                "Only {share} of the rows are {name}, so {figures} can look good while most "
                "alarms are false."
            ),
            "weight": _(
                "Only {share} of the rows are {name} by weight, so {figures} can look good while "
                "most alarms are false."
            ),
            "prevalence": _(
                "Only {share} of the rows are {name} at this prevalence, so {figures} can look "
                "good while most alarms are false."
            ),
        }
    figures = _("accuracy and ROC AUC") if scored else _("accuracy")
    opening = templates[basis].format(share=percent(share), name=class_names(rare), figures=figures)
    return paragraph(opening, advice)


@finding
def false_negatives_dominate(fp: float, fn: float, basis: str, move: str | None) -> str:
    opening = {
        "rows": _("Most mistakes are misses: {fn} (type II errors) against {fp} (type I)."),
        "weight": _(
            "Most mistakes by weight are misses: {fn} (type II errors) against {fp} (type I)."
        ),
        "prevalence": _(
            "Most mistakes at this prevalence are misses: {fn} (type II errors) against {fp} "
            "(type I)."
        ),
    }[basis].format(**_mistakes(fp, fn))
    return paragraph(opening, _move_threshold(move))


@finding
def false_positives_dominate(fp: float, fn: float, basis: str, move: str | None) -> str:
    opening = {
        "rows": _("Most mistakes are false alarms: {fp} (type I errors) against {fn} (type II)."),
        "weight": _(
            "Most mistakes by weight are false alarms: {fp} (type I errors) against {fn} (type II)."
        ),
        "prevalence": _(
            "Most mistakes at this prevalence are false alarms: {fp} (type I errors) against {fn} "
            "(type II)."
        ),
    }[basis].format(**_mistakes(fp, fn))
    return paragraph(opening, _move_threshold(move))


def _move_threshold(move: str | None) -> str:
    return {
        "lower": _("If they are the costly kind, try a lower threshold."),
        "higher": _("If they are the costly kind, try a higher threshold."),
        None: "",
    }[move]


def _mistakes(fp: float, fn: float) -> dict[str, str]:
    alarms = ngettext("{count} false positive", "{count} false positives", fp)
    misses = ngettext("{count} false negative", "{count} false negatives", fn)
    return {"fp": alarms.format(count=amount(fp)), "fn": misses.format(count=amount(fn))}
