"""Any metric as a scikit-learn scorer."""

from __future__ import annotations

import warnings
from math import isnan
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from truepos._api.estimators import (
    class_scores,
    classes_of,
    dense,
    known_classes,
    refuse_other_outlier_labels,
    score_method,
)
from truepos._api.evaluate import evaluate
from truepos._errors import InputError, listing, option
from truepos._types import Array, Label
from truepos.metrics import Metric
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# These are the same whichever of two classes is positive, so none need be named.
_SYMMETRIC = ("roc_auc", "gini", "ks", "eer", "brier", "log_loss")
# Stands for infinity where scikit-learn interpolates between scores.
_HUGE = 1e30


def scorer(key: str | Metric, *, pos_label: Label | None = None) -> Scorer:
    """A metric as a scikit-learn scorer, for `scoring=`. Higher is always better.

    The value is that of `evaluate`, negated for a metric such as `log_loss` where lower is
    better. Where it is undefined the score is NaN, with a warning that says why.

    Args:
        key: Any metric's key, such as "f2_macro" or "recall_at_fpr_0.01", or its record.
        pos_label: The positive one of two classes. It is inferred for booleans, {0, 1} and
            {-1, 1}, and is not needed where the metric treats both alike.

    Returns:
        A picklable callable of `(estimator, X, y_true, sample_weight=None)`. With metadata
        routing, ask for weights with its `set_score_request(sample_weight=True)`.

    Raises:
        InputError: There is no such metric, or neither its high nor its low values are better.

    Example:
        >>> import truepos
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> truepos.scorer("ks")(LogisticRegression().fit(X, y), X, y)
        1.0
    """
    metric = find(key)
    if metric.better is None:
        raise InputError(
            f"{metric.key} cannot rank models, as neither higher nor lower is better. "
            'Choose a metric with a direction, such as "mcc" or "log_loss".'
        )
    return Scorer(metric, pos_label)


class Scorer:
    """What `truepos.scorer` returns.

    `make_scorer` would not do: it hides the estimator's classes from the metric, and they say
    what the score columns mean when a fold lacks a class. scikit-learn reads `_sign`, `_kwargs`,
    `_score_func` and `_accept_sample_weight` from any scorer, so those names are its own.
    """

    def __init__(self, metric: Metric, pos_label: Label | None) -> None:
        self._metric, self._pos_label = metric, pos_label
        self._sign = -1 if metric.better == "lower" else 1
        self._kwargs = {"pos_label": pos_label}
        self._weight_request: bool | str | None = None

    def __call__(
        self, estimator: Any, X: Any, y_true: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        truth = dense(y_true)
        if self._metric.task != "clustering":
            refuse_other_outlier_labels(estimator, truth)
        if self._metric.task == "clustering":
            given = {"y_pred": estimator.predict(X), "task": "clustering"}
        elif self._metric.needs_scores:
            given = self._scores(estimator, X, truth)
        else:
            predicted = dense(estimator.predict(X))
            given = {"y_pred": predicted}
            if self._metric.needs_order and truth.dtype.kind in "OSU":
                # Listing text would vouch for the alphabet's order; an ordered column has its own.
                truth = y_true  # type: ignore[assignment]
            elif truth.ndim == 1:
                given["labels"] = classes_of(truth, predicted, getattr(estimator, "classes_", ()))
        given.setdefault("pos_label", self._pos_label)
        estimate = evaluate(truth, sample_weight=sample_weight, **given)[self._metric]
        if isnan(estimate.value):
            from sklearn.exceptions import UndefinedMetricWarning

            message = f"{self._metric.key} is NaN on these rows: {estimate.reason}"
            warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        return self._sign * float(estimate.value)

    def __repr__(self) -> str:
        named = "" if self._pos_label is None else f", pos_label={self._pos_label!r}"
        return f"truepos.scorer({self._metric.key!r}{named})"

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Says whether metadata routing brings this scorer the weights, or under which name."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "Metadata routing is off, so the request would have no effect. "
                "Call sklearn.set_config(enable_metadata_routing=True) first."
            )
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """The request, in the form that scikit-learn reads."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    # What TunedThresholdClassifierCV calls before scikit-learn 1.9.
    _get_metadata_request = get_metadata_routing

    def _accept_sample_weight(self) -> bool:
        return True

    def _score_func(
        self, y_true: Any, y_pred: Any, *, pos_label: Label | None, sample_weight: Any = None
    ) -> float:
        """The value at one threshold, for TunedThresholdClassifierCV."""
        metric = self._metric
        if metric.needs_scores:
            raise InputError(
                f"{metric.key} is worked out from the scores, so no threshold changes it. "
                'Tune for a metric of predicted labels, such as "f1" or "mcc".'
            )
        truth = dense(y_true)
        labels = classes_of(truth, y_pred)
        ev = evaluate(
            truth, y_pred, labels=labels, pos_label=pos_label, sample_weight=sample_weight
        )
        # The search would take NaN for the maximum, so an undefined value counts as the worst.
        value = metric.range[self._sign < 0] if isnan(ev[metric].value) else ev[metric].value
        return float(np.clip(value, -_HUGE, _HUGE))

    def _scores(self, estimator: Any, features: Any, truth: Array) -> dict[str, Any]:
        """The arguments of `evaluate` that give the estimator's scores and their meaning."""
        if (known := known_classes(estimator)) is None:
            raise InputError(
                f"{type(estimator).__name__} has no classes_, so its scores stand for no class. "
                "Give a fitted classifier or outlier detector."
            )
        method = self._method(estimator, one_score=truth.ndim == 2 or len(known) == 2)
        if truth.ndim == 2:
            scores = class_scores(estimator, features, method, None)
            return {"y_score": scores, "task": "multilabel"}
        labels = classes_of(truth, known)
        matrix = class_scores(estimator, features, method, labels)
        given: dict[str, Any] = {"y_score": matrix, "labels": labels}
        if method == "decision_function":
            given["score_type"] = "as_given"
        if len(labels) == 1:
            raise InputError(
                f"The training and test rows hold only the class {listing(labels)}, so the scores "
                f"rank nothing. Use stratified folds, or check {option('y_true')}."
            )
        symmetric = self._metric.key.partition("_clip_")[0] in _SYMMETRIC
        if len(labels) == 2 and self._pos_label is None and symmetric:
            given["pos_label"] = labels[1]
        return given

    def _method(self, estimator: Any, one_score: bool) -> str:
        """Margins do not round to ties, but only probabilities set several classes on a scale."""
        names = ["predict_proba"]
        if not self._metric.needs_probabilities:
            names.insert(0 if one_score else 1, "decision_function")
        if (name := score_method(estimator, names)) is not None:
            return name
        raise InputError(
            f"{self._metric.key} needs the method {listing(names, last='or')}, which "
            f"{type(estimator).__name__} lacks. Choose a metric of predicted labels, or wrap an "
            "estimator that has margins in CalibratedClassifierCV."
        )
