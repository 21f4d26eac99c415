"""A condition on a share of the four counts, and the threshold that just meets it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array
from truepos.metrics._records import Fraction, Rate

# Sums of weights round, and must not miss a limit that they truly reach.
ROUNDING = 1e-13


class Cuts(NamedTuple):
    """Outcomes and their squared weights."""

    outcomes: Outcomes
    squares: Outcomes


@dataclass(frozen=True)
class Condition:
    """A proportion that is at least (sign 1) or at most (sign -1) a value."""

    share: Rate
    sign: int
    value: float
    # Whether the value is a number of hits, and not their share.
    counted: bool = False
    # Whether the highest threshold that meets it is taken, and not the lowest.
    highest: bool = False

    @property
    def cells(self) -> Fraction:
        """Which of TP, FP, FN and TN are hits, and which are trials."""
        return self.share.fraction(Outcomes(*np.eye(4)))

    def level(self, trials: Any) -> Any:
        return np.minimum(self.value / trials, 1) if self.counted else self.value

    def meets(self, outcomes: Outcomes) -> Array:
        hits, trials = self.share.fraction(outcomes)
        limit = self.value * (1 - self.sign * ROUNDING) * (1 if self.counted else trials)
        return (hits >= limit if self.sign > 0 else hits <= limit) & (trials > 0)

    def effective_trials(self, outcomes: Outcomes, squares: Outcomes | None) -> Array:
        """How many independent trials would give the share its variance, were it at the limit."""
        trials = self.share.fraction(outcomes).denominator
        if squares is None:
            return trials
        hit, trial = self.cells

        def typical(cells: Array) -> Any:
            """The weight of a row in these cells; if they are empty, in their heavier class."""
            indices = np.flatnonzero(cells).tolist()
            weight, squared = (sum(counts[k] for k in indices) for counts in (outcomes, squares))
            if np.all(weight):
                return squared / weight
            of_classes = [
                (squares[k] + squares[k ^ 2]) / (outcomes[k] + outcomes[k ^ 2]) for k in indices
            ]
            return np.where(weight > 0, squared / weight, np.fmax.reduce(of_classes))

        of_hit, of_miss = typical(hit), typical(trial - hit)
        level = self.level(trials)
        return trials / ((1 - level) * of_hit + level * of_miss)

    def margin(self, outcomes: Outcomes, squares: Outcomes | None) -> Array:
        """The score statistic: by how many standard errors the condition is met."""
        hits, trials = self.share.fraction(outcomes)
        level = self.level(trials)
        variance = np.maximum(level * (1 - level), ROUNDING)
        spare = self.sign * (hits / trials - level) + ROUNDING * level
        return spare * np.sqrt(self.effective_trials(outcomes, squares) / variance)

    def cut(self, ranking: Ranking) -> tuple[Array, Outcomes]:
        """Each replicate's threshold that just meets it, and the outcomes there; or NaN."""

        def of_block(b: Block) -> Array:
            outcomes = b.outcomes
            met = self.meets(outcomes)
            index = met[..., :: self._step].argmax(axis=-1, keepdims=True)
            index = index if self.highest else met.shape[-1] - 1 - index
            picked = [np.take_along_axis(column, index, -1) for column in (met, *outcomes)]
            return np.array([picked[0], b.tally.scores[index], *picked[1:]], np.float64)[..., 0]

        found, score, *counts = self._first(ranking, of_block, 0)
        nothing = Outcomes(*np.broadcast_arrays(0.0, 0.0, ranking.positives, ranking.negatives))
        # Flagging nothing meets any ceiling. Less than one row is a share in the wrong key.
        unflagged = self.meets(nothing) & (not (self.counted and 0 < self.value < 1))
        score = np.where(found, score, np.where(unflagged, np.inf, np.nan))
        return score, Outcomes(*np.where(found, counts, np.where(unflagged, nothing, np.nan)))

    def cuts(self, ranking: Ranking, margins: Array) -> Cuts:
        """The thresholds that just meet it with each of these margins to spare."""
        weighted = ranking.weighted

        def of_block(b: Block) -> Array:
            outcomes, squares = b.outcomes, b.outcome_squares if weighted else None
            spare = np.fmax(self.margin(outcomes, squares), -np.inf)[:: self._step]
            index = np.searchsorted(np.maximum.accumulate(spare), margins)
            found, index = index < len(spare), np.minimum(index, len(spare) - 1)
            columns = *outcomes, *(squares or outcomes)
            return np.array([found, *(c[:: self._step][index] for c in columns)], np.float64)

        found, *columns = self._first(ranking, of_block, np.abs(margins).max())
        r = ranking
        # Past the end of the search: every row flagged for a floor on recall, and otherwise none.
        end = np.array([[r.positives, r.negatives, 0, 0], [*_squares(r), 0, 0]])
        end = np.roll(end, 0 if self.highest else 2, axis=1).reshape(8, 1)
        counts = np.where(found, columns, end)
        return Cuts(Outcomes(*counts[:4]), Outcomes(*counts[4:]))

    @property
    def _step(self) -> int:
        return 1 if self.highest else -1

    def _first(self, ranking: Ranking, job: Callable[[Block], Array], margin: float) -> Array:
        """Of the blocks' finds, the first in the order of the search."""
        stacked = np.array(ranking.map(job, self._blocks_within(ranking, margin))[:: self._step])
        return np.take_along_axis(stacked, stacked[:, :1].argmax(axis=0, keepdims=True), 0)[0]

    def _blocks_within(self, r: Ranking, margin: float) -> Array | None:
        """Which blocks can hold the first cut that meets it with any margin up to this size."""
        if not r.is_plain or r.block_bounds.shape[1] == 1:
            return None
        # Within a block, the share lies between its values at the corners of the counts.
        bounds = r.block_bounds
        tp, fp = bounds[[0, 0, 1, 1], :, 0], bounds[[0, 1, 0, 1], :, 1]
        hits, trials = self.share.fraction(Outcomes(tp, fp, r.positives - tp, r.negatives - fp))
        heaviest = np.sqrt(sum(_squares(r))) if r.weighted else 1
        with np.errstate(all="ignore"):
            level = self.level(trials)
            variance = np.maximum(level * (1 - level), ROUNDING) * heaviest / trials.min(axis=0)
            spare, doubt = self.sign * (hits / trials - level), margin * np.sqrt(variance) + 1e-9
        fails, meets = ((side * spare > doubt).all(axis=0)[:: self._step] for side in (-1, 1))
        wanted = ~fails & (np.cumsum(meets) - meets == 0)
        # Even a search that finds nothing reads one block, for the shape of its answer.
        wanted[0] = True
        return wanted[:: self._step]


def _squares(r: Ranking) -> tuple[Any, Any]:
    return r.positive_squares, r.negative_squares
