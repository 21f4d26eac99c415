"""Random input for truepos.compat, and its comparison with scikit-learn."""

import os
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import sklearn.metrics
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning

from truepos import compat
from truepos._errors import InputError

# Seeds for each comparison. Raise it for a longer search.
TRIALS = int(os.environ.get("TRUEPOS_TEST_TRIALS", "40"))
ERROR_KINDS = (ValueError, TypeError, NotImplementedError)
NAMINGS = [
    np.arange(6),
    np.arange(6, dtype=np.uint8),
    np.arange(6, dtype=np.float32),
    np.array([-1, 1, 2, 3, 5, 100], np.int8),
    np.array([1, 2, 700, 5000, 2**40, 2**50]),
    np.array(["a", "bb", "c c", "dé", "e" * 20, "f"]),
    np.array(["ant", "bee", "cat", "dog", "eel", "fox"], object),
]


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def class_names(rng, classes):
    """Sorted labels of some type."""
    booleans = [np.array([False, True])] if classes <= 2 else []
    return pick(rng, *NAMINGS, *booleans)[:classes]


def contained(rng, values):
    """The vector in a container chosen at random."""
    return pick(
        rng,
        np.array,
        np.ndarray.tolist,
        lambda v: tuple(v.tolist()),
        lambda v: v[:, None],
        lambda v: np.repeat(v, 2)[::2],
        lambda v: pd.Series(v, index=np.arange(len(v))[::-1]),
        lambda v: pl.Series(v.tolist()),
        lambda v: pa.array(v.tolist()),
    )(values)


def contained_labels(rng, values):
    special = [lambda v: pd.Series(v).convert_dtypes(), lambda v: pd.DataFrame({"label": v})]
    # scikit-learn's report would name categorical booleans 0.0 and 1.0.
    if values.dtype != bool:
        special.append(lambda v: pd.Series(v, dtype="category"))
    return pick(rng, *special)(values) if rng.random() < 0.25 else contained(rng, values)


def contained_matrix(rng, values, *, may_be_sparse=False):
    kinds = [np.array, np.asfortranarray, np.ndarray.tolist, pd.DataFrame]
    if may_be_sparse:
        kinds += [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix]
    return pick(rng, *kinds)(values)


def indicators(rng, rows, columns):
    marks = rng.random((rows, columns)) < pick(rng, 0.1, 0.5, 0.9)
    return marks.astype(pick(rng, bool, np.int8, np.int64, np.float64))


def some_weights(rng, rows, *, negative=False):
    """None, or weights whose sums are exact in any order, some of them zero."""
    if rng.random() < 0.4:
        return None
    weights = rng.integers(-1 if negative and rng.random() < 0.3 else 0, 9, rows)
    weights[rng.integers(rows)] = rows + 1
    typed = pick(rng, weights, weights / 8, weights.astype(np.int32))
    return pick(rng, np.array, np.ndarray.tolist, pd.Series)(typed)


def some_scores(rng, shape):
    """Scores of some type, often tied."""
    ties = rng.integers(-2, 4, shape)
    smooth = rng.normal(size=shape)
    return pick(rng, smooth, smooth.astype(np.float32), rng.random(shape), ties, ties / 4, ties > 0)


def some_probabilities(rng, rows, columns):
    amounts = pick(rng, rng.random((rows, columns)), rng.integers(0, 3, (rows, columns)) * 1.0)
    amounts[amounts.sum(axis=1) == 0] = 1
    return amounts / amounts.sum(axis=1, keepdims=True)


def assert_same(ours, theirs, rtol=1e-11):
    """The same values, in the same types."""
    # Where scikit-learn's types depend on the data, ours are always the widest.
    if isinstance(theirs, np.float64 | int):
        theirs = float(theirs)
    elif isinstance(theirs, np.ndarray) and theirs.dtype == np.int32:
        theirs = theirs.astype(np.int64)
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_same(tuple(ours.values()), tuple(theirs.values()), rtol)
    elif isinstance(theirs, tuple):
        for our_part, their_part in zip(ours, theirs, strict=True):
            assert_same(our_part, their_part, rtol)
    elif isinstance(theirs, float | np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=1e-13, strict=True)
    else:
        assert ours == theirs


def assert_agrees(name, *arguments, rtol=1e-11, **options):
    """The same result and kinds of warning as scikit-learn, or the same kind of error."""
    theirs, their_warnings = _outcome(getattr(sklearn.metrics, name), arguments, options)
    ours, our_warnings = _outcome(getattr(compat, name), arguments, options)
    try:
        if isinstance(theirs, Exception):
            assert isinstance(ours, InputError | NotImplementedError)
            assert all(isinstance(ours, kind) for kind in ERROR_KINDS if isinstance(theirs, kind))
        else:
            assert_same(ours, theirs, rtol)
            assert our_warnings == their_warnings
    except AssertionError as error:
        error.add_note(f"{name}{arguments}, {options}\nours: {ours!r}\ntheirs: {theirs!r}")
        raise


def _outcome(function, arguments, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except ERROR_KINDS as error:
            result = error
    kinds = (UndefinedMetricWarning, UserWarning, FutureWarning)
    return result, {kind for kind in kinds if any(isinstance(w.message, kind) for w in caught)}
