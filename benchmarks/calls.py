"""Speeds of calls on synthetic arrays in memory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import peers
import polars as pl
import rapidstats
import sklearn.metrics as reference
from peers import SKLEARN
from race import FASTEST, Row, against, race
from timing import check_equal, timed

import truepos
from truepos import compat

MILLION = 1_000_000


def binary(rows: int, prevalence: float = 0.5, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """An int64 truth, and distinct float64 probabilities with an AUC near 0.76."""
    truth = (np.random.default_rng(0).random(rows) < prevalence).astype(np.int64)
    signal = np.random.default_rng(seed + 1).normal(size=rows) + truth
    return truth, 1 / (1 + np.exp(0.5 - signal))


def labelled(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=rows)
    return truth, np.where(rng.random(rows) < 0.8, truth, rng.integers(classes, size=rows))


def value(key: str, truth: np.ndarray, scores: np.ndarray, **options: object) -> float:
    return truepos.evaluate(truth, y_score=scores, **options)[key].value


def areas() -> Iterator[Row]:
    for prevalence in (0.02, 0.5):
        truth, scores = binary(10 * MILLION, prevalence)
        sort = "one sort", partial(np.sort, scores)
        ours, theirs = partial(value, "roc_auc", truth, scores), peers.roc_auc(truth, scores)
        work = f"ROC AUC, 10M rows, prevalence {prevalence}"
        yield race(work, ours, theirs, {SKLEARN: 40, FASTEST: 7}, sort)
    ours = partial(value, "average_precision", truth, scores)
    theirs = peers.average_precision(truth, scores)
    yield race("Average precision, 10M rows", ours, theirs, {FASTEST: 5}, sort)
    weights = np.random.default_rng(9).random(len(truth))
    ours = partial(value, "roc_auc", truth, scores, sample_weight=weights)
    theirs = peers.roc_auc(truth, scores, weights)
    yield race("Weighted ROC AUC, 10M rows", ours, theirs, {FASTEST: 2.5}, sort)


def drop_in() -> Iterator[Row]:
    def both(work: str, name: str, factor: float, *data: object, limit=None, **options: str) -> Row:
        ours, theirs = (
            partial(getattr(lib, name), *data, **options) for lib in (compat, reference)
        )
        return race(f"`compat.{name}`, {work}", ours, {SKLEARN: theirs}, {SKLEARN: factor}, limit)

    truth, pred = labelled(10 * MILLION, 10)
    read = "one read", lambda: (truth.max(), pred.max())
    yield both("10M rows, 10 classes", "confusion_matrix", 80, truth, pred, limit=read)
    yield race(
        "`ConfusionMatrix.from_labels`, the same",
        lambda: truepos.ConfusionMatrix.from_labels(truth, pred).to_numpy(),
        {SKLEARN: partial(reference.confusion_matrix, truth, pred)},
        {SKLEARN: 30},
        read,
    )
    names = np.array([f"intent_{k}" for k in range(60)], object)
    words = [names[codes] for codes in labelled(MILLION, 60)]
    yield both("1M Python strings, 60 classes", "classification_report", 60, *words)
    few, scores = binary(1000)
    sort = "one sort", partial(np.sort, scores)
    yield both("1,000 rows", "roc_auc_score", 30, few, scores, limit=sort)
    classes, best = labelled(100_000, 100)
    matrix = np.random.default_rng(1).random((100_000, 100)) + np.eye(100)[best]
    matrix /= matrix.sum(axis=1, keepdims=True)
    work, sort = "one-vs-rest, 100,000 × 100", ("one sort", partial(np.sort, matrix.T.copy()))
    yield both(work, "roc_auc_score", 15, classes, matrix, limit=sort, multi_class="ovr")


def decisions() -> Iterator[Row]:
    yield _best_threshold()
    yield _operating_point()
    yield _bootstrap()
    yield _paired_test()
    yield _slices()


def _best_threshold() -> Row:
    truth, scores = binary(10 * MILLION)
    ours, tuned = timed(
        lambda: truepos.evaluate(truth, y_score=scores).choose_threshold(maximize="f1")
    )
    theirs, (precision, recall, _) = timed(partial(reference.precision_recall_curve, truth, scores))
    check_equal(tuned["f1"].value, np.max(2 * precision * recall / (precision + recall)), "F1")
    work = "Best-F1 threshold, 10M rows, against the PR curve alone"
    return against(work, ours, {SKLEARN: theirs}, {SKLEARN: 5})


def _operating_point() -> Row:
    truth, scores = binary(10 * MILLION)

    def with_interval(key: str) -> tuple[float, float]:
        found = truepos.evaluate(truth, y_score=scores)[key]
        return found.value, found.low

    ours, (recall, _) = timed(partial(with_interval, "recall_at_fpr_0.001"))
    fpr, tpr, _ = reference.roc_curve(truth, scores, drop_intermediate=False)
    check_equal(recall, tpr[fpr <= 0.001].max(), "recall")
    theirs, _ = timed(partial(with_interval, "roc_auc"))
    work = "Recall at FPR 0.001 with its interval, 10M rows, against our AUC with its own"
    return against(work, ours, {"AUC": theirs}, {"AUC": 1 / 3})


def _bootstrap() -> Row:
    truth, scores = binary(100_000)
    series = pl.Series(truth.astype(bool)), pl.Series(scores)

    def ours() -> tuple[float, float]:
        ev = truepos.evaluate(truth, y_score=scores, n_resamples=1000)
        auc = ev.estimate("roc_auc", method="bootstrap")
        return auc.low, auc.high

    theirs = {"rapidstats": lambda: rapidstats.Bootstrap(1000, seed=0).roc_auc(*series)[::2]}
    # Two sets of random draws agree only to their own noise.
    work, noise = "Bootstrap of AUC, 1,000 replicates of 100,000 rows", 1e-3
    return race(work, ours, theirs, {"rapidstats": 20}, tolerance=noise)


def _paired_test() -> Row:
    (truth, old), (_, new) = binary(MILLION), binary(MILLION, seed=1)

    def ours() -> float:
        difference = truepos.compare(truth, y_score={"old": old, "new": new})["new"]["roc_auc"]
        assert 0 <= difference.pvalue <= 1
        return difference.value

    def theirs() -> float:
        return reference.roc_auc_score(truth, new) - reference.roc_auc_score(truth, old)

    work = "Paired DeLong test, 1M rows, against two plain AUCs"
    return race(work, ours, {SKLEARN: theirs}, {SKLEARN: 1})


def _slices() -> Row:
    truth, scores = binary(10 * MILLION)
    group = np.random.default_rng(9).integers(1000, size=len(truth))

    def by_slice() -> list[tuple[float, float]]:
        (slices,) = truepos.evaluate(truth, y_score=scores, by=group).slices.values()
        return [(part["roc_auc"].value, part["recall"].value) for part in slices.values()]

    ours, figures = timed(by_slice)
    own, score = truth[group == 0], scores[group == 0]
    first = reference.roc_auc_score(own, score), reference.recall_score(own, score >= 0.5)
    check_equal(figures[0], first, "the first slice")
    theirs, _ = timed(partial(reference.roc_auc_score, truth, scores))
    work = "AUC and recall of 1,000 slices, 10M rows, against one AUC"
    return against(work, ours, {SKLEARN: theirs}, {SKLEARN: 1})


def shapes(sizes: tuple[int, ...]) -> Iterator[Row]:
    """ROC AUC on scores of other kinds, where no peer may be faster."""
    for rows in sizes:
        truth, scores = binary(rows)
        for name, (own, score) in _shapes(truth, scores) if rows <= 10 * MILLION else ():
            yield _shape(f"{rows:,} rows, {name}", own, score)
        yield _shape(f"{rows:,} rows, distinct", truth, scores)


def _shapes(truth: np.ndarray, scores: np.ndarray) -> Iterator[tuple[str, tuple[np.ndarray, ...]]]:
    order = scores.argsort()
    yield "float32", (truth, scores.astype(np.float32))
    yield "100 values", (truth, scores.round(2))
    yield "sorted", (truth[order], scores[order])
    yield "reversed", (truth[order[::-1]], scores[order[::-1]])
    yield "all equal", (truth, np.full(len(truth), 0.5))
    yield "crowded near 0", (truth, scores**40)
    yield "strided", (truth.repeat(2)[::2], scores.repeat(2)[::2])


def _shape(work: str, truth: np.ndarray, scores: np.ndarray) -> Row:
    ours = partial(compat.roc_auc_score, truth, scores)
    sort = "one sort", partial(np.sort, scores)
    return race(work, ours, peers.roc_auc(truth, scores), {FASTEST: 1}, sort)
