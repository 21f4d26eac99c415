"""The NumPy twins against brute force in Python's own numbers."""

from collections import Counter
from fractions import Fraction
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.kernels import INTEGER_TYPES, SCORE_TYPES, columns, scored_rows

from truepos._kernels import poisson, twins


def exact_rows(positive, scores, weights):
    amounts = [1] * len(scores) if weights is None else map(Fraction, weights.tolist())
    return list(zip(positive.tolist(), scores.tolist(), amounts, strict=True))


def roc_area_by_pairs(rows):
    pairs = [
        (weight * other_weight, (score > other) + Fraction(int(score == other), 2))
        for is_positive, score, weight in rows
        for other_is_positive, other, other_weight in rows
        if is_positive and not other_is_positive
    ]
    total = sum(weight for weight, _ in pairs)
    return float(sum(weight * result for weight, result in pairs) / total) if total else nan


@given(scored_rows(30))
def test_each_distinct_score_has_its_classes_totals(case):
    rows = exact_rows(*case)
    distinct, positives, negatives = twins.count_scores(*case)
    assert distinct.dtype == case[1].dtype
    assert distinct.tolist() == sorted({score for _, score, _ in rows}, reverse=True)
    for totals, side in (positives, True), (negatives, False):
        assert totals.tolist() == [
            sum(weight for kind, score, weight in rows if (kind, score) == (side, value))
            for value in distinct.tolist()
        ]


def test_squares_are_totalled_beside_the_weights():
    weights = np.array([1.0, 2, 3, 4])
    found = twins.count_scores(
        np.array([True, True, False, True]), np.array([5, 5, 5, 7]), weights, weights**2
    )
    assert [column.tolist() for column in found] == [[7, 5], [4, 3], [0, 3], [16, 5], [0, 9]]


@given(scored_rows(30))
def test_roc_area_is_the_share_of_pairs_in_order(case):
    expected = roc_area_by_pairs(exact_rows(*case))
    assert twins.roc_area(*case) == pytest.approx(expected, abs=1e-12, nan_ok=True)


@given(scored_rows(30))
def test_precision_area_is_the_mean_precision_at_the_positives(case):
    rows = exact_rows(*case)

    def precision(threshold):
        flagged = [(kind, weight) for kind, score, weight in rows if score >= threshold]
        tp = sum(weight for kind, weight in flagged if kind)
        return Fraction(tp) / (sum(weight for _, weight in flagged) or 1)

    found = sum(weight for kind, _, weight in rows if kind)
    total = sum(weight * precision(score) for kind, score, weight in rows if kind)
    expected = float(total / found) if found else nan
    assert twins.precision_area(*case) == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_each_class_is_scored_by_its_own_column():
    rng = np.random.default_rng(0)
    codes, scores, weights = rng.integers(0, 3, 20), rng.integers(0, 5, (20, 4)), rng.random(20)
    expected = [roc_area_by_pairs(exact_rows(codes == c, scores[:, c], weights)) for c in range(4)]
    np.testing.assert_allclose(twins.roc_areas_by_class(codes, scores, weights), expected)


@given(columns(SCORE_TYPES, 40))
def test_ranks_and_range_follow_the_sorted_scores(scores):
    values = scores.tolist()
    descending = sorted(set(values), reverse=True)
    distinct, place = twins.rank_scores(scores)
    assert distinct.tolist() == descending
    assert place.tolist() == [descending.index(value) for value in values]
    assert twins.score_range(scores) == (float(descending[-1]), float(descending[0]))


@given(columns(INTEGER_TYPES, 40))
def test_integer_codes_point_into_the_sorted_values(values):
    codes, distinct = twins.encode_integers(values)
    assert distinct.tolist() == sorted(set(values.tolist()))
    assert distinct[codes].tolist() == values.tolist()


@given(st.lists(st.sampled_from(["a", "", "é", None, 3, (1, 2)])))
def test_object_codes_number_values_as_first_seen(values):
    codes, distinct = twins.encode_objects(values)
    assert distinct == sorted(set(values), key=values.index)
    assert [distinct[code] for code in codes] == values


@given(st.lists(st.tuples(st.integers(-4, 9), st.integers(-4, 9)), min_size=1))
def test_the_pair_table_counts_each_pair(pairs):
    low, table = twins.count_integer_pairs(*np.array(pairs).T, None)
    assert {(low + i, low + j): table[i, j] for i, j in np.argwhere(table)} == Counter(pairs)


@given(st.lists(st.integers(0, 6)))
def test_groups_hold_their_rows_in_order(codes):
    order, starts = twins.group_rows(np.array(codes, np.int64), 8)
    assert [order[starts[g] : starts[g + 1]].tolist() for g in range(8)] == [
        [row for row, code in enumerate(codes) if code == g] for g in range(8)
    ]


def test_the_draws_tables_are_poissons_distribution():
    limits = poisson.draw_limits(np.array([poisson.MAX_SMALL]))
    means, draws = np.indices(limits.shape)
    np.testing.assert_allclose(limits, stats.poisson.cdf(draws, means) * 2**32, atol=0.51, rtol=0)


def test_resampled_areas_are_distributed_as_with_scipys_draws():
    positives, negatives = np.array([9, 1, 300, 0, 4]), np.array([1, 2, 20, 7, 40])
    rng = np.random.default_rng(0)
    drawn = [stats.poisson.rvs(c, size=(4000, 5), random_state=rng) for c in (positives, negatives)]
    wins = np.triu(np.ones((5, 5))) - np.eye(5) / 2
    expected = [p @ wins @ n / (p.sum() * n.sum()) for p, n in zip(*drawn, strict=True)]
    areas = twins.resampled_roc_areas(positives, negatives, 4000, 1)
    assert stats.ks_2samp(areas, expected).pvalue > 0.01
