"""A tally read a block at a time, so that one formula serves memory, disk and a cluster."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from truepos import _kernels
from truepos._data.rows import at_or_above
from truepos._kernels.influences import Form
from truepos._kernels.threads import in_threads
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.tally import Tally
from truepos._types import Array

T = TypeVar("T")

# A formula's temporary arrays stay in the processor's cache at this length.
BLOCK_LENGTH = 2**15


class Store(Protocol):
    """Where the parts of a tally lie. No part is empty, and no score is in two parts."""

    def map(self, job: Callable[[int, Tally], T], blocks: Sequence[int] | None = None) -> list[T]:
        """The job's result for each numbered part from the highest scores down, or for these."""


@dataclass(frozen=True)
class WholeTally:
    tally: Tally

    def map(self, job: Callable[[int, Tally], T], blocks: Sequence[int] | None = None) -> list[T]:
        tally, length = self.tally, BLOCK_LENGTH
        if blocks is None and 0 < len(tally.scores) <= length:
            return [job(0, tally)]
        return map_blocks(
            lambda block: job(block, tally.part(slice(block * length, (block + 1) * length))),
            range(-(-len(tally.scores) // length)) if blocks is None else blocks,
        )


def map_blocks(run: Callable[[int], T], blocks: Sequence[int]) -> list[T]:
    """The result for each block, on several threads if they are many."""
    return list(map(run, blocks)) if len(blocks) < 8 else in_threads(run, blocks)


@dataclass
class Block:
    """One part in float64, knowing the (positive, negative) weight above and below it.

    Its outcomes are those of cutting at each of its scores.
    """

    index: int
    # Its counts may be narrow, which suits the kernels. Formulas read `tally`.
    stored: Tally
    above: Array
    below: Array
    _kept: dict[str, Any] = field(default_factory=dict)

    @property
    def tally(self) -> Tally:
        if "tally" not in self._kept:
            self._kept["tally"] = self.stored.widened()
        return self._kept["tally"]

    @property
    def scores(self) -> Array:
        return self._floats("scores")

    @property
    def positives(self) -> Array:
        return self._floats("positives")

    @property
    def negatives(self) -> Array:
        return self._floats("negatives")

    @property
    def squares(self) -> tuple[Array, Array]:
        plain = self.stored.positive_squares is None
        return (self.positives, self.negatives) if plain else self.tally.squares()

    @property
    def tp(self) -> Array:
        return self._running("tp", self.tally.positives, self.above[0])

    @property
    def fp(self) -> Array:
        return self._running("fp", self.tally.negatives, self.above[1])

    @property
    def outcomes(self) -> Outcomes:
        if self.tally.positives.dtype.kind == "i":
            # Counts subtract exactly.
            tp, fp = self.tp, self.fp
            return Outcomes(tp, fp, tp[-1] + self.below[0] - tp, fp[-1] + self.below[1] - fp)
        fn = sum_after(self.tally.positives, self.below[0])
        return Outcomes(self.tp, self.fp, fn, sum_after(self.tally.negatives, self.below[1]))

    @property
    def outcome_squares(self) -> Outcomes:
        positive, negative = self.tally.squares()
        return Outcomes(
            sum_so_far(positive, self.above[2]),
            sum_so_far(negative, self.above[3]),
            sum_after(positive, self.below[2]),
            sum_after(negative, self.below[3]),
        )

    def _floats(self, name: str) -> Array:
        if name not in self._kept:
            self._kept[name] = getattr(self.stored, name).astype(np.float64, copy=False)
        return self._kept[name]

    def _running(self, name: str, weights: Array, start: Array) -> Array:
        if name not in self._kept:
            self._kept[name] = sum_so_far(weights, start)
        return self._kept[name]


@dataclass(frozen=True)
class Pointwise:
    """A pair of values at each score of a block that depends on that score alone.

    So it can be worked out on unsorted rows, which spares the way back from a ranking to them.
    """

    form: Form

    def __call__(self, block: Block) -> tuple[Array, Array]:
        scores = block.stored.scores
        # An infinite value that no row has must not make a sum NaN.
        positive, negative = (
            np.where(weights != 0, self.of_rows(np.full(len(scores), is_positive), scores), 0)
            for is_positive, weights in zip((True, False), block.stored[1:3], strict=True)
        )
        return positive, negative

    def of_rows(self, positive: Array, scores: Array) -> Array:
        return _kernels.form_values(self.form, positive, scores)


def sum_so_far(values: Array, start: Any) -> Array:
    """`start` plus the values up to and including each, along the last axis."""
    return _kernels.running_totals(values, start)


def sum_after(values: Array, rest: Any) -> Array:
    """`rest` plus the values after each, along the last axis, without subtracting totals."""
    return _kernels.running_totals(values, rest, backwards=True)


def dot(first: Array, second: Array) -> Array:
    """Along the last axis. BLAS would start threads of its own for each block, and they spin."""
    return np.einsum("...i,...i->...", first, second)


def totals_below(totals: Array) -> Array:
    """For each block's total (the first axis), the sum of those of the later blocks."""
    below = np.zeros(totals.shape)
    if len(totals) > 1:
        np.cumsum(totals[:0:-1], axis=0, out=below[-2::-1])
    return below


class Ranking:
    """What every metric of one score needs. Totals are arrays where there are replicates."""

    def __init__(self, store: Store) -> None:
        self.store = store
        # A slice may have no labelled row, and so no block.
        parts = store.map(_describe) or [([*np.zeros(4)], *np.full(2, np.nan), 0, False)]
        sums = np.array([part[0] for part in parts], np.float64)
        self._above = totals_below(sums[::-1])[::-1]
        self._sums, self._below = sums, totals_below(sums)
        self._lowest_of_blocks = [part[2] for part in parts]
        self.positives, self.negatives, self.positive_squares, self.negative_squares = sums.sum(0)
        self.highest: float = parts[0][1].item()
        self.lowest: float = parts[-1][2].item()
        self.distinct: int = sum(part[3] for part in parts)
        self.weighted: bool = parts[0][4]
        self._kept: dict[object, Any] = {}

    @classmethod
    def of(cls, tally: Tally) -> Ranking:
        return cls(WholeTally(tally))

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    @property
    def totals(self) -> Array:
        return np.array([self.positives, self.negatives])

    @property
    def block_bounds(self) -> Array:
        """The (positive, negative) weight above each block, and then down to its end."""
        return np.array([self._above[:, :2], self.totals - self._below[:, :2]])

    @cached_property
    def is_plain(self) -> bool:
        """Whether it has no replicates, and no weights so extreme that their powers overflow."""
        totals = self.totals
        return totals.ndim == 1 and all(not t or 1e-40 < t < 1e40 for t in totals.tolist())

    @property
    def is_probability(self) -> bool:
        return self.lowest >= 0 and self.highest <= 1

    @cached_property
    def effective_rows(self) -> tuple[Any, Any]:
        """Kish's count of positives and of negatives; without weights, their number."""
        with np.errstate(invalid="ignore"):
            return (
                self.positives / self.positive_squares * self.positives,
                self.negatives / self.negative_squares * self.negatives,
            )

    @property
    def effective_total(self) -> Any:
        """Kish's count of all the rows."""
        return self.total**2 / (self.positive_squares + self.negative_squares)

    def map(self, job: Callable[[Block], T], wanted: Array | None = None) -> list[T]:
        """The job's result for each block, or for those that are marked as `wanted`.

        A job must not refer to the ranking: it may travel.
        """
        blocks = None if wanted is None or wanted.all() else np.flatnonzero(wanted).tolist()
        return self.store.map(self.on_tally(job), blocks)

    def score_at(self, block: int, index: int) -> Any:
        """One score of one block, in its own type."""
        return self.store.map(lambda _, tally: tally.scores[index], [block])[0]

    def on_tally(self, job: Callable[[Block], T]) -> Callable[[int, Tally], T]:
        """The job as a store runs it, on a numbered part."""
        above, below = self._above, self._below

        def run(index: int, tally: Tally) -> T:
            with np.errstate(all="ignore"):
                return job(Block(index, tally, above[index], below[index]))

        return run

    def sum(self, job: Callable[[Block], Any]) -> Any:
        return np.add.reduce(self.map(job))

    def once(self, work: Callable[[Ranking], T], key: Hashable = None) -> T:
        """The result of a pass that several metrics share. It is kept under `key`, or itself."""
        if (key := key or work) not in self._kept:
            with np.errstate(all="ignore"):
                self._kept[key] = work(self)
        return self._kept[key]

    def stacked(self, work: Callable[[Ranking], Any]) -> Any:
        """The number or array that a pass over the blocks gives. `Rankings` has one for each."""
        return self.once(work)

    def pair(self, positive: float, negative: float) -> Array:
        """A constant for each class, in a shape that goes with `totals`."""
        return np.array([positive, negative], np.float64).reshape(2, *[1] * self.positives.ndim)

    def outcomes_at(self, threshold: float) -> tuple[Outcomes, Outcomes | None]:
        """The four counts at a threshold, and their squared weights unless they are counts."""
        # Only the first block that reaches under the threshold can lie on both sides of it.
        first = np.count_nonzero(at_or_above(np.array(self._lowest_of_blocks), threshold))

        def split(_: int, stored: Tally) -> list[list[float]]:
            tally, cut = stored.widened(), np.count_nonzero(at_or_above(stored.scores, threshold))
            columns = (tally.positives, tally.negatives, *tally.squares())
            return [[c[side].sum() for c in columns] for side in (slice(cut), slice(cut, None))]

        sides = np.array([self._sums[:first].sum(axis=0), self._sums[first + 1 :].sum(axis=0)])
        if self.distinct and first < len(self._sums):
            sides += np.array(self.store.map(split, [int(first)])[0])
        (flagged, flagged_squares), (passed, passed_squares) = sides.reshape(2, 2, 2)
        squares = Outcomes(*flagged_squares, *passed_squares) if self.weighted else None
        return Outcomes(*flagged, *passed), squares


def _total(weights: Array) -> Any:
    # A block's narrow counts fit in 32 bits, in which NumPy adds them several times as fast.
    return weights.sum(axis=-1, dtype=np.uint32 if weights.itemsize <= 2 else None)


def _describe(_: int, tally: Tally) -> tuple[Any, ...]:
    weighted = tally.positive_squares is not None
    sums = [_total(tally.positives), _total(tally.negatives)]
    sums += [squares.sum(axis=-1) for squares in tally.squares()] if weighted else sums
    return sums, tally.scores[0], tally.scores[-1], len(tally.scores), weighted
