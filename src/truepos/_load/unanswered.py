"""The rows that were dropped for want of a model's prediction, score or grade.

A model may fail on just the hard cases, so a gate must know of them. Only a batch that loses rows
is looked at.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Final

import numpy as np

from truepos._data.batch import Batch
from truepos._data.clean import missing_rows, usable_counts
from truepos._data.labels.options import Meanings
from truepos._load.emptied import Group, groups_of_rows
from truepos._types import Array, Label

_WHOLE = Group("", "", "")
# In place of a class: the row has no truth, or a truth that is not one class.
NO_TRUTH: Final = None
NO_ONE_CLASS: Final = ()


@dataclass(frozen=True)
class Unanswered:
    """Their weight by slice, or in the whole, and by true class. They add up."""

    weights: dict[tuple[Group, Any], float] = field(default_factory=dict)
    # They say which spellings are one class.
    meanings: Meanings = field(default_factory=Meanings)

    @classmethod
    def of(cls, batch: Batch, meanings: Meanings, graded: bool) -> Unanswered:
        """An empty grade is held as a missing truth, and may as well be a missing answer."""
        lacking = _lacking(batch, ["truth"] if graded else ["pred", "score"])
        rows = batch.take(np.flatnonzero(lacking))
        if not len(rows):
            return cls()
        class_codes, classes = _classes(rows, meanings, graded)
        whole, amounts = (np.zeros(len(rows), np.intp), "", {0: _WHOLE}), _amounts(rows)
        weights: dict[tuple[Group, Any], float] = defaultdict(float)
        for codes, column, groups in (whole, *groups_of_rows(rows, ["by"])):
            shape = int(codes.max()) + 1, int(class_codes.max()) + 1
            joint = np.ravel_multi_index((codes, class_codes), shape)
            cells, places = np.unique(joint, return_inverse=True)
            found = *np.unravel_index(cells, shape), np.bincount(places, amounts)
            for code, of_class, total in zip(*(part.tolist() for part in found), strict=True):
                if total:
                    group = groups.get(code, _WHOLE._replace(role="unknown", column=column))
                    weights[group, classes[of_class]] += total
        return cls(dict(weights), meanings)

    def __add__(self, later: Unanswered) -> Unanswered:
        weights = dict(self.weights)
        for key, weight in later.weights.items():
            weights[key] = weights.get(key, 0) + weight
        return replace(self or later, weights=weights)

    def __bool__(self) -> bool:
        return bool(self.weights)

    @property
    def by_class(self) -> dict[Any, float]:
        """A class is here as its `Meanings.key`."""
        return {truth: weight for (group, truth), weight in self.weights.items() if group == _WHOLE}

    def scaled(self, unchanged: Label, factor: float) -> Unanswered:
        """With the weight of every class but one multiplied."""
        kept = self.meanings.key(unchanged)
        weights = {key: w * (1 if key[1] == kept else factor) for key, w in self.weights.items()}
        return replace(self, weights=weights)

    def by_slice(self, column: str, values: Collection[Label]) -> dict[Label, Unanswered]:
        """A row counts against every slice where its own cannot be told, as in equal bins."""
        placed: dict[Label, Counter[Any]] = {value: Counter() for value in values}
        unplaced: Counter[Any] = Counter()
        for ((role, of_column, value), truth), weight in self.weights.items():
            if role and of_column == column:
                found = placed.get(value, unplaced) if role == "by" else unplaced
                found.update({(_WHOLE, truth): weight})
        return {value: replace(self, weights=dict(own + unplaced)) for value, own in placed.items()}


def _lacking(batch: Batch, roles: Collection[str]) -> Array:
    lacking = np.zeros(len(batch), bool)
    for role, column in batch.columns.items():
        if role.name in roles and (absent := missing_rows(column)) is not None:
            lacking |= absent
    return lacking


def _classes(rows: Batch, meanings: Meanings, graded: bool) -> tuple[Array, dict[int, Any]]:
    """Each row's code, and what each code stands for."""
    classes: dict[int, Any] = defaultdict(lambda: NO_ONE_CLASS, {0: NO_TRUTH})
    codes = np.zeros(len(rows), np.intp)
    if graded:
        return codes + 1, classes
    if meanings.label_sep is None and meanings.task != "spans":
        codes, _, groups = next(groups_of_rows(rows, ["truth"]), (codes, "", {}))
        classes |= {1 + at: meanings.key(meanings.renamed(g.value)) for at, g in groups.items()}
    return np.where(_lacking(rows, ["truth"]), 0, 1 + codes.astype(np.intp)), classes


@np.errstate(all="ignore")
def _amounts(rows: Batch) -> Array:
    """A weight that is missing or faulty could be any, so it is infinite."""
    weights, counts = (
        column.values if (column := rows.single(name)) and column.values.ndim == 1 else 1.0
        for name in ("weight", "counts")
    )
    counts = usable_counts(np.broadcast_to(counts, len(rows)))
    return np.where(counts > 0, np.where(weights >= 0, weights, np.inf) * counts, 0)
