"""The compiled sums over a block against their twins, and fused metrics against definitions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import LAYOUTS, SCORE_TYPES, columns, compiled, needs_compiled

from truepos import evaluate
from truepos._kernels import moments, rank_scores
from truepos._summaries.ranking import Pointwise, Ranking
from truepos._summaries.tally import Tally
from truepos.metrics._registry import REGISTRY

FUSED = [metric for metric in REGISTRY.values() if getattr(metric, "fused", None)]
PROBABILITIES = {
    "spread": lambda rng, y: 1 / (1 + np.exp(1 - 2 * y - rng.normal(size=len(y)))),
    "float32": lambda rng, y: rng.random(len(y), np.float32),
    "float16": lambda rng, y: rng.uniform(0.01, 0.99, len(y)).astype(np.float16),
    "tied": lambda rng, y: ((rng.random(len(y)) + y) / 2.2 + rng.random(len(y)) / 9).round(1),
    "any end": lambda rng, y: rng.integers(0, 5, len(y)) / 4,
    "hard": lambda rng, y: (y ^ (rng.random(len(y)) < 0.1)).astype(np.uint8),
    "perfect": lambda rng, y: (rng.random(len(y)) + y) / 2,
    "tiny": lambda rng, y: rng.random(len(y)) ** 90 + 5e-324,
    "near one": lambda rng, y: 1 - rng.random(len(y)) ** 3 * 1e-3,
}
SCORES = PROBABILITIES | {
    "far from zero": lambda rng, y: 1e4 + y + rng.normal(size=len(y)),
    "huge": lambda rng, y: 1e300 * rng.normal(size=len(y)),
    "integers": lambda rng, y: rng.integers(-50, 50, len(y)) + 9 * y,
    "infinite": lambda rng, y: rng.choice([-np.inf, 0, 1, np.inf], len(y)),
}
WEIGHTS = {
    "none": lambda rng, n: (),
    "counts": lambda rng, n: (rng.integers(1, 2**40, n),),
    "uneven": lambda rng, n: (w := rng.lognormal(0, 2, n), w * w),
}


def tally_of(shape, weights, rows, prevalence=0.3):
    rng = np.random.default_rng(rows)
    positive = rng.random(rows) < prevalence
    return Tally.count(positive, SCORES[shape](rng, positive), *WEIGHTS[weights](rng, rows))


def assert_same_moments(actual, expected):
    """Odd powers cancel, so each is judged against the even ones beside it."""
    finite = np.isfinite(expected).all(axis=-1)
    np.testing.assert_array_equal(np.isfinite(actual).all(axis=-1), finite)
    actual, expected = actual[finite], expected[finite]
    for found, (weight, total, scatter, *powers) in zip(actual, expected, strict=True):
        size = abs(total) / weight if weight else 0
        even = 4 if powers[4] else 2
        spread = max((powers[even] / powers[0]) ** (1 / even) if weight else 0, size * 1e-3, 1e-70)
        scales = [weight, weight * (size + spread), scatter + weight * spread**2]
        scales += [powers[0] * spread**power for power in range(5)]
        assert (abs(found - [weight, total, scatter, *powers]) <= 1e-10 * np.array(scales)).all()


def assert_matches_twins(block):
    length, totals = len(block[0]), (block[1].sum() + 7.0, block[2].sum() + 9.0)
    with np.errstate(all="ignore"):
        arguments = block, (3.0, 2.0), totals, (0.4 / totals[0], 0.6 / totals[1])
        found, expected = compiled.rank_sums(*arguments), moments.rank_sums(*arguments)
        assert_same_moments(found[0], expected[0])
        np.testing.assert_allclose(found[1], expected[1], rtol=1e-12)
        scale = 0.5 / max(1, np.nan_to_num(np.abs(block[0].astype(float)), posinf=0).max())
        arguments = block, [0, length // 3, length // 3, length], scale
        assert_same_moments(compiled.score_moments(*arguments), moments.score_moments(*arguments))


@needs_compiled
@settings(max_examples=60)
@given(st.integers(1, 60).flatmap(lambda rows: columns(SCORE_TYPES, rows)), st.data())
def test_any_type_and_layout_of_a_block(scores, data):
    weights = WEIGHTS[data.draw(st.sampled_from(list(WEIGHTS)))]
    rng = np.random.default_rng(len(scores))
    tally = Tally.count(rng.random(len(scores)) < 0.5, scores, *weights(rng, len(scores)))
    lay_out = LAYOUTS[data.draw(st.sampled_from(list(LAYOUTS)))]
    assert_matches_twins(tuple(None if column is None else lay_out(column) for column in tally))


@needs_compiled
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shape", SCORES)
def test_blocks_of_several_chunks(shape, weights):
    block = tally_of(shape, weights, 1_003)
    assert_matches_twins(block)
    if shape in PROBABILITIES:
        lines = np.array([[0, 0], [0.3, 1], [-1, 0.7], [2, -900], [800, 1]])
        with np.errstate(all="ignore"):
            assert_same_moments(compiled.surprise_moments(block), moments.surprise_moments(block))
            expected = moments.logistic_sums(block, lines)
        rounding = 1e-13 * np.repeat([sum(block[1:3]).sum(), sum(block.squares()).sum()], [5, 3])
        error = abs(compiled.logistic_sums(block, lines) - expected)
        assert (error <= 1e-11 * abs(expected) + 100 * rounding).all()
        blocks, both = [block, block.part(slice(2))], np.stack([lines, lines[::-1]], axis=-1)
        for kernels in compiled, moments:
            with np.errstate(all="ignore"):
                apart = [kernels.logistic_sums(blocks[k], both[..., k]) for k in (0, 1)]
                together = kernels.logistic_sums_of_each(blocks, both)
            np.testing.assert_array_equal(together, np.stack(apart, axis=-1))


@pytest.mark.parametrize("kernels", [moments, pytest.param(compiled, marks=needs_compiled)])
@pytest.mark.parametrize("kind", ["u1", "i8", "f8"])
@pytest.mark.parametrize(("rows", "length"), [(0, 8), (5, 8), (1_003, 64), (1_300, 601)])
def test_runs_are_pooled_at_their_median_score(kernels, kind, rows, length):
    rng = np.random.default_rng(0)
    scores, sides = -np.sort(rng.random(rows)), rng.integers(200, size=(2, rows))
    runs = [slice(start, start + length) for start in range(0, rows, length)]
    expected = [[np.median(scores[run]), *sides[:, run].sum(axis=1)] for run in runs]
    found = kernels.pooled_runs((scores, *sides.astype(kind), None, None), length)
    assert found.T.tolist() == expected


@needs_compiled
def test_logarithms_are_right_to_the_last_digits():
    rng = np.random.default_rng(0)
    one = np.ones(1, np.int64)
    for score in [5e-324, 1e-310, 0.5, 1 - 2**-53, *rng.random(300), *rng.random(300) ** 60]:
        found = compiled.surprise_moments((np.array([score]), one, one, None, None))[:, 1]
        np.testing.assert_allclose(found, [-np.log(score), -np.log1p(-score)], rtol=6e-16)


@needs_compiled
def test_bounds_and_lengths_are_checked():
    scores, counts = np.ones(3), np.ones(3, np.int64)
    with pytest.raises(ValueError, match="outside"):
        compiled.score_moments((scores, counts, counts, None, None), [0, 4], 1.0)
    with pytest.raises(ValueError, match="length"):
        compiled.surprise_moments((scores, counts, counts[1:], None, None))


@pytest.mark.parametrize(("rows", "prevalence"), [(2, 0.5), (9, 0), (9, 1), (40, 0.3), (900, 0.3)])
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("shape", SCORES)
def test_fused_metrics_equal_their_definitions(shape, weights, rows, prevalence, monkeypatch):
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 400)
    tally = tally_of(shape, weights, rows, prevalence)
    fast, slow = Ranking.of(tally), Ranking.of(tally)
    slow.is_plain = False
    for metric in (m for m in FUSED if fast.is_probability or not m.needs_probabilities):
        value = metric.of(slow)
        assert metric.of(fast) == pytest.approx(value, rel=1e-10, abs=1e-12, nan_ok=True), metric
        if np.isfinite(value):
            with np.errstate(all="ignore"):
                influence = metric.influence(slow, value)
            variance = slow.sum(
                lambda b, f=influence: sum(s @ i**2 for s, i in zip(b.squares, f(b), strict=True))
            )
            expected = pytest.approx(np.sqrt(variance), rel=1e-7, abs=1e-14, nan_ok=True)
            assert np.sqrt(metric.fused_variance(fast)) == expected, metric


def test_fused_metrics_do_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 300)
    tally, found = tally_of("spread", "uneven", 4_000), []
    for threads in 1, 2, 5:
        monkeypatch.setattr("truepos._kernels.threads.thread_count", lambda n=threads: n)
        ranking = Ranking.of(tally)
        found.append([(metric.of(ranking), metric.fused_variance(ranking)) for metric in FUSED])
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("negative", [1e-20, 1e-9, 1e-40])
def test_the_calibration_intercept_of_a_nearly_certain_model(negative):
    """With one row of each class, the fit puts their two log odds either side of zero."""
    scores = np.array([negative, 1 - 2**-50])
    found = evaluate([0, 1], y_score=scores)["calibration_intercept"].value
    assert found == pytest.approx(-np.log(scores / (1 - scores)).mean(), abs=1e-9)


@pytest.mark.parametrize("shape", SCORES)
def test_pointwise_influences_are_the_same_on_unsorted_rows(shape, monkeypatch):
    monkeypatch.setattr("truepos._summaries.ranking.BLOCK_LENGTH", 64)
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.4
    scores = SCORES[shape](rng, positive)
    r, ranks, checked = Ranking.of(Tally.count(positive, scores)), rank_scores(scores)[1], 0
    for metric in (m for m in FUSED if r.is_probability or not m.needs_probabilities):
        with np.errstate(all="ignore"):
            influence = metric.influence(r, metric.of(r))
        if isinstance(influence, Pointwise) and np.isfinite(metric.of(r)):
            first, second = map(np.concatenate, zip(*r.map(influence), strict=True))
            expected, checked = np.where(positive, first[ranks], second[ranks]), checked + 1
            np.testing.assert_allclose(influence.of_rows(positive, scores), expected, rtol=1e-12)
    assert checked
