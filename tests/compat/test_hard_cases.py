"""Kinds of input that have broken metric libraries, with values worked out by hand."""

import subprocess
import sys
from fractions import Fraction
from itertools import product
from math import inf, isnan, log, nan

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from truepos import compat
from truepos._errors import InputError
from truepos.compat import UndefinedMetricWarning

QUARTERS = [[0.25] * 4] * 4


def exactly(value):
    return pytest.approx(value, rel=1e-13, abs=0)


def test_the_shared_cases_hold(shared):
    cases = shared / "cases"
    command = [sys.executable, cases / "run_cases.py", "truepos.compat", cases / "compat.json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 5)), max_size=12))
def test_areas_with_ties_and_zero_weights_match_brute_force(rows):
    rows = [(True, 2, 1), (False, 2, 1), *rows]
    positives, negatives = ([row[1:] for row in rows if row[0] is side] for side in (True, False))

    def weight(side, threshold=0):
        return sum(w for score, w in side if score >= threshold)

    won = sum(
        Fraction(v * w * ((a > b) + (a >= b)), 2)
        for (a, v), (b, w) in product(positives, negatives)
    )
    precisions = sum(
        Fraction(w * weight(positives, score), weight(positives + negatives, score))
        for score, w in positives
        if w
    )
    true, scores, weights = zip(*rows, strict=True)
    area = compat.roc_auc_score(true, scores, sample_weight=weights)
    assert area == exactly(float(won / weight(positives) / weight(negatives)))
    precision = compat.average_precision_score(true, scores, sample_weight=weights)
    assert precision == exactly(float(precisions / weight(positives)))


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1), st.floats(1e-9, 1e9)), max_size=30))
def test_each_roc_point_is_what_its_threshold_gives_and_rates_never_dip(rows):
    true, scores, weights = map(np.array, zip((True, 1, 1), (False, 0, 1), *rows, strict=True))
    fpr, tpr, thresholds = compat.roc_curve(true, scores, sample_weight=weights)
    for rate, side in ((fpr, ~true), (tpr, true)):
        expected = [weights[side & (scores >= t)].sum() / weights[side].sum() for t in thresholds]
        assert rate == exactly(expected)
        assert (np.diff(rate) >= 0).all()


def test_a_constant_score_earns_the_prevalence_as_average_precision():
    assert compat.average_precision_score([1, 1, 0, 0, 0, 0, 0, 0], [7] * 8) == 0.25


@pytest.mark.parametrize("scores", [1 + np.arange(3) * 2.0**-52, 2**60 + np.arange(3)])
def test_scores_one_step_apart_are_not_ties(scores):
    assert compat.roc_auc_score([0, 0, 1], scores) == 1


