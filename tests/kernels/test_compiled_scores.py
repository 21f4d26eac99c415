"""The compiled kernels for scores against their twins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import (
    LAYOUTS,
    assert_matches_twin,
    assert_same,
    compiled,
    needs_compiled,
    scored_rows,
)

from truepos._kernels import twins

pytestmark = needs_compiled

SHAPES = {
    "both signs": lambda rng, n: rng.normal(size=n),
    "float32": lambda rng, n: rng.random(n, np.float32),
    "float16": lambda rng, n: rng.normal(size=n).astype(np.float16),
    "heavy ties": lambda rng, n: rng.normal(size=n).round(1),
    "light ties": lambda rng, n: rng.random(n).round(4),
    "half are zero": lambda rng, n: rng.random(n) * rng.integers(0, 2, n),
    "sorted": lambda rng, n: np.sort(rng.random(n).round(5)),
    "reversed": lambda rng, n: np.sort(rng.normal(size=n))[::-1],
    "sorted runs": lambda rng, n: np.sort(rng.integers(-3, 4, n, np.int8)),
    "reversed with ties": lambda rng, n: np.sort(rng.normal(size=n).round(2))[::-1],
    "sorted but for the last": lambda rng, n: np.roll(np.sort(rng.normal(size=n)), -1),
    "all equal": lambda rng, n: np.full(n, 0.5),
    "crowded near 0": lambda rng, n: rng.random(n) ** 200,
    "last digits": lambda rng, n: rng.choice([1, 1e9], n) * (1 + rng.integers(0, 9000, n) / 2**52),
    "infinities": lambda rng, n: rng.choice([-np.inf, -0.0, 0.0, np.inf], n),
    "any int64": lambda rng, n: rng.integers(-(2**63), 2**63, n),
    "top of uint64": lambda rng, n: ~rng.integers(0, 50, n, np.uint64),
    "booleans": lambda rng, n: rng.random(n) < 0.3,
}


def assert_all_match(positive, scores, weights):
    for kernel in "count_scores", "roc_area", "precision_area":
        assert_matches_twin(kernel, positive, scores, weights)
    assert_matches_twin("delong", positive, scores)
    squares = np.ones(len(scores)) if weights is None else weights**2
    assert_matches_twin("count_scores", positive, scores, weights, squares)
    # assert_same allows float64 a rounding error, which a score must not have.
    distinct, place = compiled.rank_scores(scores)
    assert np.array_equal(distinct[place], scores)
    assert np.array_equal(compiled.count_scores(positive, scores, weights)[0], distinct)
    assert_same((distinct, place), twins.rank_scores(scores))
    if len(scores):
        assert compiled.score_range(scores) == twins.score_range(scores)


@settings(max_examples=150)
@given(scored_rows(5) | scored_rows(600) | scored_rows(20_000))
def test_any_type_and_layout_of_scores(case):
    assert_all_match(*case)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [3_000, 70_001])
@pytest.mark.parametrize("shape", SHAPES)
def test_any_spread_of_scores(shape, rows, weighted):
    rng = np.random.default_rng(rows)
    weights = rng.random(rows) if weighted else None
    assert_all_match(rng.random(rows) < 0.3, SHAPES[shape](rng, rows), weights)


@pytest.mark.parametrize("shape", ["float32", "half are zero"])
def test_weighted_rows_too_many_to_hold_at_once(shape):
    rng, rows = np.random.default_rng(0), 2**21 + 7
    case = rng.random(rows) < 0.3, SHAPES[shape](rng, rows), rng.integers(0, 9, rows) / 8
    assert_matches_twin("roc_area", *case)
    assert_matches_twin("precision_area", *case)


@pytest.mark.parametrize("backend", [twins, compiled])
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e160, 1e300])
def test_the_scale_of_the_weights_does_not_matter(backend, scale):
    rng = np.random.default_rng(0)
    positive, scores, weights = rng.random(99) < 0.5, rng.random(99), rng.random(99)
    for area in backend.roc_area, backend.precision_area:
        assert_same(area(positive, scores, weights * scale), area(positive, scores, weights))


@pytest.mark.parametrize("backend", [twins, compiled])
@pytest.mark.parametrize("rows", [10, 999, 70_001])
def test_a_perfect_ranking_gives_exactly_one(backend, rows):
    rng = np.random.default_rng(rows)
    scores, weights = rng.random(rows), rng.random(rows)
    for area in backend.roc_area, backend.precision_area:
        assert area(scores > np.median(scores), scores, weights) == 1


@pytest.mark.parametrize("backend", [twins, compiled])
def test_zero_has_no_sign(backend):
    distinct, *_ = backend.count_scores(np.array([True, False]), np.array([-0.0, -0.0]))
    assert not np.signbit(distinct).any()


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("missing", [np.nan, -np.nan])
@pytest.mark.parametrize("rows", [1, 600_000])
def test_a_nan_shows_in_the_range_and_loses_no_row(rows, missing, dtype):
    scores = np.random.default_rng(0).normal(size=rows).astype(dtype)
    scores[-1] = missing
    assert np.isnan(compiled.score_range(scores)).all()
    _, positives, negatives = compiled.count_scores(scores > 0, scores)
    assert positives.sum() + negatives.sum() == rows


@pytest.mark.parametrize("rows", [1, 50, 20_000])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda m: m[::-1, 1:]])
def test_matrices_of_scores(rows, layout):
    rng = np.random.default_rng(rows)
    codes, scores = rng.integers(0, 5, rows, np.uint8), layout(rng.random((rows, 7)).round(3))
    assert_matches_twin("score_range", scores)
    for weights in None, rng.random(rows):
        assert_matches_twin("roc_areas_by_class", codes, scores, weights)


def test_arrays_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="differ in length"):
        compiled.roc_area(np.ones(3, bool), np.ones(4))
    with pytest.raises(ValueError, match="differ in length"):
        compiled.count_scores(np.ones(4, bool), np.ones(4), np.ones(3))


COUNTS = st.integers(0, 3) | st.integers(250, 260) | st.integers(0, 10**5)


@given(st.lists(st.tuples(COUNTS, COUNTS)), st.integers(0, 200), st.integers(0, 2**64))
def test_both_backends_draw_the_very_same_resamples(counts, replicates, seed):
    case = *np.array(counts, np.int64).reshape(-1, 2).T, replicates, seed
    np.testing.assert_array_equal(
        compiled.resampled_roc_areas(*case), twins.resampled_roc_areas(*case)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_resamples_shared_between_threads_are_the_same_too(layout):
    positives, negatives = map(LAYOUTS[layout], np.random.default_rng(0).geometric(0.02, (2, 2000)))
    np.testing.assert_array_equal(
        compiled.resampled_roc_areas(positives, negatives, 150, 7),
        twins.resampled_roc_areas(positives, negatives, 150, 7),
    )
