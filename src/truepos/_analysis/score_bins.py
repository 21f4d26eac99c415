"""The bins in which PSI counts scores. Mirrored scores get mirrored bins."""

from __future__ import annotations

import numpy as np

from truepos._data.rows import Rows
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array

_DECILES = np.arange(1, 10) / 10
# Up to this many distinct scores, with two rows or more for each, are the grades of a scale.
_MOST_GRADES = 20
# Shares of the weight that differ by less than this are equal but for rounding.
_ROUNDING = 1e-9


def bin_edges(reference: Ranking) -> Array:
    """The edges between the reference's deciles, from the lowest up.

    A grade, or a tied score that holds a tenth of the rows, is a bin alone. Deciles would merge it
    with its neighbours, and hide a move between them.
    """
    total = float(reference.total)
    rows = reference.effective_total
    is_scale = reference.distinct <= min(_MOST_GRADES, rows / 2)

    def landmarks(block: Block) -> Array:
        """The scores that reach a decile or stand alone, with the shares above and through them."""
        through = (block.tp + block.fp) / total
        share = (block.positives + block.negatives) / total
        is_tied = (share * total) ** 2 > sum(block.squares) * (1 + _ROUNDING)
        alone = is_scale | (is_tied & (share > _DECILES[0] - _ROUNDING))
        passed = np.searchsorted(_DECILES, [through - share - _ROUNDING, through + _ROUNDING])
        kept = alone | (passed[0] < passed[1])
        return np.array([_finite(block.tally.scores), through - share, through, alone])[:, kept]

    scores, above, through, alone = np.concatenate(reference.map(landmarks), axis=1)
    with np.errstate(over="ignore"):
        over, under = np.nextafter(scores, np.inf), np.nextafter(scores, -np.inf)
    edges = [*over[alone > 0], *under[alone > 0]]
    for decile in () if is_scale else _DECILES:
        reaching = np.flatnonzero((above - _ROUNDING < decile) & (decile < through + _ROUNDING))
        first, last = reaching[[0, -1]]
        if alone[reaching].any():
            continue
        # A score stays whole, on the side where most of its rows lie.
        lean = (above[first] + through[first]) / 2 - decile
        if first < last or abs(lean) < _ROUNDING:
            edges.append(scores[first] / 2 + scores[last] / 2)
        else:
            edges.append(over[first] if lean > 0 else under[first])
    return np.unique(edges)


def bin_totals(edges: Array, units: int, rows: Rows) -> Array:
    """Each unit's weight in each bin; without units, the weight and the squared weight.

    A score that lies on an edge counts half in each bin.
    """
    assert rows.scores is not None
    scores, size = _finite(rows.scores), len(edges) + 1
    lower = np.searchsorted(edges, scores)
    sides = lower, lower + (np.append(edges, np.inf)[lower] == scores)
    if rows.units is None:
        amounts = rows.float_weights, rows.float_squares
        return np.mean([[np.bincount(bins, a, size) for a in amounts] for bins in sides], axis=0)
    first = rows.units.astype(np.intp) * size
    totals = sum(np.bincount(first + bins, rows.float_weights, units * size) for bins in sides)
    return np.reshape(totals, (units, size)) / 2


def _finite(scores: Array) -> Array:
    return np.nan_to_num(scores.astype(np.float64, copy=False))
