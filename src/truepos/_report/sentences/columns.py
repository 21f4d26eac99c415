"""The headings of curves and lists of rows. In English they are the names that CSV has."""

from __future__ import annotations

from truepos._phrase import Phrase
from truepos._report.language import _

_NAMES = {
    Phrase("threshold"),
    Phrase("slice"),
    Phrase("file"),
    Phrase("row"),
    Phrase("change"),
    Phrase("true"),
    Phrase("baseline"),
    Phrase("predicted"),
    Phrase("score"),
    Phrase("tp"),
    Phrase("fp"),
    Phrase("fn"),
    Phrase("tn"),
    Phrase("tpr"),
    Phrase("fpr"),
    Phrase("fnr"),
    Phrase("recall"),
    Phrase("precision"),
    Phrase("specificity"),
    Phrase("accuracy"),
    Phrase("flagged_share"),
    Phrase("gap"),
    Phrase("lift"),
    Phrase("score_from"),
    Phrase("score_to"),
    Phrase("rows"),
    Phrase("positives"),
    Phrase("negatives"),
    Phrase("mean_score"),
    Phrase("observed"),
    Phrase("group"),
    Phrase("positive_rate"),
    Phrase("net_benefit"),
    Phrase("treat_all"),
    Phrase("treat_none"),
    Phrase("answered_share"),
    Phrase("answered"),
    Phrase("wrong"),
}


def column_title(name: str) -> str:
    stem, _mark, suffix = name.rpartition("_")
    limits = {"low": _("{name}_low"), "high": _("{name}_high"), "sd": _("{name}_sd")}
    if stem in _NAMES and suffix in limits:
        return limits[suffix].format(name=_(stem))
    return _(name) if name in _NAMES else name
