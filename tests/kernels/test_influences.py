"""The kernels of rows' influences and their twins, against the formulas written out row by row."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from support.kernels import compiled, laid_out, needs_compiled

from truepos._kernels import influences, twins
from truepos._kernels.influences import Polynomial, Residual, Surprise

both_backends = pytest.mark.parametrize(
    "kernels",
    [pytest.param(influences, id="numpy"), pytest.param(compiled, id="C++", marks=needs_compiled)],
)


def assert_close(found, expected):
    np.testing.assert_allclose(found, np.array(expected, float), rtol=1e-11, atol=1e-13)


@st.composite
def probabilities(draw):
    """Classes and scores, with 0, 1 and the edges of bins among them."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([0, 1, 7, 513, 1_100]))
    scores = np.where(rng.random(rows) < 0.3, rng.integers(0, 11, rows) / 10, rng.random(rows))
    scores = scores.astype(draw(st.sampled_from(["f8", "f4", "f2"])))
    return draw(laid_out(rng.random(rows) < 0.4)), draw(laid_out(scores))


@both_backends
@settings(max_examples=40)
@given(probabilities(), st.integers(1, 3), st.sampled_from([(), (0.7,), (0.1, 0.3, 0.7)]))
def test_a_polynomial_changes_at_its_edges_in_the_scores_own_type(kernels, rows, terms, edges):
    coefficients = np.random.default_rng(terms).normal(size=(len(edges) + 1, 2, terms))
    form = Polynomial(coefficients, np.array(edges), (0.25, -1.0), 2.0)
    expected = []
    for is_positive, score in zip(*rows, strict=True):
        piece, side = sum(int(score >= edge) for edge in edges), 0 if is_positive else 1
        away = 2 * float(score) - form.centres[side]
        expected.append(sum(c * away**power for power, c in enumerate(coefficients[piece, side])))
    assert_close(kernels.form_values(form, *rows), expected)


@both_backends
@pytest.mark.parametrize(
    "scores", [np.array([-np.inf, 3, 4, np.inf]), np.array([0, 2**60, 2**60 + 1, 2**61])]
)
def test_steps_take_infinite_scores_and_integers_that_floats_would_tie(kernels, scores):
    form = Polynomial(np.array([[[1.0], [2.0]], [[3.0], [4.0]]]), scores[2:3])
    assert kernels.form_values(form, np.array([1, 0, 1, 0], bool), scores).tolist() == [1, 2, 3, 4]


@both_backends
@settings(max_examples=40)
@given(probabilities(), st.sampled_from([(0.0, math.inf), (0.2, 1.5)]))
def test_a_surprise_is_the_log_loss_within_its_limits(kernels, rows, limits):
    scores = rows[1].astype(float)
    given_to_truth = np.where(rows[0], scores, 1 - scores)
    losses = [-math.log(chance) if chance else math.inf for chance in given_to_truth]
    expected = [(min(max(loss, limits[0]), limits[1]) - 0.6) * 3 for loss in losses]
    assert_close(kernels.form_values(Surprise(0.6, 3.0, *limits), *rows), expected)


@both_backends
@settings(max_examples=40)
@given(probabilities(), st.sampled_from([1.0, 0.7]), st.sampled_from([0.0, -2.0]))
def test_a_residual_is_that_of_the_logistic_line(kernels, rows, slope, lean):
    expected = [
        (0.5 + lean * logit(score)) * (truth - expit(-0.3 + slope * logit(score)))
        if 0 < score < 1
        else 0
        for truth, score in zip(rows[0].tolist(), rows[1].tolist(), strict=True)
    ]
    assert_close(kernels.form_values(Residual(-0.3, slope, 0.5, lean), *rows), expected)


def tally(length, kind):
    rng = np.random.default_rng(length)
    positives, negatives = rng.integers(0, 3, (2, length))
    negatives += positives == 0
    return np.arange(length, 0.0, -1), positives.astype(kind), negatives.astype(kind), None, None


