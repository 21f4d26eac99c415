"""What must hold for every metric in the registry, in every task that has it."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from support.synthetic import PROBLEMS, binary, multiclass, seeds, taking, weights

from truepos import ConfusionMatrix, ScoreCounts, evaluate, metrics
from truepos._analysis.keys import resolve
from truepos.metrics._registry import REGISTRY, average_keys, catalogue, find, register

EVERY_KEY = [key for metric in catalogue() for key in (metric.key, *average_keys(metric))]
each_task = pytest.mark.parametrize("make", PROBLEMS)
a_few = settings(max_examples=3)


def figures(ev, parts=("value", "low", "high")):
    return {(key, p): getattr(ev[key], p) for key in EVERY_KEY if key in ev for p in parts}


def same(first, second):
    assert first == pytest.approx(second, rel=1e-7, abs=1e-9, nan_ok=True)


def test_every_metric_belongs_to_some_task():
    evaluations = [evaluate(**make(0)) for make in PROBLEMS]
    sliced = evaluate([0, 1], y_score=[0.2, 0.7], by=[1, 2], reference={"by": 1})
    evaluations += [sliced.slices["by"][2], evaluate([0, 1], [0, 2], invalid="wrong")]
    assert [key for key in EVERY_KEY if not any(key in ev for ev in evaluations)] == []


def test_every_record_explains_itself_and_is_exported():
    for metric in catalogue():
        assert all([metric.title, metric.description, metric.formula, metric.use, metric.misleads])
        assert all(find(alias.upper()) is metric for alias in metric.aliases)
        assert pickle.loads(pickle.dumps(metric)) is metric
    assert all(getattr(metrics, key) is metric for key, metric in REGISTRY.items())


@pytest.mark.parametrize("names", [{"key": "sensitivity"}, {"key": "new", "aliases": ("Recall",)}])
def test_a_new_metric_cannot_take_the_name_of_another(names):
    with pytest.raises(ValueError, match="already called"):
        register(replace(metrics.npv, **{"aliases": ()} | names))


@pytest.mark.parametrize("key", ["accuracy", "recall", "kappa_linear", "matched_accuracy", "nmi"])
def test_an_empty_matrix_has_no_value(key):
    assert np.isnan(find(key)(ConfusionMatrix.from_labels([], [], labels=[0, 1])))


@each_task
@a_few
@given(seeds)
def test_row_order_does_not_matter(make, seed):
    problem = make(seed)
    order = np.random.default_rng(seed).permutation(len(problem["y_true"]))
    same(figures(evaluate(**problem)), figures(evaluate(**taking(problem, order))))


@each_task
@a_few
@given(seeds)
def test_counts_equal_repeated_rows(make, seed):
    problem = make(seed)
    counts = np.random.default_rng(seed).integers(4, size=len(problem["y_true"]))
    counts[:12] += 1
    repeated = evaluate(**taking(problem, np.repeat(np.arange(len(counts)), counts)))
    counted = evaluate(**problem, counts=counts)
    assert counted.rows == repeated.rows
    same(figures(counted), figures(repeated))


@each_task
@pytest.mark.parametrize("scale", [1e-40, 1e40])
def test_the_scale_of_weights_changes_nothing(make, scale):
    problem = make(5)
    given_weights = weights(5, len(problem["y_true"]))
    scaled = evaluate(**problem, sample_weight=given_weights * scale)
    same(figures(scaled), figures(evaluate(**problem, sample_weight=given_weights)))


@each_task
def test_equal_weights_are_no_weights(make):
    problem = make(6)
    weighted = evaluate(**problem, sample_weight=np.full(len(problem["y_true"]), 2.5))
    same(figures(weighted), figures(evaluate(**problem)))


@each_task
@a_few
@given(seeds)
def test_values_lie_in_their_interval_and_that_in_the_range(make, seed):
    problem = make(seed)
    rows = len(problem["y_true"])
    for extra in ({}, {"sample_weight": weights(seed, rows), "unit": np.arange(rows) // 2}):
        ev = evaluate(**problem, **extra)
        for key in (key for key in EVERY_KEY if key in ev):
            found, (lowest, highest) = ev[key], resolve(ev._analysis.task, key).range
            if np.isfinite(found.value):
                assert lowest <= found.low <= found.value <= found.high <= highest, key
            else:
                assert found.reason, key


def test_renaming_classes_changes_nothing():
    problem, names = multiclass(7), np.array(["z", "b", "y", "a"])
    renamed = evaluate(names[problem["y_true"]], y_score=problem["y_score"], labels=names)
    same(figures(renamed), figures(evaluate(**problem)))
    problem = binary(7)
    renamed = evaluate(names[problem["y_true"]], y_score=problem["y_score"], pos_label="b")
    same(figures(renamed), figures(evaluate(**problem)))


@a_few
@given(seeds, seeds)
def test_batches_add_up_to_the_whole(seed, cut_seed):
    truth, scores = binary(seed).values()
    weight = weights(seed, len(truth))
    cuts = np.sort(np.random.default_rng(cut_seed).integers(len(truth), size=20))
    parts = np.split(np.arange(len(truth)), cuts)[::-1]
    ranked = sum(
        ScoreCounts.from_scores(truth[p], scores[p], sample_weight=weight[p]) for p in parts
    )
    matrix = sum(
        ConfusionMatrix.from_labels(
            truth[p], scores[p] >= 0.5, labels=[0, 1], sample_weight=weight[p]
        )
        for p in parts
    )
    whole = figures(evaluate(truth, y_score=scores, sample_weight=weight))
    same(figures(evaluate(ranked)), whole)
    from_matrix = figures(evaluate(matrix))
    same(from_matrix, {key: whole[key] for key in from_matrix})


def test_long_rankings_give_the_same_in_blocks(monkeypatch):
    problem = binary(8, rows=400, places=3) | {"sample_weight": weights(8, 400)}
    whole = figures(evaluate(**problem))
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 7)
    same(figures(evaluate(**problem)), whole)


@each_task
def test_standard_errors_follow_from_nudging_each_row(make):
    """The infinitesimal jackknife, by brute force, on copies enough to void small-sample terms."""
    problem = make(9, rows=36)
    counts = np.full(36, 10**7) + np.arange(36) * 10**4
    ev = evaluate(**problem, counts=counts)
    # Corners of the ROC curve make a partial area's derivative one-sided. An estimated cut moves
    # in jumps, which have no derivative: its tests are by coverage.
    smooth = [key for key in EVERY_KEY if not re.match("partial|eer|.*_at_", key)]
    keys = [key for key in smooth if key in ev]
    nudged = [evaluate(**problem, counts=counts + 10 * (np.arange(36) == i)) for i in range(36)]
    for key in (key for key in keys if 0 < abs(ev[key].value) < np.inf):
        slopes = np.array([(other[key].value - ev[key].value) / 10 for other in nudged])
        expected = np.sqrt(slopes**2 @ counts)
        assert ev[key].standard_error == pytest.approx(expected, rel=1e-3, abs=1e-10), key


@each_task
def test_the_bootstrap_agrees_with_the_closed_forms(make):
    problem = make(10, rows=600, places=3) if make is binary else make(10, rows=600)
    ev = evaluate(**problem, n_resamples=200, sample_weight=weights(10, 600))
    keys = [*ev, *(key for key in EVERY_KEY if key in ev and make is binary and "partial" in key)]
    for key in keys:
        resampled = ev.estimate(key, method="bootstrap")
        assert resampled.low < resampled.value == ev[key].value < resampled.high, key
        assert resampled.standard_error == pytest.approx(ev[key].standard_error, rel=0.3), key
