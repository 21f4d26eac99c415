"""The main entry: from predictions to an evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from truepos._analysis.folds import cross_validated
from truepos._analysis.methods import checked_method, reachable_keys, refuse_idle_method
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.reference import with_reference
from truepos._analysis.settings import Settings
from truepos._api.evaluation import Evaluation
from truepos._data.inference import Choices
from truepos._data.meanings import Meanings
from truepos._data.roles import by_role
from truepos._engine.models import load_model
from truepos._engine.provenance import Provenance
from truepos._engine.request import Request
from truepos._engine.sample import Sample
from truepos._engine.summarised import from_matrix, from_score_counts
from truepos._errors import InputError, option
from truepos._io.opening import as_files
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.score_counts import ScoreCounts
from truepos._types import Label, MissingPolicy


def evaluate(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    labels: Iterable[Any] | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    by: Any = None,
    reference: Mapping[str, Any] | None = None,
    unit: Any = None,
    fold: Any = None,
    repeat: Any = None,
    missing: MissingPolicy = "raise",
    task: Literal["multiclass", "clustering"] | None = None,
    score_type: Literal["logit", "confidence", "reversed"] | None = None,
    ignore: Label | Iterable[Label | None] | None = None,
    invalid: Literal["wrong"] | None = None,
    rename: Mapping[Any, Label] | None = None,
    ignore_case: bool = False,
    label_sep: str | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: Any = 0,
    method: str | None = None,
) -> Evaluation:
    """Evaluates predicted labels, scores or both against the truth.

    Args:
        y_true: The true labels; a matrix of 0 and 1 for a multilabel task; or a ConfusionMatrix
            or ScoreCounts, alone.
        y_pred: The predicted labels.
        y_score: The positive class's score, or a matrix, frame or dict with one for each class.
        data: A frame, path, glob, Files, iterable of batches or Dask frame. With it, the
            arguments that hold a value for each row name its columns.
        labels: Every class, in the order to show; it also names the columns of a score matrix.
        pos_label: The positive class. It is inferred for booleans, {0, 1} and {-1, 1}.
        threshold: A score at or above it is predicted positive. Probabilities default to 0.5.
        sample_weight: Sampling weights; only their ratios matter.
        counts: How many times each row is repeated.
        by: One or more columns to slice by.
        reference: For a column of `by`, the slice that the others are set against, as in
            `{"sample": "train"}`. Gaps then refer to it and gain ratios, and slices gain "psi".
        unit: The subject of each row, where a subject has several.
        fold: The cross-validation fold in which each row was tested. A metric is then the mean
            over the folds, with Nadeau and Bengio's corrected interval.
        repeat: The repeat that each row's fold belongs to, in repeated cross-validation.
        missing: "drop" leaves out rows with a missing value, and reports how many.
        task: "multiclass" when several truth columns are one-hot; "clustering" when `y_pred`
            holds clusters, whose names mean nothing.
        score_type: "logit" for scores that a sigmoid or softmax makes probabilities;
            "confidence" for the probability of the predicted class; "reversed" when a low score
            means positive, so that a row is flagged at or below the threshold.
        ignore: True labels whose rows are left out and counted, such as `[-100]`; `[None]` for
            an empty cell. In a multilabel task only that cell is left out.
        invalid: "wrong" counts a prediction that is empty or no class as a miss for its true
            class and no class's false positive. The key "invalid_rate" is their share.
        rename: New names for the labels of the truth, the prediction and the score columns.
            Several to one merges classes, and adds up their scores.
        ignore_case: Whether labels match whatever their case and outer spaces.
        label_sep: The text between the labels of a cell that holds several. Cells that hold
            lists or sets need none.
        confidence_level: Of every interval.
        n_resamples: Of the bootstrap, where it is used.
        rng: The bootstrap's seed.
        method: An interval method, such as "clopper-pearson" or "bootstrap", for every metric
            that has it. The other metrics keep their default.

    Editing the data afterwards never changes the result. A vector of scores over 32 MiB is not
    copied: once it is edited, a figure that needs it raises InputError.
    """
    settings = Settings.checked(confidence_level, n_resamples, rng, checked_method(method))
    meanings = Meanings.checked(locals(), from_files=as_files(data) is not None)
    choices = Choices.checked(labels, pos_label, threshold, meanings)
    request = Request(by_role(locals()), data, missing)
    if isinstance(y_true, ConfusionMatrix | ScoreCounts):
        if sum(given is not None for given in (data, reference, *request.roles.values())) > 1:
            raise InputError(
                f"A {type(y_true).__name__} already holds its rows' totals. Pass it alone, or "
                "pass the rows themselves to use weights, slices or units."
            )
        if meanings.given:
            raise InputError(
                f"{option(meanings.given[0])} needs the rows, and only their totals are given. "
                "Leave it out, or give the rows themselves."
            )
        if isinstance(y_true, ConfusionMatrix):
            return _evaluation(from_matrix(y_true, choices), settings, Provenance())
        return _evaluation(from_score_counts(y_true, choices), settings, Provenance())
    # A confidence needs the predicted labels to be read at all.
    both = y_pred is not None and y_score is not None and score_type != "confidence"
    if both and threshold is not None:
        raise InputError(
            f"{option('y_pred')} and {option('threshold')} both say what is predicted. "
            "Leave one out."
        )
    sample, provenance = load_model(request, choices)
    return _evaluation(sample, with_reference(settings, reference, sample), provenance)


def _evaluation(sample: Sample, settings: Settings, provenance: Provenance) -> Evaluation:
    sample, settings, provenance = cross_validated(sample, settings, provenance)
    if settings.method is not None:
        refuse_idle_method(settings.method, reachable_keys(sample.task))
    return Evaluation(ModelAnalysis(sample, settings, provenance))
