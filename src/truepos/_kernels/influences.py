"""How far a row moves a score metric, and the sums of that which a variance needs.

These are the NumPy twins. A pair is always (positives, negatives). The three forms are data, so
that a metric states its influence in a line, and one kernel works it out for millions of rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from truepos._kernels.moments import TallyBlock, fitted_risks, log_odds, surprises
from truepos._types import Array


class Polynomial(NamedTuple):
    """For each class, a polynomial in `scale` × score − centre, which may change at some scores."""

    # The axes are pieces, lowest scores first; the pair; and up to three powers, from 0.
    coefficients: Array
    # Where each piece but the first begins. They are compared in the scores' own type.
    edges: Array = np.empty(0)
    centres: Sequence[float] = (0.0, 0.0)
    scale: float = 1.0

    def edges_for(self, scores: Array) -> Array:
        return self.edges.astype(scores.dtype) if scores.dtype.kind == "f" else self.edges

    def at(self, positive: Array, scores: Array) -> Array:
        sides = np.where(positive, 0, 1)
        pieces = np.searchsorted(self.edges_for(scores), scores, "right")
        away = scores.astype(np.float64) * self.scale - np.take(self.centres, sides)
        values, *lower = self.coefficients[pieces, sides].T[::-1]
        for coefficients in lower:
            values = coefficients + away * values
        return values


class Surprise(NamedTuple):
    """(The log loss, kept within limits, − `mean`) × `factor`. The scores are probabilities."""

    mean: float
    factor: float
    least: float
    most: float

    def at(self, positive: Array, scores: Array) -> Array:
        losses = np.where(positive, *surprises(scores.astype(np.float64)))
        return (np.clip(losses, self.least, self.most) - self.mean) * self.factor


class Residual(NamedTuple):
    """The residual from a logistic regression on the log odds, times (`base` + `lean` × log odds).

    It is 0 for a probability of 0 or 1.
    """

    intercept: float
    slope: float
    base: float
    lean: float

    def at(self, positive: Array, scores: Array) -> Array:
        odds, finite = log_odds(scores.astype(np.float64))
        fitted = fitted_risks(np.array([self.intercept, self.slope]), odds)
        return (self.base + self.lean * odds) * finite * (positive - fitted)


Form: TypeAlias = Polynomial | Surprise | Residual


def form_values(form: Form, positive: Array, scores: Array) -> Array:
    """Each row's value, from its class and its score."""
    with np.errstate(all="ignore"):
        return form.at(positive, scores)


def placement_values(
    block: TallyBlock, above: Sequence[float], coefficients: Array
) -> tuple[Array, Array]:
    """For each class, a constant plus a multiple of each class's weight above a score.

    A tie counts half. `coefficients` has a row of those three numbers for each class.
    """
    higher = [
        np.cumsum(side, dtype=np.float64) + start - 0.5 * side
        for side, start in zip(block[1:3], above, strict=True)
    ]
    positive, negative = (a + b * higher[0] + c * higher[1] for a, b, c in coefficients)
    return positive, negative


def precision_values(
    block: TallyBlock, above: Sequence[float], below: Sequence[float], area: float, factor: float
) -> tuple[Array, Array]:
    """A positive's and a negative's influence on average precision, at each score.

    `below` is the pair of the later blocks' influences, and `factor` is 1 / all the positives.
    """
    tp, fp = np.cumsum(block[1:3], axis=1, dtype=np.float64) + np.array(above)[:, None]
    up, down = (
        np.cumsum(terms[::-1])[::-1] + rest
        for terms, rest in zip(precision_terms(block[1], tp, fp), below, strict=True)
    )
    return (tp / (tp + fp) + up - area) * factor, down * -factor


def precision_terms(positives: Array, tp: Array, fp: Array) -> tuple[Array, Array]:
    """How a positive and a negative row at or above each score move the precision summed there."""
    share = positives / np.square(tp + fp)
    return share * fp, share * tp


def row_values(counts: TallyBlock, values: tuple[Array, Array], rows: int) -> Array:
    """The value for the score and class of each of a block's `rows`, as `order_rows` has them."""
    return np.stack(values, axis=1, dtype=np.float64).ravel()[_cells(counts)].reshape(rows)


def score_totals(counts: TallyBlock, weights: Array, squares: Array | None) -> Array:
    """From the amounts of those rows, the pairs of weights and of squares at each score.

    Without `squares`, they are those of the weights. The result has four rows.
    """
    amounts, cells = (weights, weights * weights if squares is None else squares), _cells(counts)
    totals = [np.bincount(cells, column, 2 * len(counts[0])) for column in amounts]
    return np.array([both[side::2] for both in totals for side in (0, 1)], np.float64)


def _cells(counts: TallyBlock) -> Array:
    """For each row, twice its score's index, plus 1 for a negative."""
    lengths = np.stack(counts[1:3], axis=1, dtype=np.intp, casting="unsafe").ravel()
    return np.arange(len(lengths)).repeat(lengths)


def add_stratum_sums(
    sums: Array, strata: Array, values: Array, weights: Array | None, squares: Array | None
) -> None:
    """Adds w u, s u² and s u to each row's stratum, for its value u, weight w and square s.

    `sums` has three columns. A weight that is not given is 1. Squares that are not given are
    those of the weights, unless these are integers, which count rows.
    """
    totals = values if weights is None else values * weights
    if squares is None and weights is not None and weights.dtype.kind == "f":
        squares = weights * weights
    moments = totals if squares is None else values * squares
    np.add.at(sums, strata, np.stack([totals, moments * values, moments], axis=1))
