"""Times every function of truepos.compat beside scikit-learn's, on synthetic data.

Run it as `python benchmarks/compat.py`. It stops if any two answers differ.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sklearn.metrics
from timing import check_equal, timed

from truepos import compat

SIZES = (100, 10_000, 1_000_000)
CLASSES = 5
# scikit-learn ranks labels in a Python loop over rows, which would take minutes beyond this.
MOST_ROWS_FOR_LOOPS = 10_000


class Case(NamedTuple):
    function: str
    data: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


def cases(rows: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    classes = rng.permutation(np.arange(rows) % CLASSES)
    logits = rng.normal(size=(rows, CLASSES)) + (classes[:, None] == np.arange(CLASSES))
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    truth, score = (classes == 0).astype(np.int64), probabilities[:, 0].copy()
    inputs = {
        "binary": (truth, (predicted == 0).astype(np.int64)),
        "multiclass": (classes, predicted),
        "multilabel": ((logits > 0.5).astype(np.int8), (probabilities > 0.2).astype(np.int8)),
        "one score": (truth, score),
        "score matrix": (classes, probabilities),
        "label scores": ((logits > 0.5).astype(np.int8), probabilities),
        "rounded score": (truth, score.round(1)),
        "points": (np.sort(score), score),
    }

    def case(function: str, data: str, note: str = "", **options: Any) -> Case:
        return Case(function, f"{data}, {note}" if note else data, inputs[data], options)

    for function in (
        "accuracy_score",
        "balanced_accuracy_score",
        "classification_report",
        "cohen_kappa_score",
        "confusion_matrix",
        "hamming_loss",
        "matthews_corrcoef",
        "multilabel_confusion_matrix",
        "precision_recall_fscore_support",
        "zero_one_loss",
    ):
        yield case(function, "multiclass")
    for function in (
        "class_likelihood_ratios",
        "f1_score",
        "jaccard_score",
        "precision_score",
        "recall_score",
    ):
        yield case(function, "binary")
    yield case("fbeta_score", "binary", beta=2)
    yield case("f1_score", "multilabel", "macro", average="macro")
    yield case("accuracy_score", "multilabel")
    for function in (
        "average_precision_score",
        "brier_score_loss",
        "confusion_matrix_at_thresholds",
        "det_curve",
        "log_loss",
        "precision_recall_curve",
        "roc_auc_score",
        "roc_curve",
    ):
        yield case(function, "one score")
    weights = rng.random(rows)
    yield case("confusion_matrix", "multiclass", "weighted", sample_weight=weights)
    yield case("roc_auc_score", "one score", "weighted", sample_weight=weights)
    yield case("roc_auc_score", "one score", "max_fpr", max_fpr=0.1)
    yield case("roc_auc_score", "score matrix", "ovr", multi_class="ovr")
    yield case("roc_auc_score", "score matrix", "ovo", multi_class="ovo")
    for function in ("brier_score_loss", "log_loss", "top_k_accuracy_score"):
        yield case(function, "score matrix")
    yield case("auc", "points")
    for function in ("d2_brier_score", "d2_log_loss_score", "hinge_loss"):
        yield case(function, "score matrix")
    if rows > MOST_ROWS_FOR_LOOPS:
        return
    for function in (
        "coverage_error",
        "dcg_score",
        "label_ranking_average_precision_score",
        "label_ranking_loss",
        "ndcg_score",
    ):
        yield case(function, "label scores")
    yield case("metric_at_thresholds", "rounded score", metric_func=compat.f1_score)


def measure(case: Case) -> tuple[float, float]:
    """Our seconds and scikit-learn's."""
    (our_time, ours), (their_time, theirs) = (
        timed(partial(getattr(library, case.function), *case.arguments, **case.options))
        for library in (compat, sklearn.metrics)
    )
    check_equal(ours, theirs, f"{case.function} ({case.data})")
    return our_time, their_time


def run() -> None:
    """Prints how many times faster each function is than scikit-learn's, and our own time."""
    times: dict[tuple[str, str], list[tuple[float, float]]] = {}
    with warnings.catch_warnings(action="ignore"):
        for rows in SIZES:
            for case in cases(rows):
                times.setdefault((case.function, case.data), []).append(measure(case))
    functions = {name for name, _ in inspect.getmembers(compat, inspect.isfunction)}
    if untimed := functions - {function for function, _ in times}:
        raise RuntimeError(f"These functions have no case: {sorted(untimed)}")
    print(f"truepos.compat against scikit-learn {sklearn.__version__}: speed-up (our time)\n")
    print(f"{'function':<39}{'input':<22}" + "".join(f"{f'{n:,} rows':>22}" for n in SIZES))
    for (function, data), pairs in sorted(times.items()):
        cells = (f"{theirs / ours:.1f}x ({ours * 1e3:.3g} ms)" for ours, theirs in pairs)
        print(f"{function:<39}{data:<22}" + "".join(f"{cell:>22}" for cell in cells))
    slower = sum(ours > theirs for pairs in times.values() for ours, theirs in pairs)
    timings = sum(map(len, times.values()))
    print(f"\nAll answers agree. Slower than scikit-learn: {slower} of {timings}.")


if __name__ == "__main__":
    run()
