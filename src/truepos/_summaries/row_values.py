"""A value for each row that is worked out a stretch at a time, and so needs no memory to hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from truepos._kernels.blocks import in_blocks
from truepos._types import Array


class RowValues:
    """A function of some columns that works row by row. It is called on the rows that are read."""

    def __init__(self, function: Callable[..., Array], *columns: Array | RowValues) -> None:
        self._function, self._columns = function, columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, rows: slice) -> Array:
        return self._function(*(column[rows] for column in self._columns))


Sliceable: TypeAlias = "Array | RowValues"


def whole(values: Sliceable) -> Array:
    """All the rows' values as one array of float64, unless they are an array already."""
    if not isinstance(values, RowValues):
        return values
    found = np.empty(len(values))

    def fill(rows: slice) -> None:
        found[rows] = values[rows]

    in_blocks(fill, len(values))
    return found
