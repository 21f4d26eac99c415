"""From several models' predictions to a comparison."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.folds import cross_validated
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.reference import with_reference
from truepos._analysis.settings import Settings
from truepos._api.comparison import Comparison
from truepos._data.inference import Choices
from truepos._data.meanings import Meanings
from truepos._data.roles import by_role
from truepos._engine.models import load_models
from truepos._engine.request import Request
from truepos._io.opening import as_files
from truepos._types import Label, MissingPolicy
from truepos.metrics._records import Metric


def compare(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    labels: Iterable[Any] | None = None,
    pos_label: Any = None,
    threshold: float | Mapping[str, float] | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    by: Any = None,
    reference: Mapping[str, Any] | None = None,
    unit: Any = None,
    fold: Any = None,
    repeat: Any = None,
    primary: str | Metric | None = None,
    missing: MissingPolicy = "raise",
    task: Literal["multiclass"] | None = None,
    score_type: Literal["logit", "confidence", "reversed"] | None = None,
    ignore: Label | Iterable[Label | None] | None = None,
    invalid: Literal["wrong"] | None = None,
    rename: Mapping[Any, Label] | None = None,
    ignore_case: bool = False,
    label_sep: str | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: Any = 0,
) -> Comparison:
    """Compares two or more models on the same rows. The first is the baseline.

    Args:
        y_pred: A dict from each model's name to its predicted labels.
        y_score: A dict from each model's name to its scores. A name may be in both dicts.
        data: A frame, path, glob, Files, iterable of batches or Dask frame. With it,
            `y_pred` and `y_score` are lists of columns, or dicts from names to columns. A
            multiclass model's scores are a pattern such as `"old_*"`, or a list of columns.
        threshold: One for every model's scores, or a dict by model.
        primary: The metric of the verdict and the ranking. By default it is ROC AUC if every
            model has scores, and otherwise accuracy.
        missing: "drop" leaves a row out for every model when any value in it is missing.

    The other arguments are those of `evaluate`.
    """
    settings = Settings.checked(confidence_level, n_resamples, rng)
    meanings = Meanings.checked(locals(), from_files=as_files(data) is not None)
    choices = Choices.checked(labels, pos_label, None, meanings)
    request = Request(by_role(locals()), data, missing, compared=True)
    samples, provenance = load_models(request, choices, threshold)
    settings = with_reference(settings, reference, next(iter(samples.values())))
    analyses = {
        name: ModelAnalysis(*cross_validated(s, settings, provenance))
        for name, s in samples.items()
    }
    # Two arguments do not show which model was named first.
    scored = {sample.task.has_scores for sample in samples.values()}
    return Comparison(
        ComparisonAnalysis(analyses, order_assumed=len(scored) > 1).judged_by(primary)
    )
