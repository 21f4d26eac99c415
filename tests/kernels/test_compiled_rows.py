"""The compiled kernels that lead from a ranking back to its rows, against their twins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import (
    LAYOUTS,
    SCORE_TYPES,
    assert_matches_twin,
    assert_same,
    columns,
    compiled,
    needs_compiled,
    scored_rows,
)

from truepos._kernels import influences, twins

pytestmark = needs_compiled


@pytest.fixture(params=[1, 3])
def threads(request, monkeypatch):
    monkeypatch.setattr(compiled, "_at_most", lambda _: request.param)


def values_by_row(kernels, positive, scores):
    *counts, order = kernels.order_rows(positive, scores)
    totals, ranks = np.ones(len(scores)), np.arange(len(counts[0]))
    row_values = (compiled if kernels is compiled else influences).row_values
    values = row_values((ranks, *counts[1:], None, None), (ranks + 0.5, -ranks), len(scores))
    kernels.add_at(totals, order, values)
    sides = *counts[1:], *kernels.count_rows(positive, scores)[1:]
    assert {side.dtype.kind for side in sides} == {"u"}
    return counts[0], np.sort(order), totals, np.array(sides, np.int64)


@settings(max_examples=60)
@given(scored_rows(5) | scored_rows(600) | scored_rows(20_000))
def test_values_reach_their_rows(case):
    assert_same(values_by_row(compiled, *case[:2]), values_by_row(twins, *case[:2]))


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("tied", [255, 256, 65_535, 65_536])
@pytest.mark.parametrize("others", [0, 70_000])
def test_narrow_counts_hold_the_longest_tie(tied, others):
    scores = np.append(np.full(tied, 0.5), np.random.default_rng(0).random(others))
    for kernel in compiled.count_rows, compiled.order_rows:
        distinct, positives, negatives, *_ = kernel(np.ones(len(scores), bool), scores)
        assert positives[distinct == 0.5].tolist() == [tied]
        assert (positives.sum(), negatives.sum()) == (len(scores), 0)


@pytest.mark.usefixtures("threads")
def test_many_rows_and_classes_on_any_threads():
    rng = np.random.default_rng(0)
    positive, untied = rng.random(70_001) < 0.3, rng.permutation(70_001) - 9_000
    for scores in untied, untied.astype("f4"), untied / 7, untied * rng.integers(0, 2, 70_001):
        assert_same(
            values_by_row(compiled, positive, scores), values_by_row(twins, positive, scores)
        )
    codes, scores = rng.integers(0, 20, 1_500), rng.random((1_500, 21)).round(3)
    for matrix in scores, np.asfortranarray(scores), scores[::-1, ::-1], scores.astype(">f4"):
        assert_matches_twin("class_placements", codes, matrix, rng.random(21))
        assert_matches_twin("delong_by_class", codes, matrix)


@settings(max_examples=80)
@given(st.integers(1, 300), st.integers(1, 6), st.data())
def test_placements_of_any_type_of_scores(rows, classes, data):
    scores = data.draw(columns(SCORE_TYPES, rows * classes)).reshape(rows, classes)
    rng = np.random.default_rng(rows)
    codes = rng.integers(0, classes, rows).astype(np.uint8)
    assert_matches_twin("class_placements", codes, scores, rng.random(classes))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rows", [0, 1, 257, 1_000])
def test_running_and_scattered_totals(rows, layout):
    rng, lay_out = np.random.default_rng(rows), LAYOUTS[layout]
    for values in lay_out(rng.random(rows)), lay_out(rng.integers(0, 9, rows)):
        for backwards in False, True:
            assert_matches_twin("running_totals", values, 2.5, backwards)
        indices, totals = lay_out(rng.integers(0, 40, rows, np.uint16)), np.zeros((2, 40))
        compiled.add_at(totals[0], indices, values)
        twins.add_at(totals[1], indices, values)
        np.testing.assert_array_equal(*totals)


@pytest.mark.parametrize("dtype", ["i2", ">i4", "u4", "i8", "u8"])
def test_many_close_integers_are_encoded_by_a_table(dtype):
    low = np.iinfo(dtype).min + 7
    values = (np.random.default_rng(0).integers(0, 10_000, 2**18) * 3 + low).astype(dtype)
    assert_matches_twin("encode_integers", values)


def test_indices_out_of_range_are_refused():
    one, sides = np.ones(1, np.int32), (np.ones(1), np.ones(1))
    for call in (
        lambda: compiled.add_at(np.zeros(1), one, np.ones(1)),
        lambda: compiled.add_at(np.zeros(1), -one, np.ones(1)),
        lambda: compiled.row_values((one, one, one, None, None), sides, 0),
        lambda: compiled.row_values((one, one, one, None, None), sides, 3),
        lambda: compiled.score_totals((one, one, -one, None, None), np.ones(2), None),
        lambda: compiled.add_stratum_sums(np.zeros((1, 3)), one, np.ones(1), None, None),
        lambda: compiled.take(np.ones(1), one),
        lambda: compiled.take(np.ones(1), -one),
        lambda: compiled.class_placements(one, np.ones((1, 1)), np.ones(1)),
    ):
        with pytest.raises(ValueError, match="outside"):
            call()
