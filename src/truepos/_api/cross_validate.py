"""From the results of scikit-learn's `cross_validate` to an evaluation or a comparison."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.folds import cross_validated
from truepos._analysis.model import ModelAnalysis
from truepos._api.compare import compare
from truepos._api.comparison import Comparison
from truepos._api.estimators import (
    class_scores,
    classes_of,
    dense,
    known_classes,
    refuse_other_outlier_labels,
    score_method,
)
from truepos._api.evaluate import evaluate
from truepos._api.evaluation import Evaluation
from truepos._data.arguments import Columns
from truepos._errors import InputError, listing, quote
from truepos._stats.cross_validation import Scheme
from truepos._types import Array, Label

_SCORE_METHODS = ("predict_proba", "decision_function")
_FOR_EACH_ROW = ("sample_weight", "counts", "unit", "by")
_FROM_THE_RESULTS = ("y_true", "y_pred", "y_score", "data", "fold", "repeat")


def from_cross_validate(
    results: Mapping[str, object], X: Columns, y: Columns, **options: Any
) -> Any:
    """Evaluates or compares over folds the estimators that `cross_validate` fitted.

    Each fold's estimator predicts its own test rows; nothing is trained again.

    Args:
        results: What `cross_validate` returned with `return_estimator=True` and
            `return_indices=True`. To compare models, a dict from each one's name to its results
            on the same splits, the baseline first.
        X: The features that `cross_validate` was given.
        y: The true labels that it was given.
        **options: Arguments of `evaluate` or `compare`, such as `pos_label` and `primary`.
            `sample_weight`, `counts`, `unit` and `by` have a value for each row of `X`.

    Returns:
        An `Evaluation` for one model's results, and a `Comparison` for a dict of them. Its rows
        are the test rows of one split after another.

    Raises:
        InputError: The results lack the estimators or the indices, or the models' splits differ.

    Example:
        >>> import truepos
        >>> from sklearn.model_selection import cross_validate
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[i] for i in range(30)], [0, 1, 1] * 10
        >>> run = cross_validate(GaussianNB(), X, y, return_estimator=True, return_indices=True)
        >>> list(truepos.from_cross_validate(run, X, y).folds)
        [1, 2, 3, 4, 5]
    """
    if taken := [name for name in _FROM_THE_RESULTS if name in options]:
        raise InputError(f"{taken[0]} comes from the results, X and y. Leave it out.")
    runs, truth = _runs(results), dense(y)
    splits = _shared_splits(runs, X, truth)
    for run in runs.values():
        refuse_other_outlier_labels(run["estimator"][0], truth)
    tested = np.concatenate(splits["test"])
    for name in _FOR_EACH_ROW:
        if options.get(name) is not None:
            options[name] = _of_rows(options[name], tested, len(truth), name)
    labels = [] if truth.ndim == 2 else classes_of(truth)
    outputs = {name: _outputs(run, X, labels, options, name) for name, run in runs.items()}
    methods = {score_method(run["estimator"][0], _SCORE_METHODS) for run in runs.values()}
    if "decision_function" in methods and options.get("score_type") is None:
        options["score_type"] = "as_given"
    columns, scheme = _folds(splits, options.get("sample_weight") is not None)
    if None in outputs:
        result = evaluate(truth[tested], **outputs[None], **columns, **options)
        return Evaluation(_under(scheme, result._analysis))
    for role in ("y_pred", "y_score"):
        options[role] = {
            name: given[role] for name, given in outputs.items() if role in given
        } or None
    diff = compare(truth[tested], **columns, **options)._analysis
    models = {str(name): _under(scheme, diff.models[str(name)]) for name in runs}
    return Comparison(ComparisonAnalysis(models, primary=diff.primary))


def _runs(results: Mapping[str, Any]) -> dict[Any, Mapping[str, Any]]:
    """Each model's results by its name, which is None for a model on its own."""
    if not isinstance(results, Mapping) or not results:
        raise InputError(
            "results is not what cross_validate returns. Give that, or a dict from each model's "
            "name to it."
        )
    several = all(isinstance(run, Mapping) for run in results.values())
    runs: dict[Any, Mapping[str, Any]] = dict(results) if several else {None: results}
    for name, run in runs.items():
        called = "The results" if name is None else f"The results of {quote(name)}"
        if "estimator" not in run or "indices" not in run:
            raise InputError(
                f"{called} lack the fitted estimators or the splits. Call cross_validate with "
                "return_estimator=True and return_indices=True."
            )
        for number, estimator in enumerate(run["estimator"], 1):
            if known_classes(estimator) is None:
                raise InputError(
                    f"{called} have no fitted classifier for split {number}. If its fit failed, "
                    'call cross_validate with error_score="raise" to see why.'
                )
    return runs


