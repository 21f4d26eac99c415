"""Whether leaving out some faulty rows can be advised, or would bias the figures."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from truepos._data.batch import LabelColumn
from truepos._data.roles import ColumnRole
from truepos._data.rows import LABELLED
from truepos._errors import quote
from truepos._types import Array


class Droppable(NamedTuple):
    """What some rows have in common. It adds up over batches."""

    rows: int = 0
    # Up to two of their true classes; None stands for one that is not known.
    classes: frozenset[Any] = frozenset()
    all_wrong: bool = True

    @classmethod
    def of(cls, columns: Mapping[ColumnRole, Any], rows: Array) -> Droppable:
        """What the rows at these indices have in common."""
        truth, pred = (
            [column for role, column in columns.items() if role.name == name]
            for name in ("truth", "pred")
        )
        if len(truth) != 1 or any(len(column) <= rows[-1] for column in (*truth, *pred)):
            return cls(len(rows), frozenset([None]), False)
        true = _cells(truth[0], rows)
        if LABELLED in columns:
            # The others have only a stand-in.
            true[~columns[LABELLED].values[rows]] = None
        classes = frozenset(list(dict.fromkeys(true.tolist()))[:2])
        wrong = None not in true and any((_cells(column, rows) != true).all() for column in pred)
        return cls(len(rows), classes, wrong)

    def merged(self, other: Droppable) -> Droppable:
        both = self.all_wrong and other.all_wrong
        return Droppable(self.rows + other.rows, self.classes | other.classes, both)

    @property
    def bias(self) -> str | None:
        """Why they must stay, if they must. One row is always of one class."""
        if self.rows and self.all_wrong:
            return "Every such row is a mistake, so leaving them out would flatter the model."
        if self.rows > 1 and len(self.classes) == 1 and None not in self.classes:
            [label] = self.classes
            return f"Every such row is truly {quote(label)}, so leaving them out would add bias."
        return None


def _cells(column: LabelColumn, rows: Array) -> Array:
    values = np.fromiter([*(None if cell == "" else cell for cell in column.values), None], object)
    cells = values[column.codes[rows]]
    if column.missing is not None:
        cells[column.missing[rows]] = None
    return cells
