"""Distinct scores, from the highest down, with the positive and negative weight of each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from truepos import _kernels
from truepos._data.rows import widened
from truepos._types import Array


class Tally(NamedTuple):
    """Weights may have a first axis of replicates. The squares are None for plain counts.

    Where a tally is stored, its counts may be narrow and unsigned; see `widened`.
    """

    scores: Array
    positives: Array
    negatives: Array
    positive_squares: Array | None = None
    negative_squares: Array | None = None

    @classmethod
    def count(  # type: ignore[override]
        cls,
        positive: Array,
        scores: Array,
        weights: Array | None = None,
        squares: Array | None = None,
    ) -> Tally:
        """From rows. Integer weights are counts of repeated rows."""
        if weights is None or weights.dtype.kind == "f":
            return cls(*_kernels.count_scores(positive, scores, weights, squares))
        distinct, *totals = _kernels.count_scores(positive, scores, weights.astype(np.float64))
        return cls(distinct, *(total.astype(np.int64) for total in totals))

    @classmethod
    def joined(cls, parts: Sequence[Tally]) -> Tally:
        """Parts that follow each other, end to end."""
        columns = zip(*parts, strict=True)
        return cls._make(None if held[0] is None else np.concatenate(held) for held in columns)

    @classmethod
    def merge(cls, parts: Sequence[Tally]) -> Tally:
        if len(parts) == 1:
            return parts[0]
        shared = np.result_type(*{part.scores.dtype for part in parts})
        scores = np.concatenate([widened(part.scores, shared) for part in parts] * 2)
        weights = np.concatenate([p.positives for p in parts] + [p.negatives for p in parts])
        kept = weights != 0
        squares = None
        if any(part.positive_squares is not None for part in parts):
            sides = [part.squares()[side] for side in (0, 1) for part in parts]
            squares = np.concatenate(sides, dtype=np.float64)[kept]
        positive = np.arange(len(scores)) < len(scores) // 2
        return cls.count(positive[kept], scores[kept], weights[kept], squares)

    def squares(self) -> tuple[Array, Array]:
        """The positives' and negatives' sums of squared weights."""
        if self.positive_squares is None or self.negative_squares is None:
            return self.positives, self.negatives
        return self.positive_squares, self.negative_squares

    def part(self, places: slice) -> Tally:
        return Tally._make(None if column is None else column[..., places] for column in self)

    def widened(self) -> Tally:
        """With any narrow counts as int64, which are safe to add and subtract."""
        if self.positives.dtype.kind != "u":
            return self
        return Tally(self.scores, self.positives.astype(np.int64), self.negatives.astype(np.int64))

    def narrowed(self) -> Tally:
        """With any counts in the smallest type that holds them."""
        if self.positives.dtype.kind == "f":
            return self
        sides = (side.astype(np.min_scalar_type(side.max()), copy=False) for side in self[1:3])
        return Tally(self.scores, *sides)
