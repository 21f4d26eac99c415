"""The compiled kernels for labels against their twins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import (
    INTEGER_TYPES,
    assert_matches_twin,
    columns,
    compiled,
    laid_out,
    needs_compiled,
)

from truepos._kernels import twins

pytestmark = needs_compiled

ROWS = st.integers(0, 3) | st.integers(0, 900)
THREADED_ROWS = 2**19 + 3


@st.composite
def neighbours(draw, rows):
    """Integers in a narrow range that is often at an end of their type."""
    limits = np.iinfo(draw(st.sampled_from(INTEGER_TYPES[1:])))
    span = draw(st.sampled_from([1, 2, 3, 33, 256, 257, 1024, 1025]))
    low = max(limits.min, draw(st.sampled_from([0, -1, limits.min, limits.max - span + 1])))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = rng.integers(low, min(low + span - 1, limits.max), rows, limits.dtype, endpoint=True)
    return draw(laid_out(np.sort(values) if draw(st.booleans()) else values))


def integers(rows):
    return neighbours(rows) | columns(INTEGER_TYPES, rows)


@settings(max_examples=200)
@given(ROWS.flatmap(integers))
def test_integers_of_any_type_and_value_are_encoded(values):
    assert_matches_twin("encode_integers", values)


@settings(max_examples=150)
@given(st.data(), ROWS)
def test_pairs_of_any_type_and_value_are_counted(data, rows):
    true = data.draw(integers(rows))
    pred = data.draw(st.just(true[::-1]) | integers(rows))
    weights = data.draw(st.none() | laid_out(np.arange(rows) / 8 - 1))
    assert_matches_twin("count_integer_pairs", true, pred, weights)
    assert_matches_twin("count_integer_pairs", true, pred, weights, True)


@pytest.mark.parametrize("classes", [2, 10, 700, 70_000])
@pytest.mark.parametrize("arrange", [np.asarray, np.sort])
def test_threads_that_see_different_labels_agree(classes, arrange):
    rng = np.random.default_rng(classes)
    true, pred = arrange(rng.integers(0, classes, (2, THREADED_ROWS)))
    assert_matches_twin("encode_integers", true * 3 - 5)
    assert_matches_twin("group_rows", true, classes)
    for weights in None, rng.random(THREADED_ROWS):
        assert_matches_twin("count_integer_pairs", true, pred, weights)
    assert_matches_twin("encode_objects", true[::7].astype("U5"))


def test_any_byte_but_zero_is_true():
    flags = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert compiled.encode_integers(flags)[0].tolist() == [0, 1, 1, 1]
    assert compiled.count_scores(flags, np.zeros(4))[1].tolist() == [3]


@given(st.lists(st.text(max_size=2) | st.sampled_from([None, 1, True, 1.0, np.nan, (1,)])))
def test_objects_in_any_container_are_encoded(values):
    objects = np.fromiter(values, object, len(values))
    for container in values, tuple(values), objects, objects[::-2]:
        assert_matches_twin("encode_objects", container)


@given(ROWS.flatmap(lambda rows: columns(["U1", "U2", "U3", "U9", "S1", "S8", "S11"], rows)))
def test_numpy_strings_are_encoded(values):
    assert_matches_twin("encode_objects", values)


def test_equal_strings_that_are_separate_objects_share_a_code():
    assert_matches_twin("encode_objects", [f"class {row % 300}" for row in range(9000)])


def test_an_unhashable_label_is_a_type_error():
    with pytest.raises(TypeError, match="unhashable"):
        compiled.encode_objects(["a", []])


def test_a_list_that_shrinks_while_it_is_read_is_refused():
    class Shrinker:
        def __hash__(self):
            values.clear()
            return 0

    values = [Shrinker(), *range(99)]
    with pytest.raises(ValueError, match="shrank"):
        compiled.encode_objects(values)


@given(st.data(), st.lists(st.integers(0, 100)), st.sampled_from(INTEGER_TYPES))
def test_rows_are_grouped_by_codes_of_any_type(data, codes, dtype):
    assert_matches_twin("group_rows", data.draw(laid_out(np.array(codes, dtype))), 101)


@pytest.mark.parametrize("backend", [twins, compiled])
@pytest.mark.parametrize("code", [-1, 3])
@pytest.mark.parametrize("rows", [1, 2 * THREADED_ROWS])
def test_a_code_outside_the_groups_is_refused(backend, code, rows):
    codes = np.zeros(rows, np.int8)
    codes[-1] = code
    with pytest.raises(ValueError, match="outside the groups"):
        backend.group_rows(codes, 3)
