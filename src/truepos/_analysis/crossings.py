"""Where two ROC curves really cross.

The curves are compared along lines of equal TPR + FPR, which every curve meets once, so steep and
flat stretches and ties need no cases of their own. A crossing is real when each model is clearly
ahead on one side of it, after Bonferroni's allowance for the number of lines.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from truepos._engine.rows import Rows
from truepos._stats.paired import pooled_design
from truepos._stats.score_statistics import RankingStatistic
from truepos._types import Array
from truepos.metrics._ranks import roc_auc

# The lines, as (TPR + FPR) / 2.
_STEP = 0.05
_LINES = np.arange(1, 20) * _STEP
# A lead in TPR - FPR that is not worth a word, however many rows show it.
_SMALLEST_LEAD = 0.01


class Crossing(NamedTuple):
    fpr: float
    tpr: float


class Crossings(NamedTuple):
    # From high specificity to high sensitivity.
    points: list[Crossing]
    challenger_starts_ahead: bool = False


class _Curve:
    def __init__(self, sample: Rows) -> None:
        statistic = sample.statistic(roc_auc)
        assert isinstance(statistic, RankingStatistic)
        self._statistic, tally = statistic, statistic.tally
        self._tpr, self._along = (_running_share(w) for w in (tally.positives, tally.negatives))
        self._along += self._tpr
        self._along /= 2

    def tpr(self, lines: Array) -> Array:
        return np.interp(lines, self._along, self._tpr)

    def bins(self) -> tuple[Array, Array]:
        """Each row's bin, and for each line how its TPR there moves with a bin's weight.

        The scores between two lines share a bin; a score that a line runs through has its own.
        """
        cut = np.searchsorted(self._along, _LINES)
        edges = np.unique(np.concatenate([[0, len(self._along) - 1], cut - 1, cut]))
        start, length = self._along[edges[:-1]], np.diff(self._along[edges])
        flagged = np.clip((_LINES[:, None] - start) / np.where(length > 0, length, 1), 0, 1)
        tpr, ranking = self.tpr(_LINES)[:, None], self._statistic.ranking
        rise = (self.tpr(_LINES + _STEP) - self.tpr(_LINES - _STEP))[:, None] / (4 * _STEP)
        of_positives = (1 - rise) * (flagged - tpr) / ranking.positives
        of_negatives = rise * (2 * _LINES[:, None] - tpr - flagged) / ranking.negatives
        sizes = np.tile(np.diff(edges), 2)
        assert self._statistic.row_cells is not None
        bins = np.repeat(np.arange(len(sizes), dtype=np.uint16), sizes)[self._statistic.row_cells()]
        return bins, np.hstack([of_positives, of_negatives])


def crossings_of(baseline: Rows, challenger: Rows, confidence: float) -> Crossings:
    if not (baseline.ranking.positives and baseline.ranking.negatives):
        return Crossings([])
    old, new = _Curve(baseline), _Curve(challenger)
    # Along a line, a rise in TPR is an equal fall in FPR.
    lead = new.tpr(_LINES) - old.tpr(_LINES)
    if min(lead.max(), -lead.min()) < _SMALLEST_LEAD / 2:
        return Crossings([])
    z = baseline.design.quantile(1 - (1 - confidence) / len(_LINES))
    noise = np.maximum(z * _errors(baseline, old, new), _SMALLEST_LEAD / 2)
    clear = np.flatnonzero(np.abs(lead) > noise).tolist()
    points = []
    for before, after in pairwise(clear):
        if lead[before] * lead[after] < 0:
            lines = np.linspace(_LINES[before], _LINES[after], 201)
            gathered = np.cumsum(new.tpr(lines) - old.tpr(lines)) * np.sign(lead[before])
            line = lines[[gathered.argmax()]]
            tpr = (old.tpr(line) + new.tpr(line)).item() / 2
            points.append(Crossing(max(2 * line.item() - tpr, 0.0), tpr))
    return Crossings(points, bool(clear and lead[clear[0]] > 0))


def _errors(sample: Rows, old: _Curve, new: _Curve) -> Array:
    """The standard error of the lead on each line."""
    (old_bins, old_pulls), (new_bins, new_pulls) = old.bins(), new.bins()
    pulls = (new_pulls[:, None] - old_pulls[..., None]).reshape(len(_LINES), -1)
    cells, design = old_bins * new_pulls.shape[1] + new_bins, sample.design
    if design.units is None:
        design, cells = pooled_design(design, cells, pulls.shape[1]), np.arange(pulls.shape[1])
    # Half a row of each class stands for the disagreements that a small sample did not show.
    unseen = np.sum(0.5 / np.square(sample.ranking.effective_rows))
    return np.sqrt(np.array([design.variance_of(pull[cells]) for pull in pulls]) + unseen)


def _running_share(weights: Array) -> Array:
    shares = np.zeros(len(weights) + 1)
    np.cumsum(weights, out=shares[1:])
    shares /= shares[-1]
    return shares
