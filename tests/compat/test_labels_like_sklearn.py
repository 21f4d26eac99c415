import numpy as np
import pytest
from support.compat import (
    TRIALS,
    assert_agrees,
    class_names,
    contained_labels,
    contained_matrix,
    indicators,
    pick,
    some_weights,
)

AVERAGED = {"average", "labels", "pos_label", "zero_division"}
OPTIONS = {
    "accuracy_score": {"normalize"},
    "balanced_accuracy_score": {"adjusted"},
    "class_likelihood_ratios": {"replace_undefined_by"},
    "classification_report": {"labels", "digits", "output_dict", "zero_division"},
    "cohen_kappa_score": {"labels", "weights", "replace_undefined_by"},
    "confusion_matrix": {"labels", "normalize"},
    "f1_score": AVERAGED,
    "fbeta_score": AVERAGED | {"beta"},
    "hamming_loss": set(),
    "jaccard_score": AVERAGED,
    "matthews_corrcoef": set(),
    "multilabel_confusion_matrix": {"labels", "samplewise"},
    "precision_recall_fscore_support": AVERAGED | {"beta"},
    "precision_score": AVERAGED,
    "recall_score": AVERAGED,
    "zero_one_loss": {"normalize"},
}


def some_options(rng, name, names, usual_average):
    average = pick(rng, usual_average, usual_average, "micro", "macro", "weighted", None)
    shares = ("true", "pred", "all", None) if name == "confusion_matrix" else (True, False)
    options = {
        "adjusted": pick(rng, True, False),
        "average": average,
        "beta": pick(rng, 0, 0.5, 1, 2, np.inf),
        "digits": pick(rng, 0, 2, 4),
        "labels": pick(rng, None, rng.permutation(names)[: rng.integers(len(names)) + 1].tolist()),
        "normalize": pick(rng, *shares),
        "output_dict": pick(rng, True, False),
        "pos_label": pick(rng, *names.tolist()) if average == "binary" else 1,
        "replace_undefined_by": pick(rng, np.nan, 1.0),
        "samplewise": pick(rng, False, usual_average == "samples"),
        "weights": pick(rng, None, "linear", "quadratic"),
        "zero_division": pick(rng, "warn", 0, 1.0, 0 if name == "jaccard_score" else np.nan),
    }
    return {key: options[key] for key in OPTIONS[name]}


@pytest.mark.parametrize("name", OPTIONS)
def test_one_label_a_row(name):
    for seed in range(TRIALS):
        rng = np.random.default_rng(seed)
        binary = name == "class_likelihood_ratios"
        rows, classes = pick(rng, 2, 3, 8, 60, 200), 2 if binary else pick(rng, 1, 2, 2, 3, 6)
        names = class_names(rng, classes)
        true, pred = names[rng.integers(classes, size=(2, rows))]
        if binary:
            true[0], pred[-1] = names
        assert_agrees(
            name,
            contained_labels(rng, true),
            contained_labels(rng, pred),
            sample_weight=some_weights(rng, rows, negative=rows > 8),
            **some_options(rng, name, names, "binary" if classes <= 2 else "macro"),
        )


@pytest.mark.parametrize("name", OPTIONS)
def test_indicator_matrices(name):
    for seed in range(TRIALS // 2):
        rng = np.random.default_rng(seed)
        rows, columns = pick(rng, 1, 4, 50), pick(rng, 2, 3, 7)
        binary_only = name == "class_likelihood_ratios"
        marks = indicators(rng, rows, columns), indicators(rng, rows, columns)
        # Without any true label, scikit-learn's weighted support changes type.
        marks[0][0] = 1
        true, pred = (contained_matrix(rng, m, may_be_sparse=not binary_only) for m in marks)
        options = some_options(rng, name, np.arange(columns), "samples")
        assert_agrees(name, true, pred, sample_weight=some_weights(rng, rows), **options)


@pytest.mark.parametrize(
    "names", [[0, 1], [-7, -3, 40], [True, False], [3, 10**6, 10**12], np.arange(1500)]
)
@pytest.mark.parametrize("lowest_weight", [None, 0, 1])
def test_input_long_enough_to_be_counted_without_encoding(names, lowest_weight):
    rng = np.random.default_rng(0)
    true, pred = rng.choice(names, (2, 2**17))
    weights = None if lowest_weight is None else rng.integers(lowest_weight, 4, len(true))
    if lowest_weight == 0:
        weights[(true == names[0]) | (pred == names[0])] = 0
    assert_agrees("confusion_matrix", true, pred, sample_weight=weights)


def test_weights_whose_sums_are_rounded():
    rng = np.random.default_rng(0)
    (true, pred), weights = rng.integers(4, size=(2, 3000)), rng.lognormal(size=3000)
    for name in ("matthews_corrcoef", "cohen_kappa_score", "multilabel_confusion_matrix"):
        assert_agrees(name, true, pred, sample_weight=weights, rtol=1e-9)
    assert_agrees("classification_report", true, pred, sample_weight=weights, output_dict=True)
