"""Sparse sums by integer key, which add up over chunks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from truepos import _kernels
from truepos._summaries.cells import pool
from truepos._types import Array


class Sums(NamedTuple):
    """Rising keys, and each column's total for each key."""

    keys: Array
    columns: Sequence[Array]

    @classmethod
    def of(cls, keys: Array, columns: Iterable[Array]) -> Sums:
        places, distinct = _kernels.encode_integers(keys)
        return cls(distinct, [pool(column, places, len(distinct)) for column in columns])

    @classmethod
    def total(cls, parts: Iterable[Sums]) -> Sums:
        """Parts wait until they are as long as the total so far, which keeps the cost linear."""
        held: list[Sums] = []
        waiting = 0
        for part in parts:
            held.append(part)
            if (waiting := waiting + len(part.keys)) > len(held[0].keys):
                held, waiting = [cls._merge(held)], 0
        return cls._merge(held)

    def within(self, start: int, stop: int) -> Sums:
        """The keys of a range, counted from its start."""
        kept = slice(*np.searchsorted(self.keys, [start, stop]))
        return Sums(self.keys[kept] - start, [column[kept] for column in self.columns])

    @classmethod
    def _merge(cls, parts: Sequence[Sums]) -> Sums:
        columns = zip(*(part.columns for part in parts), strict=True)
        return cls.of(np.concatenate([part.keys for part in parts]), map(np.concatenate, columns))
