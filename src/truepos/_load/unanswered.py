"""The rows that were dropped only because a model gave no prediction or score for them.

A model may fail on just the hard cases, so a gate must know of them. Only a batch that loses rows
is looked at.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from truepos._data.batch import Batch
from truepos._data.clean import missing_rows, rows_behind
from truepos._data.labels.options import Meanings
from truepos._load.emptied import Group, rows_by_group
from truepos._types import Array, Label

_WHOLE = Group("", "", "")


@dataclass(frozen=True)
class Unanswered:
    """How many such rows there are, in all and in each slice and true class. They add up."""

    with_truth: Counter[Group] = field(default_factory=Counter)
    # With those that have no truth either, which only the share flagged and PSI would have counted.
    every: Counter[Group] = field(default_factory=Counter)

    @classmethod
    def of(cls, batch: Batch, meanings: Meanings) -> Unanswered:
        unanswered, unlabelled, unwanted = np.zeros((3, len(batch)), bool)
        for role, column in batch.columns.items():
            if (absent := missing_rows(column)) is not None:
                if role.name in ("pred", "score"):
                    unanswered |= absent
                elif role.name == "truth":
                    unlabelled |= absent
                else:
                    unwanted |= absent
            if role.name in ("weight", "counts") and column.values.ndim == 1:
                unwanted |= column.values == 0
        unanswered &= ~unwanted
        with_truth = _counted(batch, unanswered & ~unlabelled, meanings)
        return cls(with_truth, with_truth + _counted(batch, unanswered & unlabelled, meanings))

    def __add__(self, later: Unanswered) -> Unanswered:
        return Unanswered(self.with_truth + later.with_truth, self.every + later.every)

    def __bool__(self) -> bool:
        return bool(self.every)

    def rows(self, needing_truth: bool) -> int:
        return (self.with_truth if needing_truth else self.every)[_WHOLE]

    def split(self, role: str, column: str, values: Collection[Label]) -> dict[Label, Unanswered]:
        """Those that may be in each slice of a column, or in each class.

        A row counts against every group where its own cannot be told, as in bins of equal size.
        """
        groups = {value: Group(role, column, value) for value in values}
        with_truth, every = (
            _split(rows, groups.values()) for rows in (self.with_truth, self.every)
        )
        return {value: Unanswered(with_truth[key], every[key]) for value, key in groups.items()}


def _split(rows: Counter[Group], groups: Collection[Group]) -> dict[Group, Counter[Group]]:
    unplaced = rows[_WHOLE] - sum(rows[group] for group in groups)
    return {group: +Counter({_WHOLE: rows[group] + unplaced}) for group in groups}


def _counted(batch: Batch, marked: Array, meanings: Meanings) -> Counter[Group]:
    if not marked.any():
        return Counter()
    has_classes = meanings.label_sep is None and meanings.task != "spans"
    roles = ["by", "truth"] if has_classes else ["by"]
    found = rows_by_group(batch.take(np.flatnonzero(marked)), roles)
    rows = Counter({_WHOLE: rows_behind(batch, marked)})
    for group, count in found.items():
        is_class = group.role == "truth"
        rows[group._replace(value=meanings.renamed(group.value)) if is_class else group] += count
    return rows
