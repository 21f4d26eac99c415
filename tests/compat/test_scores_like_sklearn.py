import numpy as np
import pandas as pd
import pytest
from support.compat import (
    TRIALS,
    assert_agrees,
    class_names,
    contained,
    contained_labels,
    contained_matrix,
    indicators,
    pick,
    some_probabilities,
    some_scores,
    some_weights,
)

AVERAGES = ("micro", "macro", "weighted", "samples", None)


def generators(count=TRIALS):
    return map(np.random.default_rng, range(count))


def some_truth(rng, classes):
    """The class names, and rows that often lack some of them."""
    names = class_names(rng, classes)
    return names, names[rng.integers(classes, size=pick(rng, 2, 5, 40, 200))]


@pytest.mark.parametrize(
    "name", ["roc_curve", "precision_recall_curve", "det_curve", "confusion_matrix_at_thresholds"]
)
def test_curves(name):
    for rng in generators():
        names, true = some_truth(rng, pick(rng, 2, 2, 2, 3))
        options = {"pos_label": pick(rng, None, *names.tolist())}
        if name != "confusion_matrix_at_thresholds":
            options["drop_intermediate"] = pick(rng, True, False)
        # A DET curve's ends are found by bisection, which means nothing if the counts can fall.
        options["sample_weight"] = some_weights(rng, len(true), negative=name != "det_curve")
        scores = contained(rng, some_scores(rng, len(true)))
        assert_agrees(name, contained_labels(rng, true), scores, **options)


def test_area_under_any_curve():
    for rng in generators():
        points = pick(rng, 1, 2, 30, 30, 70_000)
        x, y = some_scores(rng, points).astype(float), rng.normal(size=points)
        x = pick(rng, x, np.sort(x), np.sort(x)[::-1])
        assert_agrees("auc", contained(rng, x), contained(rng, y), rtol=1e-9)


def test_binary_areas():
    for rng in generators():
        names, true = some_truth(rng, 2)
        rows = len(true)
        given = contained_labels(rng, true), contained(rng, some_scores(rng, rows))
        weights, positive = some_weights(rng, rows, negative=True), pick(rng, *names.tolist())
        assert_agrees("roc_auc_score", *given, sample_weight=weights)
        assert_agrees("average_precision_score", *given, sample_weight=weights, pos_label=positive)
        weights = pick(rng, None, rng.lognormal(size=rows))
        max_fpr = pick(rng, 0.01, 0.25, 0.5, 0.9, 1)
        assert_agrees("roc_auc_score", *given, sample_weight=weights, max_fpr=max_fpr)


def test_multiclass_areas():
    for rng in generators():
        names, true = some_truth(rng, pick(rng, 3, 5))
        true[:2] = names[:2]
        # scikit-learn crashes here on a list of scores, or on a truth in one column.
        scores = pick(rng, np.array, pd.DataFrame)(some_probabilities(rng, len(true), len(names)))
        given = pick(rng, np.array, np.ndarray.tolist, pd.Series)(true), scores
        options = {"average": pick(rng, *AVERAGES), "sample_weight": some_weights(rng, len(true))}
        if options["average"] != "samples" or len(true) < 50:
            assert_agrees("average_precision_score", *given, **options)
        labels = pick(rng, None, names, names.tolist())
        assert_agrees("roc_auc_score", *given, multi_class="ovr", labels=labels, **options)
        average = pick(rng, "macro", "weighted", "macro", "weighted", None)
        assert_agrees("roc_auc_score", *given, multi_class="ovo", labels=labels, average=average)


def test_multilabel_areas():
    for rng in generators():
        shape = pick(rng, 2, 12), pick(rng, 2, 5)
        true = contained_matrix(rng, indicators(rng, *shape))
        scores = contained_matrix(rng, some_scores(rng, shape))
        options = {"average": pick(rng, *AVERAGES), "sample_weight": some_weights(rng, shape[0])}
        assert_agrees("average_precision_score", true, scores, **options)
        assert_agrees("roc_auc_score", true, scores, **options)
        assert_agrees("roc_auc_score", true, scores, average=options["average"], max_fpr=0.4)


@pytest.mark.parametrize("name", ["log_loss", "brier_score_loss"])
def test_losses(name):
    for rng in generators():
        names, true = some_truth(rng, pick(rng, 2, 2, 3, 6))
        rows, form = len(true), pick(rng, "matrix", "matrix", "vector", "indicators")
        probabilities = some_probabilities(rng, rows, len(names)) * pick(rng, 1, 1, 1, 0.9)
        options = {"sample_weight": some_weights(rng, rows, negative=True)}
        if name == "log_loss":
            options["normalize"] = pick(rng, True, False)
        else:
            options["scale_by_half"] = pick(rng, "auto", True, False)
            options["pos_label"] = pick(rng, None, *names.tolist())
        if form == "indicators":
            true = contained_matrix(rng, indicators(rng, rows, len(names)).astype(int))
        else:
            true = contained_labels(rng, true)
            options["labels"] = pick(rng, None, names, names[::-1].tolist())
        if form == "vector":
            assert_agrees(name, true, contained(rng, probabilities[:, 1]), **options)
        else:
            assert_agrees(name, true, contained_matrix(rng, probabilities), **options)


@pytest.mark.parametrize("name", ["log_loss", "brier_score_loss"])
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 1e-5), (np.float16, 1e-2)])
def test_losses_in_narrow_floats(name, dtype, rtol):
    probabilities = np.array([[1, 0], [0.25, 0.75], [0, 1], [0.5, 0.5]], dtype)
    assert_agrees(name, [1, 1, 0, 0], probabilities, rtol=rtol)
    assert_agrees(name, [1, 1, 0, 0], probabilities[:, 1], rtol=rtol)


def test_top_k_accuracy():
    for rng in generators():
        names, true = some_truth(rng, pick(rng, 2, 3, 6))
        if len(names) == 2:
            scores = contained(rng, some_scores(rng, len(true)))
        else:
            scores = contained_matrix(rng, some_scores(rng, (len(true), len(names))))
        assert_agrees(
            "top_k_accuracy_score",
            contained_labels(rng, true),
            scores,
            k=pick(rng, 1, 2, 3),
            normalize=pick(rng, True, False),
            labels=pick(rng, None, names),
            sample_weight=some_weights(rng, len(true), negative=True),
        )


@pytest.mark.parametrize("name", ["log_loss", "brier_score_loss", "top_k_accuracy_score"])
def test_means_over_more_rows_than_one_block(name):
    rng = np.random.default_rng(0)
    true, weights = rng.integers(3, size=30_000), rng.random(30_000)
    assert_agrees(name, true, some_probabilities(rng, len(true), 3), sample_weight=weights)
