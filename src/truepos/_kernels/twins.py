"""Each kernel in NumPy: its definition, its test oracle, and what runs without a compiler."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from truepos._kernels import poisson
from truepos._kernels.areas import pairs_won, precision_sum
from truepos._types import Array

MAX_PAIR_SPAN = 1024


class Ordered(NamedTuple):
    """What `count_rows` gives, and the rows themselves from the highest score down."""

    scores: Array
    positives: Array
    negatives: Array
    # Among equal scores the positives come first. Rows that tie in both may be in any order.
    order: Array


def code_type(distinct: int) -> type[np.integer[Any]]:
    """The smallest type for codes of that many distinct values."""
    return np.uint8 if distinct <= 2**8 else np.uint16 if distinct <= 2**16 else np.int32


def index_type(rows: int) -> type[np.integer[Any]]:
    """The type for numbering that many rows."""
    return np.int32 if rows < 2**31 else np.int64


def encode_integers(values: Array) -> tuple[Array, Array]:
    """Booleans or integers as fresh codes into their sorted distinct values."""
    distinct, codes = np.unique(values, return_inverse=True)
    return codes.astype(code_type(len(distinct))), distinct


def encode_objects(values: Sequence[Any] | Array) -> tuple[Array, list[Any]]:
    """Hashable objects or NumPy strings as codes into their distinct values, first seen first."""
    index: dict[Any, int] = {}
    items = values.tolist() if isinstance(values, np.ndarray) else values
    codes = [index.setdefault(item, len(index)) for item in items]
    return np.array(codes, dtype=code_type(len(index))), list(index)


def count_integer_pairs(
    true: Array, pred: Array, weights: Array | None, squared: bool = False
) -> tuple[int, Array] | None:
    """The lowest value and the square table of (true, pred) weights from it to the highest.

    None when the arrays are empty or span more than MAX_PAIR_SPAN values. The table is int64
    without weights and float64 with them, or with their squares if it is to be `squared`.
    """
    if not len(true):
        return None
    low = min(int(true.min()), int(pred.min()))
    span = max(int(true.max()), int(pred.max())) - low + 1
    if span > MAX_PAIR_SPAN or low + span > 2**63:
        return None
    cells = (true.astype(np.int64) - low) * span + (pred.astype(np.int64) - low)
    amounts = np.square(weights, dtype=np.float64) if squared and weights is not None else weights
    return low, np.bincount(cells, amounts, minlength=span * span).reshape(span, span)


def group_rows(codes: Array, groups: int, *columns: Array) -> tuple[Array, ...]:
    """Row numbers sorted stably by code, and where each of range(groups) starts among them.

    The rows with code g are order[starts[g] : starts[g + 1]]. Any columns follow, in that order.
    """
    if len(codes) and not 0 <= int(codes.min()) <= int(codes.max()) < groups:
        raise ValueError("a code is outside the groups")
    starts = np.zeros(groups + 1, np.int64)
    np.cumsum(np.bincount(codes.astype(np.intp), minlength=groups), out=starts[1:])
    order = np.argsort(codes, kind="stable").astype(index_type(len(codes)))
    return order, starts, *(take(column, order) for column in columns)


def code_counts(codes: Array, size: int) -> Array:
    """How often each code below `size` comes."""
    return np.bincount(codes.astype(np.intp), minlength=size)


def take(values: Array, rows: Array) -> Array:
    """The values at these indices of the first axis, none of which is negative."""
    return values.take(rows, axis=0)


def score_range(scores: Array) -> tuple[float, float]:
    """The lowest and highest of a non-empty array of any shape; NaN if it holds one."""
    return float(scores.min()), float(scores.max())


def rank_scores(scores: Array) -> tuple[Array, Array]:
    """Distinct scores from the highest down, and each row's rank among them, as an intp."""
    distinct, ranks = np.unique(scores, return_inverse=True)
    distinct[distinct == 0] = 0  # Never -0.0, whichever zero came first.
    return distinct[::-1].astype(scores.dtype), len(distinct) - 1 - ranks


def count_rows(positive: Array, scores: Array) -> tuple[Array, ...]:
    """`count_scores` without weights, in some unsigned type that holds the counts.

    Counts are mostly 0 or 1, and a ranking is read many times, so they are best kept narrow.
    """
    distinct, *counts = count_scores(positive, scores)
    kind = np.min_scalar_type(max(side.max(initial=0) for side in counts))
    return distinct, *(side.astype(kind) for side in counts)


def order_rows(positive: Array, scores: Array) -> Ordered:
    """One sort that both counts the scores and leads back to their rows."""
    order = np.lexsort((~np.asarray(positive, np.bool_), rank_scores(scores)[1]))
    distinct, positives, negatives = count_rows(positive, scores)
    return Ordered(distinct, positives, negatives, order.astype(index_type(len(scores))))