@both_backends
@pytest.mark.parametrize("kind", ["u1", "u2", "u4", "i8", "f8"])
@pytest.mark.parametrize("length", [1, 512, 1_030])
def test_placements_count_the_weight_above_with_half_of_a_tie(kernels, length, kind):
    block, coefficients = tally(length, kind), np.array([[1.0, 2, -3], [-4, 0.5, 6]])
    higher = (block[0][:, None] < block[0]) + np.eye(length) / 2
    terms = [np.ones(length), 10 + higher @ block[1], 20 + higher @ block[2]]
    assert_close(kernels.placement_values(block, [10, 20], coefficients), coefficients @ terms)


@both_backends
@pytest.mark.parametrize("kind", ["u1", "f8"])
def test_precision_values_are_the_slopes_of_average_precision(kernels, kind):
    whole, cut = tally(1_100, kind), 560

    def precision_sum(weights):
        tp, fp = np.cumsum(weights, axis=1)
        return np.sum(weights[0] * tp / (tp + fp))

    weights = np.array(whole[1:3], complex)
    slopes = np.empty(weights.shape)
    for place in np.ndindex(weights.shape):
        moved = weights.copy()
        moved[place] += 1e-30j
        slopes[place] = (precision_sum(moved) / moved[0].sum()).imag * 1e30
    tp, fp = np.cumsum(weights.real, axis=1)
    area, factor = precision_sum(weights.real) / tp[-1], 1 / tp[-1]
    below = [(weights[0].real * side / (tp + fp) ** 2)[cut:].sum() for side in (fp, tp)]
    parts = (slice(cut), [0, 0], below), (slice(cut, None), [tp[cut - 1], fp[cut - 1]], [0, 0])
    for part, above, rest in parts:
        block = *(column[part] for column in whole[:3]), None, None
        assert_close(kernels.precision_values(block, above, rest, area, factor), slopes[:, part])


@both_backends
@pytest.mark.parametrize("with_squares", [False, True])
@pytest.mark.parametrize("distinct", [40, 10**9])
def test_sorted_rows_get_their_scores_values_and_add_up_to_them(kernels, distinct, with_squares):
    rng = np.random.default_rng(0)
    positive, scores = rng.random(600) < 0.4, rng.integers(distinct, size=600)
    weights, squares = rng.random((2, 600))
    falling, positives, negatives, order = twins.order_rows(positive, scores)
    counts = falling, positives, negatives, None, None
    values = kernels.row_values(counts, (falling + 0.5, -falling), 600)
    assert_close(values, np.where(positive, scores + 0.5, -scores)[order])
    expected = [
        [amounts[(scores == score) & side].sum() for score in falling]
        for amounts in (weights, squares if with_squares else weights**2)
        for side in (positive, ~positive)
    ]
    found = kernels.score_totals(counts, weights[order], squares[order] if with_squares else None)
    assert_close(found, expected)


@both_backends
@pytest.mark.parametrize("amounts", ["none", "counts", "weights", "both"])
def test_stratum_sums_are_those_of_the_rows_that_the_counts_stand_for(kernels, amounts):
    rng = np.random.default_rng(0)
    strata, values = rng.integers(0, 4, 700, np.uint8), rng.normal(size=700)
    counts = rng.integers(1, 4, 700) if amounts in ("counts", "both") else np.ones(700, int)
    weights = rng.random(700) if amounts in ("weights", "both") else np.ones(700)
    columns = {
        "none": (None, None),
        "counts": (counts, None),
        "weights": (weights, None),
        "both": (counts * weights, counts * weights**2),
    }
    sums = np.ones((5, 3))
    kernels.add_stratum_sums(sums, strata, values, *columns[amounts])
    h, u, w = (column.repeat(counts) for column in (strata, values, weights))
    terms = w * u, w**2 * u**2, w**2 * u
    assert_close(sums, [[1 + term[h == k].sum() for term in terms] for k in range(5)])
