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

    return CellMetric(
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
        use="When classes differ much in size.",
        misleads="It is not corrected for chance: many small clusters raise it.",
    )
)
