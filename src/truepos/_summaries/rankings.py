"""The rankings of many slices as one, so that each fused formula runs once for them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from truepos._kernels.threads import in_threads
from truepos._summaries import ranking
from truepos._summaries.ranking import Ranking
from truepos._summaries.tally import Tally
from truepos._types import Array

# With fewer scores in a ranking, its passes end too soon for another thread to get a turn.
_FEWEST_FOR_THREADS = 2**15


class Rankings(Ranking):
    """Rankings that are plain. Every figure gains a last axis, with an entry for each.

    It cannot `map`, so it serves only formulas that read through `stacked` or `blocks`.
    """

    is_plain = True

    def __init__(self, rankings: Sequence[Ranking]) -> None:
        self._rankings, self._kept, self.weighted = rankings, {}, rankings[0].weighted
        self.positives, self.negatives, self.positive_squares, self.negative_squares = np.array(
            [(r.positives, r.negatives, r.positive_squares, r.negative_squares) for r in rankings]
        ).T
        self.highest = max(r.highest for r in rankings)
        self.lowest = min(r.lowest for r in rankings)
        self.distinct = sum(r.distinct for r in rankings)

    @cached_property
    def blocks(self) -> list[Tally]:
        """Each ranking's one block, for a kernel that takes them all. Empty if any has more."""
        if any(r.distinct > ranking.BLOCK_LENGTH for r in self._rankings):
            return []
        return [r.store.map(lambda _, tally: tally)[0] for r in self._rankings]

    def stacked(self, work: Callable[[Ranking], Any]) -> Array:
        """Arrays that are shorter than others on their first axis, the blocks, end in zeros."""
        rankings = self._rankings
        if self.distinct < _FEWEST_FOR_THREADS * len(rankings):
            results = [r.once(work) for r in rankings]
        else:
            results = in_threads(lambda index: rankings[index].once(work), range(len(rankings)))
        if not np.ndim(results[0]):
            return np.array(results)
        found = np.zeros((len(results), max(map(len, results)), *results[0].shape[1:]))
        for padded, result in zip(found, results, strict=True):
            padded[: len(result)] = result
        return np.ascontiguousarray(np.moveaxis(found, 0, -1))
