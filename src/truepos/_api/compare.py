"""From several models' predictions to a comparison."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from re import Pattern
from typing import Literal

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.folds import cross_validated
from truepos._analysis.intervals.methods import reachable_keys, refuse_idle_method
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.reference import with_reference
from truepos._api.arguments import Data, Models, Seed
from truepos._api.comparison import Comparison
from truepos._api.evaluate import checked_options
from truepos._data.arguments import ByLabel, Column, Columns, LabelLike
from truepos._load import load_models
from truepos._load.adapting import adapted
from truepos._load.request import Request
from truepos._message import Message
from truepos._types import MissingPolicy
from truepos.metrics._records import Metric


def compare(
    y_true: Columns | None = None,
    y_pred: Models | None = None,
    *,
    y_score: Models | None = None,
    correct: Models | None = None,
    data: Data | None = None,
    labels: Iterable[LabelLike] | None = None,
    pos_label: LabelLike | None = None,
    threshold: float | Mapping[str, float] | None = None,
    sample_weight: Column | None = None,
    counts: Column | Literal[False] | None = None,
    strata: Columns | None = None,
    by: Columns | None = None,
    reference: Mapping[str, LabelLike] | None = None,
    unit: Column | None = None,
    fold: Column | None = None,
    repeat: Column | None = None,
    model: Column | None = None,
    key: Column | None = None,
    baseline: str | None = None,
    primary: str | Metric | None = None,
    missing: MissingPolicy = "raise",
    task: Literal["multiclass", "multilabel", "spans"] | None = None,
    score_type: Literal["probability", "logit", "confidence", "reversed", "as_given"] | None = None,
    ignore: LabelLike | Iterable[LabelLike | None] | None = None,
    invalid: Literal["wrong"] | None = None,
    extract: str | Pattern[str] | None = None,
    rename: ByLabel[LabelLike] | None = None,
    ignore_case: bool | None = None,
    label_sep: str | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: Seed = 0,
    method: str | None = None,
) -> Comparison:
    """Compares two or more models on the same rows. One of them is the baseline.

    The arguments that are not described here are those of `evaluate`, but for `matrix`, which does
    not say which rows a model got right. See docs/comparing.md for how the models are named and
    tested.

    Args:
        y_pred: A dict from each model's name to its predicted labels.
        y_score: A dict from each model's name to its scores. A name may be in both dicts.
        correct: A dict from each model's name to its grades; with `data`, a list of columns.
        data: Where the rows are. With it, `y_pred` and `y_score` are lists of columns, or dicts
            from names to columns. A multiclass model's scores are a pattern such as `"old_*"`, or a
            list of columns. Several files that each hold one model's output are each a model.
        threshold: One for every model's scores, or a dict by model.
        model: In a long table, which has a row for each case and model, the column that says whose
            row it is. `y_pred` and `y_score` are then as in `evaluate`.
        key: The cases' id, by which the rows of a long table, or of files, are matched.
        baseline: The model that the others are set against. By default it is the first, and it must
            be named if `y_pred` and `y_score` start with different models. `"y_pred"` or
            `"y_score"` stands for the first model of that argument.
        primary: The metric of the verdict and the ranking. By default it is ROC AUC if every model
            has scores, and otherwise accuracy.
        missing: `"drop"` leaves a row out for every model when any value in it is missing. With
            `"reweight"`, the strata cross every model's predictions.
        task: As in `evaluate`, but not `"clustering"`.
        method: The method of each model's own intervals. Differences keep their paired tests.

    Returns:
        A `Comparison`, which computes each figure when it is first read.

    Raises:
        InputError: There are fewer than two models, or the input cannot be evaluated.

    Example:
        >>> import truepos
        >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
        >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
        >>> diff["new"]["roc_auc"].value
        0.25
    """
    arguments = adapted(locals(), compared=True)
    # Each model gets its threshold once the models are known.
    settings, choices = checked_options(arguments | {"threshold": None})
    request = Request.of(arguments, compared=True)
    samples, provenance = load_models(
        request, choices, arguments["threshold"], arguments["baseline"]
    )
    settings = with_reference(settings, reference, next(iter(samples.values())))
    if settings.method is not None:
        provenance = provenance.with_note(Message("method_of_models", method=settings.method))
    analyses = {
        name: ModelAnalysis(*cross_validated(sample, settings, provenance.of_model(name)))
        for name, sample in samples.items()
    }
    if settings.method is not None and not any(m.settings.scheme for m in analyses.values()):
        keys = [key for sample in samples.values() for key in reachable_keys(sample.task)]
        refuse_idle_method(settings.method, keys)
    return Comparison(ComparisonAnalysis(analyses).judged_by(primary))
