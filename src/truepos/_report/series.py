"""Data for drawing that is not already a curve's table. The plots and the page share it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepos._analysis.curves import derived
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, option, quote
from truepos._summaries.cells import Cells, pool
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array, Label
from truepos.metrics._calibration import bin_sums
from truepos.metrics._rates import fpr, recall

# Okabe and Ito's colours, which stay apart in the common kinds of colour blindness. Their yellow
# is left out: a line of it is lost on white.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


class Histogram(NamedTuple):
    """The share of each class that falls in each bin. A bin holds its lower edge."""

    edges: Array
    positives: Array
    negatives: Array
    # Whether there are infinite scores, which are counted in the end bins.
    has_infinite: bool


def histogram(ev: ModelAnalysis, bins: int = 40) -> Histogram:
    """At most `bins` of equal width; a few whole-number scores get one each."""
    ranking = ev.ranked("A score distribution").ranking
    edges = _edges(ranking, bins)
    sums = bin_sums(ranking, edges[1:-1], lambda b: [b.positives, b.negatives])
    positives, negatives = sums / np.array([[ranking.positives or 1], [ranking.negatives or 1]])
    has_infinite = bool(np.isinf([ranking.lowest, ranking.highest]).any())
    return Histogram(edges, positives, negatives, has_infinite)


def _edges(ranking: Ranking, bins: int) -> Array:
    def finite_ends(b: Block) -> tuple[Array, bool]:
        scores = b.scores[np.isfinite(b.scores)]
        return np.append(scores[:1], scores[-1:]), bool((scores == np.round(scores)).all())

    parts, whole = zip(*ranking.map(finite_ends), strict=True)
    ends = np.concatenate(parts).tolist() or [0.0]
    lowest, highest = ends[-1], ends[0]
    if lowest == highest or (all(whole) and highest - lowest < bins and abs(lowest) < 2**50):
        half = max(0.5, abs(lowest) * 2**-51)
        return np.linspace(lowest - half, highest + half, int(highest - lowest) + 2)
    along = np.linspace(0, 1, bins + 1)
    return np.unique(lowest * (1 - along) + highest * along)


def band_outline(
    table: ColumnTable, x: str, y: str, *, sideways: bool = False
) -> tuple[Array, Array]:
    """The corners of a closed shape round the pointwise limits of column `y`.

    With `sideways` it takes in the limits of `x` too, for a curve that rises as ROC does.
    """
    left, right = (table[f"{x}_low"], table[f"{x}_high"]) if sideways else (table[x], table[x])
    low, high = table[f"{y}_low"], table[f"{y}_high"]
    known = np.isfinite([left, right, low, high]).all(axis=0)
    left, right, low, high = left[known], right[known], low[known], high[known]
    if not sideways:
        return np.append(left, right[::-1]), np.append(high, low[::-1])
    across = np.concatenate([left[:1], left, right[-1:], right[::-1]])
    return across, np.concatenate([low[:1], high, high[-1:], low[::-1]])


def widest_gap(ev: ModelAnalysis) -> tuple[float, float, float]:
    """The threshold of the KS statistic, with TPR and FPR there. A thinned curve may skip it."""
    ranking = ev.ranked("KS").ranking

    def of_block(b: Block) -> tuple[float, float, float, float]:
        gaps = derived("gap", b.outcomes)
        place = int(gaps.argmax())
        there = b.outcomes.pick(place)
        return gaps[place], b.scores[place], float(recall.each(there)), float(fpr.each(there))

    return max(ranking.map(of_block))[1:]


def positive_share(ev: ModelAnalysis) -> float:
    """The prevalence, which scores alone have too."""
    ranking = ev.sample.ranking
    return float(ranking.positives / ranking.total)


def largest_classes(ev: ModelAnalysis, most: int) -> list[Label]:
    """The classes with the most rows, in the labels' order."""
    places = np.argsort(-ev.sample.support, kind="stable")[:most]
    return [ev.labels[place] for place in np.sort(places).tolist()]


def most_confused_places(cells: Cells, most: int) -> Array:
    """The classes of the largest mistakes, each pair side by side; then the largest classes."""
    order = np.lexsort((-cells.weights, cells.true == cells.pred))
    chosen: dict[int, None] = {}
    for pair in zip(cells.true[order].tolist(), cells.pred[order].tolist(), strict=True):
        if len(chosen) + len(set(pair) - chosen.keys()) <= most:
            chosen.update(dict.fromkeys(pair))
        if len(chosen) == most:
            break
    return np.array(list(chosen), np.intp)


@dataclass(frozen=True)
class CellGrid:
    """A confusion or matching matrix, or a part of one. Totals are those of the whole."""

    rows: list[Label]
    columns: list[Label]
    weights: Array
    row_totals: Array
    column_totals: Array
    total: float
    whole_shape: tuple[int, int]

    def values(self, normalize: str | None = None) -> Array:
        """The weights, or shares of each row ("true"), column ("pred") or "all"; 0/0 is NaN."""
        if normalize is None:
            return self.weights
        totals = {"true": self.row_totals[:, None], "pred": self.column_totals, "all": self.total}
        if not isinstance(normalize, str) or normalize not in totals:
            raise InputError(
                f"{option('normalize')} is {quote(normalize)}. "
                'Use "true" (by row), "pred" (by column) or "all".'
            )
        with np.errstate(invalid="ignore"):
            return self.weights / np.asarray(totals[normalize])


def confusion_grid(ev: ModelAnalysis, most: int, places: Sequence[int] | None = None) -> CellGrid:
    """The classes at `places`; else all of them, or past `most` the most confused."""
    cells, labels = ev.confusion._cells, ev.labels
    if places is not None:
        shown = np.array(places, np.intp)
    else:
        shown = most_confused_places(cells, most) if len(labels) > most else np.arange(len(labels))
    return _grid(cells, labels, labels, shown, shown)


def matching_grid(ev: ModelAnalysis, most: int) -> CellGrid:
    """The `most` largest classes and clusters, with each cluster under its main class."""
    cells, classes, clusters = ev.matching._cells, ev.labels, ev.matching.clusters

    def largest(places: Array, weights: Array, size: int) -> Array:
        return np.sort(np.argsort(-pool(weights, places, size), kind="stable")[:most])

    rows = largest(cells.true, cells.weights, len(classes))
    columns = largest(cells.pred, cells.weights * np.isin(cells.true, rows), len(clusters))
    main_class = _grid(cells, classes, clusters, rows, columns).weights.argmax(axis=0)
    return _grid(cells, classes, clusters, rows, columns[np.argsort(main_class, kind="stable")])


def _grid(
    cells: Cells, down: Sequence[Label], across: Sequence[Label], rows: Array, columns: Array
) -> CellGrid:
    def positions(shown: Array, places: Array) -> Array:
        position = np.full(cells.size, -1)
        position[shown] = np.arange(len(shown))
        return position[places]

    row, column = positions(rows, cells.true), positions(columns, cells.pred)
    inside = (row >= 0) & (column >= 0)
    weights = np.zeros((len(rows), len(columns)), cells.weights.dtype)
    weights[row[inside], column[inside]] = cells.weights[inside]
    return CellGrid(
        [down[place] for place in rows.tolist()],
        [across[place] for place in columns.tolist()],
        weights,
        pool(cells.weights, cells.true, cells.size)[rows],
        pool(cells.weights, cells.pred, cells.size)[columns],
        cells.weights.sum().item(),
        (len(down), len(across)),
    )
