"""How well clusters, whose names mean nothing, follow the true classes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from truepos._summaries.cells import Cells, pool
from truepos._summaries.matching import matched_cells
from truepos._types import Array
from truepos.metrics._records import CellMetric
from truepos.metrics._registry import register


def _share_in(choose: Callable[[Cells, Array], Array], **traits: Any) -> CellMetric:
    """The share of the weight that lies in the cells chosen."""

    def share(cells: Cells, weights: Array) -> Array:
        return weights[choose(cells, weights)].sum() / weights.sum()

    def gradient(cells: Cells) -> Array:
        chosen, total = choose(cells, cells.weights), cells.weights.sum()
        return (chosen - cells.weights[chosen].sum() / total) / total

    def bias(cells: Cells) -> float:
        """The largest of m cells that noise cannot tell apart is up to √(2 ln m) errors high."""
        chosen = choose(cells, cells.weights)
        top, noise = (
            pool(amounts * chosen, cells.pred, cells.size)
            for amounts in (cells.weights, cells.square_sums)
        )
        gaps = np.abs(top[cells.pred] - cells.weights)
        close = gaps < 2 * np.sqrt(noise[cells.pred] + cells.square_sums)
        empty = cells.true.max() + 1 - np.bincount(cells.pred, minlength=cells.size)
        rivals = np.bincount(cells.pred, close, cells.size) + empty * (top < 2 * np.sqrt(noise))
        rises = np.minimum(np.sqrt(2 * noise * np.log(np.maximum(rivals, 1))), top)
        return float(rises.sum() / cells.weights.sum())

    return CellMetric(
        bias=bias,
        value=lambda cells, weights: np.apply_along_axis(lambda w: share(cells, w), -1, weights),
        gradient=gradient,
        task="clustering",
        **traits,
    )


def _largest_of_each_cluster(cells: Cells, weights: Array) -> Array:
    order = np.lexsort((-weights, cells.pred))
    chosen = np.zeros(len(order), bool)
    chosen[order[np.unique(cells.pred[order], return_index=True)[1]]] = True
    return chosen


matched_accuracy = register(
    _share_in(
        matched_cells,
        key="matched_accuracy",
        title="Matched accuracy",
        description="The accuracy once each cluster is paired with the class that suits it best.",
        formula="rows in the best one-to-one matching / all rows",
        use="When there should be one cluster for each class.",
        misleads="Spare clusters count as wholly wrong, and the matching is tuned to these rows.",
    )
)

purity = register(
    _share_in(
        _largest_of_each_cluster,
        key="purity",
        title="Purity",
        description="The share of rows that belong to their cluster's commonest class.",
        formula="Σ largest class in each cluster / all rows",
        use="When a class may be split over several clusters.",
        misleads="More clusters always raise it: one for each row is perfect.",
    )
)


def _margins(cells: Cells, weights: Array) -> tuple[Array, Array]:
    return pool(weights, cells.true, cells.size), pool(weights, cells.pred, cells.size)


def _pairs(cells: Cells, weights: Array) -> list[Array]:
    """The weight of pairs of different rows: in one cell, class and cluster, and in all."""
    with_itself = weights @ (cells.square_sums / cells.weights)
    groups = (weights, *_margins(cells, weights), weights.sum(axis=-1, keepdims=True))
    return [np.vecdot(sizes, sizes) - with_itself for sizes in groups]


def _rand(both: Array, classes: Array, clusters: Array, every: Array) -> Array:
    chance = classes * clusters / every
    room = (classes + clusters) / 2 - chance
    # No room is left when both groupings are one group, or both all single rows.
    return np.where(np.abs(room) > 1e-12 * np.abs(every), (both - chance) / room, np.nan)


def _rand_gradient(cells: Cells) -> Array:
    weights = cells.weights.astype(np.float64)
    classes, clusters = _margins(cells, weights)
    sizes = (weights, classes[cells.true], clusters[cells.pred], weights.sum())
    step = 1e-30 * cells.square_sums.sum() / weights.sum()
    moved = [
        pairs + 1j * step * (2 * size - cells.square_sums / weights)
        for pairs, size in zip(_pairs(cells, weights), sizes, strict=True)
    ]
    gradient = _rand(*moved).imag / step
    return gradient - np.average(gradient, weights=weights)


adjusted_rand = register(
    CellMetric(
        key="adjusted_rand",
        title="Adjusted Rand index",
        description="How well clusters keep the right pairs of rows together: 0 is chance.",
        formula="(pairs together in both − chance) / (mean of pairs together in each − chance)",
        aliases=("ari", "adjusted_rand_score"),
        range=(-0.5, 1.0),
        task="clustering",
        undefined="classes and clusters are both one group, or both all single rows",
        value=lambda cells, weights: _rand(*_pairs(cells, weights)),
        gradient=_rand_gradient,
        use="To compare clusterings with different numbers of clusters.",
        misleads="Large classes dominate it, since they hold most of the pairs.",
    )
)


def _entropies(cells: Cells, weights: Array) -> list[Array]:
    """Of the cells, the classes and the clusters."""
    groups = [weights, *_margins(cells, weights)]
    shares = [sizes / sizes.sum(axis=-1, keepdims=True) for sizes in groups]
    return [-np.vecdot(p, np.log(np.where(p > 0, p, 1))) for p in shares]


def _shared_information(cells: Cells, weights: Array) -> Array:
    joint, classes, clusters = _entropies(cells, weights)
    return 2 - 2 * joint / (classes + clusters)


def _information_gradient(cells: Cells) -> Array:
    weights, total = cells.weights.astype(np.float64), cells.weights.sum()
    joint, *apart = _entropies(cells, weights)
    classes, clusters = _margins(cells, weights / total)
    joint_rise = -np.log(weights / total) - joint
    apart_rise = -np.log(classes[cells.true] * clusters[cells.pred]) - sum(apart)
    return 2 * (joint * apart_rise / sum(apart) - joint_rise) / sum(apart) / total


def _information_bias(cells: Cells) -> float:
    """Miller and Madow's half a row for each cell, and more where a lone row hints at others."""
    weights = cells.weights.astype(np.float64)
    lone = weights**2 < 1.5 * cells.square_sums
    empty = len(np.unique(cells.true)) * len(np.unique(cells.pred)) - len(weights)
    # A lone row could as well have fallen in any empty cell.
    of_lone = 1 + np.log1p(empty / max(int(lone.sum()), 1))
    rise = float(np.where(lone, of_lone, 0.5) @ (cells.square_sums / weights))
    for sizes, squares in zip(
        _margins(cells, weights), _margins(cells, cells.square_sums), strict=True
    ):
        rise -= 0.5 * float(np.sum(squares[sizes > 0] / sizes[sizes > 0]))
    _, *apart = _entropies(cells, weights)
    return float(2 * max(rise, 0) / weights.sum() / sum(apart))


nmi = register(
    CellMetric(
        key="nmi",
        title="Normalised mutual information",
        description="How much knowing a row's cluster tells about its class, from 0 to 1.",
        formula="mutual information / mean of the two entropies",
        aliases=("normalized_mutual_info", "v_measure"),
        task="clustering",
        undefined="there is only one class and one cluster",
        value=_shared_information,
        gradient=_information_gradient,
        bias=_information_bias,
        use="When classes differ much in size.",
        misleads="It is not corrected for chance: many small clusters raise it.",
    )
)
