import numpy as np
import pytest
import sklearn.metrics
from support.compat import (
    TRIALS,
    assert_agrees,
    assert_same,
    class_names,
    contained_matrix,
    indicators,
    pick,
    some_probabilities,
    some_scores,
    some_weights,
)

from truepos import compat


def trials():
    for seed in range(TRIALS):
        rng = np.random.default_rng(seed)
        rows, columns = int(rng.integers(6, 20)), int(rng.integers(2, 6))
        yield rng, rows, columns, {"sample_weight": some_weights(rng, rows)}


@pytest.mark.parametrize(
    "name", ["coverage_error", "label_ranking_average_precision_score", "label_ranking_loss"]
)
def test_label_rankings(name):
    for rng, rows, columns, options in trials():
        marks = indicators(rng, rows, columns)
        marks = contained_matrix(rng, marks, may_be_sparse=name != "coverage_error")
        scores = some_scores(rng, (rows, columns)) * 1
        if name == "label_ranking_average_precision_score":
            # Newer SciPy gives float32 scores float32 ranks, which rounds scikit-learn's answer.
            scores = scores.astype(np.float64)
        assert_agrees(name, marks, scores, **options)


@pytest.mark.parametrize("name", ["dcg_score", "ndcg_score"])
def test_discounted_gains(name):
    for rng, rows, columns, options in trials():
        options |= {"k": pick(rng, None, 1, 3, 9), "ignore_ties": pick(rng, False, True)}
        options |= {"log_base": pick(rng, 2, 10)} if name == "dcg_score" else {}
        relevance = contained_matrix(rng, rng.integers(0, 4, (rows, columns)) / pick(rng, 1, 3))
        assert_agrees(name, relevance, some_scores(rng, (rows, columns)) * 1, **options)


@pytest.mark.parametrize("name", ["hinge_loss", "d2_log_loss_score", "d2_brier_score"])
def test_losses_and_their_skill_scores(name):
    for rng, rows, columns, options in trials():
        truth = class_names(rng, columns)[np.arange(rows) % columns]
        scores = some_probabilities(rng, rows, columns)
        if name == "hinge_loss":
            scores = rng.normal(size=(rows, columns))
        assert_agrees(name, truth, scores[:, 1] if columns == 2 else scores, **options)


def test_metric_at_thresholds():
    for rng, rows, _, options in trials():
        arguments = np.arange(rows) % 2, rng.integers(0, 4, rows) / 4, compat.fbeta_score
        options["metric_params"] = {"beta": 2, "zero_division": 0}
        expected = sklearn.metrics.metric_at_thresholds(*arguments, **options)
        assert_same(compat.metric_at_thresholds(*arguments, **options), expected)


def test_hinge_loss_takes_the_sign_of_a_lone_class_from_labels():
    assert compat.hinge_loss([1, 1], [2.0, 0.5], labels=[0, 1]) == 0.25
