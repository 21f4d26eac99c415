"""Notes on what was assumed about the input."""

from __future__ import annotations

from collections.abc import Sequence

from truepos._errors import option, quote
from truepos._message import Note
from truepos._report.language import _, ngettext
from truepos._report.sentences.registry import sentence, wording
from truepos._report.sentences.words import (
    names,
    paragraph,
    with_commas,
)
from truepos._types import Label


@wording
def cut_at_half() -> str:
    return _("No threshold was given, so the probabilities are cut at 0.5.")


@wording
def not_cut() -> str:
    return paragraph(
        _("The scores are not probabilities and no threshold was given, so there is no matrix."),
        _("For one, give {threshold}, or {logit} for logits.").format(
            threshold=option("threshold"), logit=option("score_type", "logit")
        ),
    )


@wording
def columns_ranked_as_given() -> str:
    return _(
        "The scores are not probabilities, so each class's AUC ranks its column as it is. With "
        "{logit}, a softmax comes first."
    ).format(logit=option("score_type", "logit"))


@wording
def columns_not_ranked() -> str:
    return _(
        "The scores are not probabilities, and a softmax would change their AUC, so curves and "
        "their areas are left out. Give {logit} for logits, or {as_given} to rank each column as "
        "it is."
    ).format(logit=option("score_type", "logit"), as_given=option("score_type", "as_given"))


@wording
def highest_score_predicted() -> str:
    return _("Each row is predicted as its highest scored class.")


@wording
def weightless_rows(rows: int) -> str:
    return ngettext(
        "Left out {rows:,} row with a weight or count of 0.",
        "Left out {rows:,} rows with a weight or count of 0.",
        rows,
    ).format(rows=rows)


@wording
def emptied(role: str, column: str, values: Sequence[Label]) -> str:
    words = {
        "by": _("No row is left where {column} is {values}, so there are no figures there."),
        "truth": _("No row is left whose true class is {values}."),
        "fold": _("No row is left of the fold {values}."),
        "repeat": _("No row is left of the repeat {values}."),
    }[role]
    return words.format(column=column, values=names(values, 12, either=True))


@wording
def paired_by_name(pairs: Sequence[tuple[str, str]]) -> str:
    both = [_("{pred} with {score}").format(pred=quote(p), score=quote(s)) for p, s in pairs]
    return _("Labels and scores were paired by name: {pairs}.").format(pairs=with_commas(both))


@wording
def method_of_models(method: str) -> str:
    words = _("{option} is for each model's own intervals, and not for the differences.")
    return words.format(option=option("method", method))


@wording
def for_models(models: Sequence[str], note: Note) -> str:
    return _("For {models}: {note}").format(models=names(models), note=sentence(note))


@wording
def thinned_curve(thresholds: int) -> str:
    template = _("Thinned from {thresholds:,} thresholds. As CSV with no --points, all are kept.")
    return template.format(thresholds=thresholds)


@wording
def pointwise_limits() -> str:
    return _("The limits are pointwise: each holds for its own row, not for the curve.")
