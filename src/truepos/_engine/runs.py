"""Sorted runs: the tallies of many groups, end to end, so that one sort serves every slice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from truepos import _kernels
from truepos._stats.design import Design
from truepos._summaries.tally import Tally
from truepos._types import Array

# A group and a score.
Key = tuple[int, Any]


class Run(NamedTuple):
    """Entries in rising order of group, and then from the highest score down. No key repeats."""

    groups: Array
    tally: Tally

    @classmethod
    def of_rows(cls, groups: Array, positive: Array, scores: Array, design: Design) -> Run:
        def count(keys: Array) -> Tally:
            return Tally.count(positive, keys, design.weights, design.squares)

        return _sorted(groups, scores, count)

    @classmethod
    def of_columns(cls, columns: Sequence[Array]) -> Run:
        return cls(columns[0], Tally(*columns[1:]))

    @classmethod
    def join(cls, parts: Sequence[Run]) -> Run:
        """End to end, which is a run if they follow one another."""
        if len(parts) == 1:
            return parts[0]
        columns = zip(*(part.columns for part in parts), strict=True)
        return cls.of_columns([np.concatenate(column) for column in columns])

    @property
    def columns(self) -> list[Array]:
        return [self.groups, *(column for column in self.tally if column is not None)]

    @property
    def length(self) -> int:
        return len(self.groups)

    def merged(self) -> Run:
        """Runs that were joined in any order, as one."""
        if not self.length:
            return self

        def merge(keys: Array) -> Tally:
            # In two parts, since one alone would be taken as merged.
            whole = self.tally._replace(scores=keys)
            return Tally.merge([whole.part(slice(1)), whole.part(slice(1, None))])

        return _sorted(self.groups, self.tally.scores, merge)

    def part(self, start: int, stop: int | None = None) -> Run:
        return Run(self.groups[start:stop], self.tally.part(slice(start, stop)))

    def key(self, place: int) -> Key:
        return int(self.groups[place]), self.tally.scores[place]

    def place_of(self, key: Key) -> int:
        """How many entries come before a key."""
        group, score = key
        start, stop = np.searchsorted(self.groups, np.array([group, group + 1], self.groups.dtype))
        return int(stop - np.searchsorted(self.tally.scores[start:stop][::-1], score, "right"))

    def group_lengths(self) -> dict[int, int]:
        starts = [0, *(np.flatnonzero(np.diff(self.groups)) + 1).tolist(), self.length]
        return {int(self.groups[a]): b - a for a, b in pairwise(starts) if a < b}


def order_of(keys: Sequence[Key]) -> list[int]:
    """The places of keys, in the order of a run."""
    return sorted(range(len(keys)), key=lambda i: (-keys[i][0], keys[i][1]), reverse=True)


def _sorted(groups: Array, scores: Array, tally_by: Callable[[Array], Tally]) -> Run:
    if groups.min() == groups.max():
        tally = tally_by(scores)
        return Run(np.full(len(tally.scores), groups[0]), tally)
    # The kernels sort one column, so a group and a score's rank become one integer.
    distinct, ranks = _kernels.rank_scores(scores)
    tally = tally_by(-(groups.astype(np.int64) * len(distinct) + ranks))
    owners, ranks = np.divmod(-tally.scores, len(distinct))
    return Run(owners.astype(groups.dtype), tally._replace(scores=distinct[ranks]))
