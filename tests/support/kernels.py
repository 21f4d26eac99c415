"""Awkward arrays for the kernels' tests, and a strict comparison of their results."""

from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from truepos._kernels import twins

IS_BUILT = find_spec("truepos._kernels._native") is not None
needs_compiled = pytest.mark.skipif(not IS_BUILT, reason="the compiled kernels are not built")
compiled = import_module("truepos._kernels.compiled") if IS_BUILT else None

INTEGER_TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
SCORE_TYPES = ["f8", "f4", "f2", "g", *INTEGER_TYPES]


def read_only(values):
    view = values.view()
    view.flags.writeable = False
    return view


def misaligned(values):
    records = np.zeros(len(values), [("padding", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


# Each gives the same values, lying differently in memory.
LAYOUTS = {
    "plain": lambda values: values,
    "read-only": read_only,
    "strided": lambda values: np.repeat(values, 3)[::3],
    "backwards": lambda values: values[::-1].copy()[::-1],
    "byte-swapped": lambda values: values.astype(values.dtype.newbyteorder()),
    "misaligned": misaligned,
}


@st.composite
def laid_out(draw, values):
    return LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](values)


@st.composite
def columns(draw, types, rows):
    """Rows drawn from a pool of any values but NaN, so that extremes and ties are common."""
    dtype = np.dtype(draw(st.sampled_from(types)))
    source = np.dtype("f8") if dtype.char == "g" else dtype
    pool = draw(st.lists(arrays.from_dtype(source, allow_nan=False), min_size=1, max_size=30))
    if dtype.kind == "f" and draw(st.booleans()):
        pool += [0.0, -0.0, np.inf, -np.inf]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return draw(laid_out(rng.choice(np.array(pool, dtype), rows)))


@st.composite
def scored_rows(draw, most_rows):
    """Classes, scores and maybe weights: eighths, whose sums are exact, some zero or negative."""
    rows = draw(st.integers(0, most_rows))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    positive = draw(laid_out(rng.random(rows) < draw(st.sampled_from([0.5, 0.1, 0.9, 0, 1]))))
    weights = draw(st.none() | laid_out(rng.integers(-2, 20, rows) / 8))
    return positive, draw(columns(SCORE_TYPES, rows)), weights


def assert_same(actual, expected):
    """Equal in type, shape and value; float64 within 1e-12."""
    if isinstance(expected, tuple):
        for part, expected_part in zip(actual, expected, strict=True):
            assert_same(part, expected_part)
    elif isinstance(expected, float) or getattr(expected, "dtype", "") == "float64":
        np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=0, strict=True)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert actual == expected


def assert_matches_twin(kernel, *arguments):
    assert_same(getattr(compiled, kernel)(*arguments), getattr(twins, kernel)(*arguments))