def class_placements(codes: Array, scores: Array, factors: Array) -> tuple[Array, Array]:
    """Two numbers for each row of a matrix that has a column and a factor for each class.

    A row's placement in a column counts the rows above it, a tie as half, that are on the other
    side of that class against the rest. The first number is its placement in its own class's
    column. The second sums its other placements, each times the column's factor.
    """
    as_positive, as_negative = np.zeros((2, len(codes)))
    for index, (column, factor) in enumerate(zip(scores.T, factors, strict=True)):
        members, ranks = codes == index, rank_scores(column)[1]
        for rows, totals, scale in (members, as_positive, 1), (~members, as_negative, factor):
            others = np.bincount(ranks[~rows], minlength=len(codes))
            totals[rows] += scale * (np.cumsum(others) - others / 2)[ranks[rows]]
    return as_positive, as_negative


def running_totals(values: Array, start: Any, backwards: bool = False) -> Array:
    """`start` plus the values up to and including each, along the last axis, in float64.

    Backwards, it is `start` plus the values after each.
    """
    if backwards:
        sums = np.zeros(values.shape, np.result_type(values, np.int32))
        np.cumsum(values[..., :0:-1], axis=-1, out=sums[..., :-1][..., ::-1])
    else:
        sums = np.cumsum(values, axis=-1)
    return sums + np.asarray(start, np.float64)[..., None]


def add_at(totals: Array, indices: Array, values: Array) -> None:
    """Adds each value to the float64 total at its index, in order."""
    np.add.at(totals, indices, values)


def count_scores(
    positive: Array, scores: Array, weights: Array | None = None, squares: Array | None = None
) -> tuple[Array, ...]:
    """Distinct scores from the highest down, with the positive and negative weight of each.

    Weights come back as int64 counts when none are given. With `squares`, a second float64 for
    each row, its two totals follow. Scores keep their type and hold no NaN; -0.0 equals 0.0.
    """
    distinct, ranks = rank_scores(scores)
    cells = 2 * ranks + np.asarray(positive, np.bool_)
    columns = [distinct]
    for amounts in (weights,) if squares is None else (weights, squares):
        totals = np.bincount(cells, amounts, minlength=2 * len(distinct))
        kind = np.int64 if amounts is None else np.float64
        columns += [totals[1::2].astype(kind), totals[::2].astype(kind)]
    return tuple(columns)


def roc_area(positive: Array, scores: Array, weights: Array | None = None) -> float:
    """The area under the ROC curve; NaN when either class has no weight."""
    _, positives, negatives = count_scores(positive, scores, weights)
    return float(_roc_areas(_near_one(positives), _near_one(negatives)))


def delong(positive: Array, scores: Array) -> tuple[float, float]:
    """The ROC area of rows of equal weight, and its variance."""
    _, positives, negatives = count_scores(positive, scores)
    return float(_roc_areas(positives, negatives)), delong_variance(positives, negatives)


def delong_variance(positives: Array, negatives: Array) -> float:
    """From counts (DeLong, DeLong and Clarke-Pearson, 1988); NaN if a class has under two rows."""
    if min(positives.sum(), negatives.sum()) < 2:
        return np.nan
    variance = 0.0
    for side, other in (positives, negatives), (negatives, positives):
        placements, rows = (np.cumsum(other) - other / 2) / other.sum(), float(side.sum())
        away = placements - (side * placements).sum() / rows
        variance += (side * away * away).sum() / (rows - 1) / rows
    return float(variance)


def precision_area(positive: Array, scores: Array, weights: Array | None = None) -> float:
    """Average precision; NaN when the positives have no weight."""
    _, positives, negatives = count_scores(positive, scores, weights)
    total = precision_sum(positives, np.cumsum(positives), np.cumsum(negatives))
    found = positives.sum()
    return float(total / found) if found else np.nan


def roc_areas_by_class(codes: Array, scores: Array, weights: Array | None = None) -> Array:
    """For each column c of a matrix, the ROC area of rows with code c against the rest."""
    return np.array([roc_area(codes == c, scores[:, c], weights) for c in range(scores.shape[1])])


def delong_by_class(codes: Array, scores: Array) -> Array:
    """Likewise for rows of equal weight, with each area's variance beside it."""
    return np.array([delong(codes == c, scores[:, c]) for c in range(scores.shape[1])])


def resampled_roc_areas(positives: Array, negatives: Array, replicates: int, seed: int) -> Array:
    """ROC areas after each int64 count, highest score first, is redrawn as Poisson(count).

    NaN for a replicate that lost a class.
    """
    counts = poisson.interleave(positives, negatives)
    limits = poisson.draw_limits(counts)
    batch = 1 + 2**17 // (1 + len(counts))
    areas = np.empty(replicates)
    for part, seeds, large_draws in poisson.replicate_batches(counts, replicates, seed, batch):
        draws = poisson.redraw(counts, limits, seeds, large_draws)
        areas[part] = _roc_areas(draws[:, ::2], draws[:, 1::2])
    return areas


def _near_one(amounts: Array) -> Array:
    """Scaled by a power of two, which loses no digit, so that products stay in a float's range."""
    return np.ldexp(amounts, -np.frexp(amounts.sum())[1])


def _roc_areas(positives: Array, negatives: Array) -> Array:
    won = pairs_won(positives, negatives, np.cumsum(positives, axis=-1))
    lost = pairs_won(negatives, positives, np.cumsum(negatives, axis=-1))
    has_both = (positives.sum(axis=-1) != 0) & (negatives.sum(axis=-1) != 0)
    # Dividing by the product of the totals could round to just over 1.
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(has_both, won / (won + lost), np.nan)
