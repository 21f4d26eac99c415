"""Classes against clusters, and the best way to pair them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepos._errors import InputError
from truepos._limits import MAX_DENSE_CLASSES
from truepos._summaries.cells import Cells
from truepos._types import Array, Label

_MOST_DENSE_CELLS = 10**6


def matched_cells(cells: Cells, weights: Array) -> Array:
    """Which cells make the one-to-one pairing of most weight."""
    shape = int(cells.true.max()) + 1, int(cells.pred.max()) + 1
    _check_size(*shape)
    if shape[0] * shape[1] <= _MOST_DENSE_CELLS:
        from scipy.optimize import linear_sum_assignment

        classes, clusters = linear_sum_assignment(_table(cells, weights, *shape), maximize=True)
    else:
        classes, clusters = _sparse_assignment(cells, weights, *shape)
    partner = np.full(shape[0], -1)
    partner[classes] = clusters
    return partner[cells.true] == cells.pred


@dataclass(frozen=True, eq=False)
class MatchingMatrix:
    """The weight of each (class, cluster) pair. Rows are the classes."""

    classes: tuple[Label, ...]
    clusters: tuple[Label, ...]
    _cells: Cells = field(repr=False)

    @property
    def pairs(self) -> dict[Label, Label]:
        """The class of each cluster in the best one-to-one matching. Spare clusters have none."""
        cells = self._cells
        chosen = matched_cells(cells, cells.weights)
        places = zip(cells.true[chosen].tolist(), cells.pred[chosen].tolist(), strict=True)
        return {self.clusters[cluster]: self.classes[true] for true, cluster in places}

    def to_numpy(self) -> Array:
        return _table(self._cells, self._cells.weights, len(self.classes), len(self.clusters))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_numpy(), dtype)


def _sparse_assignment(
    cells: Cells, weights: Array, classes: int, clusters: int
) -> tuple[Array, Array]:
    """In memory that grows with the filled cells, not with classes times clusters."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Every class must be matched, so each gets a spare cluster that is worth nothing. Whole costs
    # keep the solver from cycling on rounding errors, and none may be 0.
    worth = weights if weights.dtype.kind in "iu" else np.rint(weights / weights.max() * 2**36)
    costs = worth.max() + 1.0 - np.append(worth, np.zeros(classes))
    spare = np.arange(classes)
    edges = np.append(cells.true, spare), np.append(cells.pred, clusters + spare)
    graph = csr_array((costs, [ends.astype(np.int32) for ends in edges]))
    return min_weight_full_bipartite_matching(graph)


def _check_size(classes: int, clusters: int) -> None:
    if classes * clusters > MAX_DENSE_CLASSES**2:
        raise InputError(
            f"{classes:,} classes by {clusters:,} clusters is past the limit of "
            f"{MAX_DENSE_CLASSES**2:,} cells for a matching. Is one column an id? "
            "In Python, adjusted_rand, nmi and purity need no matching."
        )


def _table(cells: Cells, weights: Array, classes: int, clusters: int) -> Array:
    _check_size(classes, clusters)
    table = np.zeros((classes, clusters), weights.dtype)
    table[cells.true, cells.pred] = weights
    return table
