"""The main entry: from predictions to an evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from re import Pattern
from typing import Any, Literal

from truepos._analysis.folds import cross_validated
from truepos._analysis.intervals.methods import checked_method, reachable_keys, refuse_idle_method
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.reference import with_reference
from truepos._analysis.settings import Settings
from truepos._api.arguments import Data, Seed
from truepos._api.evaluation import Evaluation
from truepos._data.arguments import ByLabel, Column, Columns, LabelLike
from truepos._data.inference.tasks import Choices
from truepos._data.labels.options import Meanings
from truepos._engine.sample import Sample
from truepos._engine.summarised import from_matrix, from_score_counts
from truepos._errors import InputError, option
from truepos._io.files import Files
from truepos._io.opening import as_files
from truepos._load import load_model
from truepos._load.adapting import adapted
from truepos._load.provenance import Provenance
from truepos._load.request import Request
from truepos._summaries.confusion import ConfusionMatrix
from truepos._summaries.score_counts import ScoreCounts
from truepos._types import MissingPolicy


def evaluate(
    y_true: Columns | ConfusionMatrix | ScoreCounts | Literal[False] | None = None,
    y_pred: Columns | None = None,
    *,
    y_score: Columns | None = None,
    correct: Column | None = None,
    data: Data | None = None,
    matrix: str | PathLike[str] | Files | None = None,
    transpose: bool = False,
    labels: Iterable[LabelLike] | None = None,
    pos_label: LabelLike | None = None,
    threshold: float | ByLabel[float] | None = None,
    sample_weight: Column | None = None,
    counts: Column | Literal[False] | None = None,
    strata: Columns | None = None,
    by: Columns | None = None,
    reference: Mapping[str, LabelLike] | None = None,
    unit: Column | None = None,
    fold: Column | None = None,
    repeat: Column | None = None,
    missing: MissingPolicy = "raise",
    task: Literal["multiclass", "multilabel", "clustering", "spans"] | None = None,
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
) -> Evaluation:
    """Evaluates predicted labels, scores or both against the truth.

    Rows match by position, and pandas indexes that hold the same cases in another order are
    refused. Editing the data afterwards never changes the result. A vector of scores over 32 MiB is
    not copied, so once it is edited, a figure that needs it raises `InputError`.

    See docs/your-data.md for the option that each shape of data needs, and
    docs/labels-and-scores.md for how values are read.

    Args:
        y_true: The true labels, or a matrix, frame or dict of 0 and 1 for a multilabel task. It may
            also be a `ConfusionMatrix` or `ScoreCounts`, with no other values for rows.
            False says that there is no truth, which leaves the share flagged and PSI.
        y_pred: The predicted labels. Beside one true class, a list of classes is a ranking: the
            first is the prediction, and keys such as `top_3_accuracy` come from the order.
        y_score: The positive class's score, or a matrix, frame or dict with one for each class.
        correct: Whether each row is right, where the rows are already graded. It takes the place
            of the truth and the prediction, and gives `accuracy` and `error_rate`.
        data: Where the rows are. With it, the arguments that hold a value for each row name its
            columns. The truth, or both the prediction and the score, may be left out where the
            columns leave one reading. See docs/your-data.md and docs/scale.md.
        matrix: A file that holds a confusion matrix, in place of rows; see docs/file-formats.md.
        transpose: Whether the rows of `matrix` are the predictions, and not the truth.
        labels: Every class, in the order to show; by default they are sorted. It also names the
            columns of a score matrix.
        pos_label: The positive class of two. It is inferred for booleans, {0, 1} and {-1, 1}.
        threshold: A score at or above it is predicted positive. Probabilities default to 0.5. A
            dict gives one for each label of a multilabel task. It cannot go with `y_pred`.
        sample_weight: Sampling weights. Only their ratios matter.
        counts: How many times each row is repeated. `False` says that each row is one case, in a
            table that looks like one of counts.
        strata: The groups within which the rows were sampled, as in R's `svydesign`. It takes what
            `by` takes, and several are crossed. See docs/few-labels.md.
        by: A column to slice by, or a list, dict or frame of them. Names may ask for bins, periods
            or crossed columns, as in `"age:18,65"` or `{"age:q5": ages}`; see docs/slices.md. A
            column given without a name is called `by`, and several are `by_1`, `by_2` and so on.
        reference: For a column of `by`, the slice that the others are set against, as in
            `{"sample": "train"}`. Gaps then refer to it and gain ratios, and slices gain `psi`.
        unit: The subject of each row, where a subject has several rows. The intervals then allow
            for rows of one subject being alike.
        fold: The cross-validation fold in which each row was tested. A metric is then the mean over
            the folds, with Nadeau and Bengio's corrected interval.
        repeat: With `fold`, the repeat of a repeated cross-validation. Without it, the retraining,
            such as a seed, that gave each row; `unit` then names the cases, and intervals allow
            for both.
        missing: `"raise"` refuses a missing value. `"drop"` leaves out the rows that have one, and
            reports how many. `"reweight"` lets rows with no truth count too: the labelled rows
            stand for all the rows with their prediction, band of the score and `strata`.
        task: `"clustering"` when `y_pred` holds clusters, whose names mean nothing. Other tasks
            are inferred, but `"multiclass"` says that a row has one class, even in one-hot columns,
            and `"multilabel"` that it may have several. `"spans"` scores entities, where each row
            is a sentence's list of tags in BIO, IOB1 or BIOES; see docs/guide-training-loops.md.
        score_type: `"logit"` for scores that a sigmoid or softmax makes probabilities;
            `"confidence"` for the probability of the predicted class; `"reversed"` when a low score
            means positive, so that a row is flagged at or below the threshold. `"probability"`
            takes them for the classes' probabilities, and `"as_given"` ranks scores on any scale
            as they are, whatever the data suggest.
        ignore: True labels whose rows are left out and counted, such as `[-100]`, or `[None]` for
            an empty cell. In a multilabel task only that cell is left out.
        invalid: `"wrong"` counts a prediction that is empty or no class as a miss for its true
            class and no class's false positive. The key `invalid_rate` is their share.
        extract: A regular expression that finds the answer in a reply. The prediction is its first
            group, in its last match. No match is an invalid answer, as with `invalid="wrong"`.
        rename: New names for the labels of the truth, the prediction and the score columns.
            Renaming several to one merges those classes, and adds up their scores.
        ignore_case: Whether labels and slice values that differ only in case are one. Until it is
            said, such values are refused.
        label_sep: The text between the labels of a cell that holds several. Cells that hold lists
            or sets need none.
        confidence_level: The confidence level of all intervals, between 0 and 1.
        n_resamples: The resamples of `method="bootstrap"` and of `Evaluation.on_new_data`.
        rng: The seed of those resamples, of a plan's trials and of the split in `weak_slices`. A
            NumPy `Generator` or None draws one.
        method: An interval method, such as `"clopper-pearson"` or `"bootstrap"`, for every metric
            that has it. The other metrics keep their default. See docs/statistics.md.

    Returns:
        An `Evaluation`, which computes each figure when it is first read.

    Raises:
        InputError: The input cannot be evaluated, or two options contradict each other.

    Example:
        >>> import truepos
        >>> truth = ["ill", "ill", "ill", "ill", "well", "well", "well", "well"]
        >>> risk = [0.9, 0.8, 0.6, 0.3, 0.7, 0.4, 0.2, 0.1]
        >>> ev = truepos.evaluate(truth, y_score=risk, pos_label="ill")
        >>> print(ev["recall"])
        0.75 (0.3006 to 0.9544, wilson)
    """
    arguments = adapted(locals())
    settings, choices = checked_options(arguments)
    request, meanings = Request.of(arguments), choices.meanings
    if transpose and matrix is None:
        raise InputError(
            f"{option('transpose')} turns a saved matrix. Give the file as {option('matrix')}."
        )
    if matrix is not None:
        from truepos._load.saved_matrix import load_matrix

        _refuse_rows(option("matrix"), [data, reference, *request.roles.values()], meanings)
        totals, labels, pos_label, provenance = load_matrix(
            matrix, transpose, choices.labels, pos_label
        )
        choices = Choices.checked(labels, pos_label, choices.threshold, meanings)
        return _evaluation(from_matrix(totals, choices), settings, provenance)
    if isinstance(y_true, ConfusionMatrix | ScoreCounts):
        others = [values for values in request.roles.values() if values is not y_true]
        _refuse_rows(f"A {type(y_true).__name__}", [data, reference, *others], meanings)
        if isinstance(y_true, ConfusionMatrix):
            return _evaluation(from_matrix(y_true, choices), settings, Provenance())
        return _evaluation(from_score_counts(y_true, choices), settings, Provenance())
    # A confidence needs the predicted labels to be read at all.
    both = request.roles["pred"] is not None and request.roles["score"] is not None
    if both and meanings.score_type != "confidence" and threshold is not None:
        raise InputError(
            f"{option('y_pred')} and {option('threshold')} both say what is predicted. "
            "Leave one out."
        )
    sample, provenance = load_model(request, choices)
    return _evaluation(sample, with_reference(settings, reference, sample), provenance)


def checked_options(arguments: Mapping[str, Any]) -> tuple[Settings, Choices]:
    """What the arguments of `evaluate` say, apart from the rows."""
    level, resamples, rng = (arguments[name] for name in ("confidence_level", "n_resamples", "rng"))
    settings = Settings.checked(level, resamples, rng, checked_method(arguments["method"]))
    meanings = Meanings.checked(arguments, from_files=as_files(arguments["data"]) is not None)
    labels, pos_label, threshold = (
        arguments[name] for name in ("labels", "pos_label", "threshold")
    )
    return settings, Choices.checked(labels, pos_label, threshold, meanings)


def _refuse_rows(summary: str, row_arguments: Iterable[object], meanings: Meanings) -> None:
    """A summary of the rows takes nothing that needs the rows themselves."""
    if any(given is not None for given in row_arguments):
        raise InputError(
            f"{summary} already holds its rows' totals. Pass it alone, or "
            "pass the rows themselves to use weights, slices or units."
        )
    if meanings.given:
        raise InputError(
            f"{option(meanings.given[0])} needs the rows, and only their totals are given. "
            "Leave it out, or give the rows themselves."
        )


def _evaluation(sample: Sample, settings: Settings, provenance: Provenance) -> Evaluation:
    sample, settings, provenance = cross_validated(sample, settings, provenance)
    if settings.method is not None:
        refuse_idle_method(settings.method, reachable_keys(sample.task))
    return Evaluation(ModelAnalysis(sample, settings, provenance))
