"""Where two ROC curves really cross.

The curves are compared along lines of equal TPR + FPR, which every curve meets once, so steep and
flat stretches and ties need no cases of their own. A crossing is real when each model is clearly
ahead on one side of it, after Bonferroni's allowance for the number of lines.
"""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._engine.sample import Sample
from truepos._summaries.ranking import Block
from truepos._types import Array

# The lines, as (TPR + FPR) / 2.
_STEP = 0.05
_LINES = np.arange(1, 20) * _STEP
# A lead in TPR - FPR that is not worth a word, however many rows show it.
_SMALLEST_LEAD = 0.01
_ROUNDING = 1e-9


class Crossing(NamedTuple):
    fpr: float
    tpr: float


class Crossings(NamedTuple):
    # From high specificity to high sensitivity.
    points: list[Crossing]
    challenger_starts_ahead: bool = False


class _Curve:
    def __init__(self, sample: Sample) -> None:
        self._sample, self._totals = sample, sample.ranking.totals
        # On the lines, and at both ends.
        self.tpr = self.tpr_at(np.arange(len(_LINES) + 2) * _STEP)

    def tpr_at(self, lines: Array) -> Array:
        ranking, totals = self._sample.ranking, self._totals
        wanted = self._blocks_on(lines)

        def rise(b: Block) -> Array:
            along, tpr = _points(b, totals)
            return np.interp(lines, along, tpr) - tpr[0]

        # Any other block lies wholly before a line or after it.
        starts, ends = ranking.block_bounds[:, ~wanted] / totals
        passed = (ends - starts)[:, 0] @ (ends.mean(axis=1)[:, None] < lines)
        return sum(ranking.map(rise, wanted), passed)

    def _blocks_on(self, lines: Array) -> Array:
        """Which blocks a line may run through, allowing for rounding."""
        starts, ends = (self._sample.ranking.block_bounds / self._totals).mean(axis=2)[..., None]
        return ((starts - _ROUNDING <= lines) & (lines <= ends + _ROUNDING)).any(axis=1)

    def bins(self) -> tuple[Chunks[Array], Array]:
        """Each row's bin, and for each line how its TPR there moves with a bin's weight.

        The scores between two lines share a bin; a score that a line runs through has its own.
        """
        blocks = self._sample.ranking.map(
            partial(_scores_on_lines, self._totals), self._blocks_on(_LINES)
        )
        lines, cuts, shares = (np.concatenate(column) for column in zip(*blocks, strict=True))
        first = np.unique(lines, return_index=True)[1]
        cuts, shares = cuts[first], shares[first]
        rising = np.unique(cuts)
        flagged = _bins(rising, cuts)[:, None] - np.arange(2 * len(rising) + 1) + shares[:, None]
        flagged, tpr = flagged.clip(0, 1), self.tpr[1:-1, None]
        rise = (self.tpr[2:] - self.tpr[:-2])[:, None] / (4 * _STEP)
        of_positives = (1 - rise) * (flagged - tpr) / self._totals[0]
        of_negatives = rise * (2 * _LINES[:, None] - tpr - flagged) / self._totals[1]

        def of_rows(rows: Rows) -> Array:
            assert rows.scores is not None
            return (_bins(rising, rows.scores) + ~rows.positive * flagged.shape[1]).astype(np.uint8)

        return self._sample.chunks.view(of_rows), np.hstack([of_positives, of_negatives])


def crossings_of(baseline: Sample, challenger: Sample, confidence: float) -> Crossings:
    if not (baseline.ranking.positives and baseline.ranking.negatives):
        return Crossings([])
    old, new = _Curve(baseline), _Curve(challenger)
    # Along a line, a rise in TPR is an equal fall in FPR.
    lead = (new.tpr - old.tpr)[1:-1]
    if min(lead.max(), -lead.min()) < _SMALLEST_LEAD / 2:
        return Crossings([])
    z = baseline.design.quantile(1 - (1 - confidence) / len(_LINES))
    noise = np.maximum(z * _errors(baseline, old, new), _SMALLEST_LEAD / 2)
    clear = np.flatnonzero(np.abs(lead) > noise).tolist()
    points = []
    for before, after in pairwise(clear):
        if lead[before] * lead[after] < 0:
            lines = np.linspace(_LINES[before], _LINES[after], 201)
            ours, theirs = new.tpr_at(lines), old.tpr_at(lines)
            gathered = np.cumsum(ours - theirs) * np.sign(lead[before])
            # Where the curves run together, rounding must not choose the point.
            index = (gathered > gathered.max() - 1e-12).argmax()
            tpr = float(ours[index] + theirs[index]) / 2
            points.append(Crossing(max(2 * float(lines[index]) - tpr, 0.0), tpr))
    return Crossings(points, bool(clear and lead[clear[0]] > 0))


def _errors(sample: Sample, old: _Curve, new: _Curve) -> Array:
    """The standard error of the lead on each line."""
    (old_bins, old_slopes), (new_bins, new_slopes) = old.bins(), new.bins()
    slopes = (new_slopes[:, None] - old_slopes[..., None]).reshape(len(_LINES), -1)
    design, width, size = sample.design, np.uint16(new_slopes.shape[1]), slopes.shape[1]
    cells = old_bins.keep(lambda ours, theirs: ours * width + theirs, new_bins)
    if design.unit_count:
        variances = np.array([design.variance_of(cells.view(slope.take)) for slope in slopes])
    else:
        squares = design.rows.sum(lambda r, codes: np.bincount(codes, r.float_squares, size), cells)
        variances = np.square(slopes) @ squares
    # Half a row of each class stands for the disagreements that a small sample did not show.
    return np.sqrt(variances + np.sum(0.5 / np.square(sample.ranking.effective_rows)))


def _points(b: Block, totals: Array) -> tuple[Array, Array]:
    """How far along the curve, and the TPR, before the block and at each of its scores."""
    tpr = np.append(b.above[0], b.tp) / totals[0]
    return (tpr + np.append(b.above[1], b.fp) / totals[1]) / 2, tpr


def _scores_on_lines(totals: Array, b: Block) -> tuple[Array, Array, Array]:
    """The lines before the block's end, the first score to reach each, and its share above it."""
    along = _points(b, totals)[0]
    lines = _LINES[along[-1] >= _LINES]
    ends = np.searchsorted(along[1:], lines)
    return lines, b.tally.scores[ends], (lines - along[ends]) / (along[ends + 1] - along[ends])


def _bins(rising: Array, scores: Array) -> Array:
    """Each score's bin, from the top: above all the cuts, at the first, below it, and so on."""
    below = np.searchsorted(rising, scores, "right")
    return 2 * (len(rising) - below) + (scores == rising[below - 1])