def _shared_splits(
    runs: Mapping[Any, Mapping[str, Any]], features: Any, truth: Array
) -> Mapping[str, Sequence[Array]]:
    (first, splits), *others = ((name, run["indices"]) for name, run in runs.items())
    for name, other in others:
        if len(other["test"]) != len(splits["test"]) or not all(
            map(np.array_equal, other["test"], splits["test"])
        ):
            raise InputError(
                f"{listing([first, name])} were tested on different splits, so their folds do not "
                "pair. Give cross_validate the same cv for both, with a whole number as its "
                "random_state."
            )
    needed = max(int(np.max(rows)) for part in splits.values() for rows in part) + 1
    if not _length(features) == len(truth) >= needed:
        raise InputError(
            f"X has {_length(features):,} rows and y has {len(truth):,}, but the splits are of "
            f"{needed:,}. Give the X and y that cross_validate was given."
        )
    return splits


def _folds(
    splits: Mapping[str, Sequence[Array]], weighted: bool
) -> tuple[dict[str, Any], Scheme | None]:
    """Each tested row's fold and repeat; or, for splits that are not k-fold, their own scheme."""
    sizes, trained = (np.array([len(rows) for rows in splits[part]]) for part in ("test", "train"))
    tested, total = np.concatenate(splits["test"]), int(sizes[0] + trained[0])
    if (sizes + trained == total).all() and len(tested) % total == 0:
        rounds = np.sort(tested.reshape(-1, total))
        repeats = (sizes.cumsum() - sizes) // total
        if (np.diff(rounds) > 0).all() and (repeats == (sizes.cumsum() - 1) // total).all():
            folds = np.arange(len(sizes)) - np.searchsorted(repeats, repeats)
            columns = {"fold": np.repeat(folds + 1, sizes), "repeat": np.repeat(repeats + 1, sizes)}
            return columns if len(rounds) > 1 else {"fold": columns["fold"]}, None
    times = len(tested) / len(np.unique(tested))
    scheme = Scheme(len(sizes), times, float(sizes.mean() / trained.mean()), weighted)
    return {"fold": np.repeat(np.arange(len(sizes)) + 1, sizes)}, scheme


def _under(scheme: Scheme | None, ev: ModelAnalysis) -> ModelAnalysis:
    """The splits are known here, so no note need ask whether they were repeated."""
    sample, settings = ev.sample, ev.settings
    if scheme is not None:
        sample, settings, _ = cross_validated(sample, settings, ev.provenance, scheme)
    notes = tuple(n for n in ev.provenance.notes if getattr(n, "code", "") != "folds_of_one_repeat")
    return ModelAnalysis(sample, settings, replace(ev.provenance, notes=notes))


def _outputs(
    run: Mapping[str, Any],
    features: Any,
    labels: list[Label],
    options: Mapping[str, Any],
    name: Any,
) -> dict[str, Any]:
    """A model's `y_pred` and `y_score`. Multilabel truth has no `labels`."""
    predicted, scores, splits = [], [], run["indices"]
    method = score_method(run["estimator"][0], _SCORE_METHODS)
    for estimator, *split in zip(run["estimator"], splits["train"], splits["test"], strict=True):
        tested = _test_features(estimator, features, *split)
        predicted.append(dense(estimator.predict(tested)))
        if method is not None:
            scores.append(class_scores(estimator, tested, method, labels or None))
    y_pred = np.concatenate(predicted)
    if method is None:
        return {"y_pred": y_pred}
    matrix, cut = np.concatenate(scores), options.get("threshold")
    y_score = dict(zip(labels, matrix.T, strict=True)) if labels else matrix
    is_cut = name in cut if isinstance(cut, Mapping) and name is not None else cut is not None
    # Labels that are only the probabilities cut at 0.5 are left to the default threshold.
    if len(labels) == 2 and method == "predict_proba":
        is_cut = is_cut or all(
            np.array_equal(column >= 0.5, y_pred == label)
            for label, column in zip(labels, matrix.T, strict=True)
        )
    return {"y_score": y_score} if is_cut else {"y_pred": y_pred, "y_score": y_score}


def _test_features(estimator: Any, features: Any, trained: Array, tested: Array) -> Any:
    """The test rows. A precomputed kernel or distance keeps only the training rows' columns."""
    from sklearn.utils import _safe_indexing

    rows, length = _safe_indexing(features, tested), _length(features)
    is_square = getattr(features, "shape", None) == (length, length)
    if is_square and getattr(estimator, "n_features_in_", None) == len(trained) != length:
        return _safe_indexing(rows, trained, axis=1)
    return rows


def _of_rows(values: Any, rows: Array, length: int, name: str) -> Any:
    from sklearn.utils import _safe_indexing

    if isinstance(values, Mapping):
        return {key: _of_rows(column, rows, length, name) for key, column in values.items()}
    if isinstance(values, list | tuple) and values and np.ndim(values[0]) == 1:
        return [_of_rows(column, rows, length, name) for column in values]
    if isinstance(values, str) or _length(values) != length:
        raise InputError(f"{name} does not have a value for each row. Give {length:,} values.")
    return _safe_indexing(values, rows)


def _length(values: Any) -> int:
    return int(values.shape[0]) if hasattr(values, "shape") else len(values)