def test_float32_weights_are_added_in_float64():
    weights = np.array([2**25, 1, 1], np.float32)
    assert compat.accuracy_score([1] * 3, [1] * 3, sample_weight=weights, normalize=False) == (
        2**25 + 2
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_counts_are_not_held_in_the_scores_type(dtype):
    counts = [70_003, 5, 66_001]
    true, scores = np.repeat([1, 0, 0], counts), np.repeat(np.array([1, 2, 0], dtype), counts)
    assert compat.roc_auc_score(true, scores) == exactly(66_001 / 66_006)


@pytest.mark.parametrize("scale", [1, 10**5, 10**12, 2**60, 1e200, 1e-200])
def test_products_of_huge_or_tiny_counts_stay_in_range(scale):
    given = {"sample_weight": np.array([4, 1, 1, 4]) * scale}
    true, pred = [0, 0, 1, 1], [0, 1, 0, 1]
    assert compat.matthews_corrcoef(true, pred, **given) == exactly(0.6)
    assert compat.cohen_kappa_score(true, pred, **given) == exactly(0.6)
    assert compat.cohen_kappa_score(true, pred, weights="linear", **given) == exactly(0.6)
    assert compat.class_likelihood_ratios(true, pred, **given) == exactly((4, 0.25))
    assert compat.f1_score(true, pred, **given) == exactly(0.8)
    assert compat.roc_auc_score(true, pred, **given) == exactly(0.8)
    assert compat.roc_auc_score(true, pred, max_fpr=0.2, **given) == exactly(2 / 3)


def test_integer_weights_stay_exact_up_to_int64_and_become_floats_beyond():
    true = [0, 1, 1]
    exact = compat.confusion_matrix(true, true, sample_weight=[1, 2**60, 1])
    assert exact.tolist() == [[1, 0], [0, 2**60 + 1]]
    beyond = compat.confusion_matrix(true, true, sample_weight=[1, 2**62, 2**62])
    assert beyond.tolist() == [[1, 0], [0, 2.0**63]]


def test_a_constant_prediction_has_no_correlation_whatever_the_rounding():
    rng = np.random.default_rng(0)
    true, weights = rng.integers(3, size=99), rng.random(99)
    assert compat.matthews_corrcoef(true, [2] * 99, sample_weight=weights) == 0


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_small_true_negative_weight_survives_beside_a_large_total(container):
    marks = container([[1, 0], [0, 1]])
    matrices = compat.multilabel_confusion_matrix(marks, marks, sample_weight=[1e20, 0.5])
    assert matrices[:, 0, 0].tolist() == [0.5, 1e20]


@pytest.mark.parametrize("repeats", [1, 2**16])
@pytest.mark.parametrize(
    ("low", "high", "dtypes"),
    [(-128, 127, "bb"), (3, 255, "BB"), (2**62, 2**62 + 1, "qQ"), (2**64 - 2, 2**64 - 1, "QQ")],
)
def test_narrow_and_huge_integer_labels_keep_apart(low, high, dtypes, repeats):
    true = np.array([low, high, high], dtypes[0]).repeat(repeats)
    pred = np.array([low, low, high], dtypes[1]).repeat(repeats)
    assert compat.confusion_matrix(true, pred).tolist() == [[repeats, 0], [repeats, repeats]]
    assert compat.accuracy_score(true, pred) == 2 / 3


def test_one_class_is_undefined_except_in_a_loss_with_named_labels():
    with pytest.warns(UndefinedMetricWarning):
        assert isnan(compat.roc_auc_score([0, 0], [0.1, 0.2]))
    with pytest.warns(UserWarning, match="one class"):
        assert isnan(compat.cohen_kappa_score(["x"], ["x"]))
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(compat.class_likelihood_ratios([1, 1], [1, 1])).all()
    assert compat.log_loss([0], [0.75], labels=[0, 1]) == exactly(log(4))


def test_a_class_that_is_only_predicted_has_no_recall_to_average():
    with pytest.warns(UserWarning, match="leaves them out"):
        assert compat.balanced_accuracy_score([0, 0, 1], [0, 9, 1]) == 0.75


def test_an_absent_class_does_not_shift_the_score_columns():
    true, scores = ["b", "c"], [[0.1, 0.5, 0.4], [0.5, 0.2, 0.3]]
    options = {"labels": ["a", "b", "c"], "multi_class": "ovr", "average": None}
    with pytest.warns(UndefinedMetricWarning):
        np.testing.assert_equal(compat.roc_auc_score(true, scores, **options), [nan, 1, 0])
    assert compat.roc_auc_score(true, scores, labels=["a", "b", "c"], multi_class="ovo") == 0.5


def test_rows_outside_the_chosen_labels_still_count_against_them():
    options = {"labels": [1, 7], "average": "micro"}
    assert compat.precision_score([0, 1, 2, 1], [1, 1, 1, 0], **options) == exactly(1 / 3)


def test_unused_grades_set_the_distances_in_weighted_kappa():
    true, pred = [1, 2, 4], [2, 1, 4]
    assert compat.cohen_kappa_score(true, pred, weights="linear") == exactly(0.25)
    assert compat.cohen_kappa_score(true, pred, weights="linear", labels=[1, 2, 3, 4]) == 0.5


def test_the_positive_class_is_not_decided_by_truthiness():
    assert compat.average_precision_score([-1, 1], [0.1, 0.9]) == 1
    assert compat.recall_score([False, False, True], [False, True, True], pos_label=False) == 0.5


def test_numbers_of_different_types_are_one_label():
    assert compat.confusion_matrix([True, False], [1.0, 0]).tolist() == [[1, 0], [0, 1]]
    assert compat.accuracy_score(np.array([1, 2], object), [1, 3]) == 0.5


def test_categories_compare_by_value_and_unused_ones_are_no_class():
    true = pd.Series(pd.Categorical(["x", "y"], categories=["y", "unused", "x"]))
    pred = pl.Series(["x", "x"], dtype=pl.Categorical)
    assert compat.confusion_matrix(true, pred).tolist() == [[1, 0], [1, 0]]
    assert compat.roc_auc_score(true, pd.Series([1, 2], dtype="int64[pyarrow]")) == 1


def test_a_column_is_not_broadcast_against_a_vector():
    assert compat.hamming_loss([[0], [1], [1], [1]], [0, 1, 1, 0]) == 0.25


def test_containers_that_crash_scikit_learn():
    true, scores = [0, 1, 2], np.eye(3).tolist()
    assert compat.average_precision_score(true, scores) == 1
    assert compat.roc_auc_score(np.c_[true], scores, multi_class="ovo") == 1
    weights = pl.Series([2, 3, 4])
    assert compat.zero_one_loss(true, [0, 0, 2], sample_weight=weights, normalize=False) == 3


def test_minus_one_marks_an_absent_label():
    true, pred = [[1, -1], [-1, 1]], [[1, 1], [-1, 1]]
    assert compat.precision_score(true, pred, average=None).tolist() == [1, 0.5]


def test_sparse_indicators_are_never_made_dense():
    marks = sparse.eye_array(200_000, format="csr")
    assert compat.f1_score(marks, marks, average="samples") == 1
    assert compat.f1_score(marks, marks, average="macro", sample_weight=np.ones(200_000)) == 1
    assert compat.hamming_loss(marks, marks) == 0


def test_stored_zeros_and_unsorted_entries_of_a_sparse_matrix_are_read_and_left_alone():
    marks = sparse.csr_array(([1, 0, 1, 1], [2, 1, 0, 1], [0, 3, 4]))
    assert compat.jaccard_score(marks, [[1, 0, 1], [0, 1, 0]], average="samples") == 1
    assert (marks.data.tolist(), marks.indices.tolist()) == ([1, 0, 1, 1], [2, 1, 0, 1])


def test_top_k_ties_go_to_the_later_class():
    hits = [compat.top_k_accuracy_score([c] * 4, QUARTERS, labels=range(4)) for c in range(4)]
    assert hits == [0, 0, 1, 1]


def test_a_partial_area_is_cut_between_points_and_inside_ties():
    # Up to an FPR of 1/4, the first TPR stays at 1/2; the second rises from 1/2 to 3/4.
    flat = compat.roc_auc_score([1, 0, 1], [3, 2, 1], max_fpr=0.25)
    sloping = compat.roc_auc_score([1, 1, 0, 0], [3, 2, 2, 1], max_fpr=0.25)
    assert (flat, sloping) == exactly((5 / 7, 11 / 14))


@pytest.mark.parametrize(("beta", "value"), [(0, 0.5), (1e-200, 0.5), (1e200, 0.25), (inf, 0.25)])
def test_extreme_betas_give_precision_or_recall(beta, value):
    assert compat.fbeta_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 1], beta=beta) == value


@pytest.mark.parametrize("beta", [1e-200, 1, 1e200])
def test_an_f_measure_is_defined_if_either_precision_or_recall_is(beta):
    assert compat.fbeta_score([1, 0], [0, 0], beta=beta, zero_division=nan) == 0
    assert compat.fbeta_score([0, 0], [1, 0], beta=beta, zero_division=nan) == 0


def test_many_classes_need_no_square_table():
    ids = np.arange(100_000)
    assert compat.jaccard_score(ids, ids, average="weighted") == 1
    assert compat.cohen_kappa_score(ids, ids[::-1], weights="quadratic") == pytest.approx(-1)
    with pytest.raises(InputError, match="100,000 classes"):
        compat.confusion_matrix(ids, ids)


def test_falling_unsigned_coordinates_do_not_wrap():
    assert compat.auc(np.array([5, 3, 0], np.uint8), np.array([200, 200, 200], np.uint8)) == 1000
