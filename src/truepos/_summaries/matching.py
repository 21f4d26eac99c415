"""Classes against clusters, and the best way to pair them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepos._errors import InputError
from truepos._limits import MAX_DENSE_CLASSES
from truepos._summaries.cells import Cells
from truepos._types import Array, Label


def matched_cells(cells: Cells, weights: Array) -> Array:
    """Which cells make the one-to-one pairing of most weight."""
    from scipy.optimize import linear_sum_assignment

    table = _table(cells, weights, cells.true.max() + 1, cells.pred.max() + 1)
    partner = np.full(len(table), -1)
    classes, clusters = linear_sum_assignment(table, maximize=True)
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


def _table(cells: Cells, weights: Array, classes: int, clusters: int) -> Array:
    if classes * clusters > MAX_DENSE_CLASSES**2:
        raise InputError(
            f"{classes:,} classes by {clusters:,} clusters is past the limit of "
            f"{MAX_DENSE_CLASSES**2:,} cells for a matching. Is one column an id? "
            "In Python, adjusted_rand, nmi and purity need no matching."
        )
    table = np.zeros((classes, clusters), weights.dtype)
    table[cells.true, cells.pred] = weights
    return table
