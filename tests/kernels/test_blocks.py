"""Work in blocks and threads gives what NumPy gives on the whole array."""

import numpy as np
import pytest

from truepos._kernels import code_counts, group_rows, take


@pytest.mark.parametrize("rows", [0, 5, 600_001])
def test_rows_are_taken_as_by_indexing(rows):
    rng = np.random.default_rng(0)
    values, order = rng.random((1000, 3)), rng.integers(1000, size=rows, dtype=np.int32)
    for column in values, values[:, 1], values[:, 1] > 0.5, values[:, 0].astype(">f2"):
        np.testing.assert_array_equal(take(column, order), column[order], strict=True)


@pytest.mark.parametrize("rows", [0, 5, 600_001])
def test_columns_are_grouped_as_by_a_stable_sort(rows):
    rng = np.random.default_rng(0)
    codes, values = rng.integers(7, size=rows, dtype=np.uint8), rng.random((rows, 2))
    columns = values[:, 1], values, values[:, 0].astype("f4"), codes, values[:, 0].astype("g")
    _, _, *grouped = group_rows(codes, 9, *columns)
    for found, column in zip(grouped, columns, strict=True):
        np.testing.assert_array_equal(found, column[codes.argsort(kind="stable")], strict=True)


@pytest.mark.parametrize("rows", [0, 5, 600_001])
def test_codes_are_counted_as_by_bincount(rows):
    codes = np.random.default_rng(0).integers(7, size=rows, dtype=np.uint8)
    np.testing.assert_array_equal(code_counts(codes, 9), np.bincount(codes, minlength=9))
