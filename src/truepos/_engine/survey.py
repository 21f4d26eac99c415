"""What must be known of all the rows before the task can be settled. Surveys add up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np

from truepos._data import labels as naming
from truepos._data.clean import (
    CleanBatch,
    check_largest_weight,
    check_total_count,
    no_rows_error,
)
from truepos._data.faults import Fault
from truepos._data.inference import DataProfile
from truepos._engine.assemble import facts_of, slice_values
from truepos._errors import InputError
from truepos._limits import MAX_CLASSES
from truepos._types import Label

Range = tuple[float, float]
# Distinct values in the order first seen.
Values = dict[Label, None]


@dataclass
class Survey:
    # Rows as given: before any is left out, and each once whatever its count.
    length: int = 0
    rows: int = 0
    dropped: int = 0
    weightless: int = 0
    # Its rows are numbered from 0.
    fault: Fault | None = None
    found: dict[str, Values] = field(default_factory=dict)
    # By the slice column's key and its name in messages.
    slices: dict[tuple[str, str], Values] = field(default_factory=dict)
    score_keys: Sequence[str] = ()
    score_ranges: Sequence[Range] = ()
    score_types: Sequence[np.dtype[Any]] = ()
    row_sums: Range = (inf, -inf)
    weight_name: str = ""
    largest_weight: float = 0.0
    counts_name: str = ""

    @classmethod
    def of(cls, rows: CleanBatch, length: int) -> Survey:
        survey, batch = cls(length, rows.rows, rows.dropped, rows.weightless), rows.batch
        if not rows.rows:
            return survey
        facts = facts_of(rows)
        survey.found = {name: dict.fromkeys(values) for name, values in facts.found.items()}
        survey.slices = {
            (key, column.name): dict.fromkeys(naming.used_values(column))
            for key, column in batch.keyed("by").items()
        }
        survey.score_keys, survey.score_ranges = facts.score_keys, facts.score_ranges
        survey.score_types = [column.values.dtype for column in batch.keyed("score").values()]
        if len(facts.score_keys) > 1:
            with np.errstate(all="ignore"):
                survey.row_sums = facts.row_sums()
        if batch.single("weight") is not None:
            survey.weight_name = batch.single("weight").name
            survey.largest_weight = float(batch.single("weight").values.max())
        if batch.single("counts") is not None:
            survey.counts_name = batch.single("counts").name
        return survey

    def extend(self, later: Survey) -> None:
        """Takes in the survey of the next rows."""
        if later.fault is not None:
            fault = later.fault._replace(first_row=self.length + later.fault.first_row)
            self.fault = fault if self.fault is None else self.fault.followed_by(fault)
        if later.rows:
            self._extend_values(later)
            self._extend_numbers(later)
        self.length += later.length
        self.rows += later.rows
        self.dropped += later.dropped
        self.weightless += later.weightless

    def facts(self, origin: str | None) -> DataProfile:
        """The facts of all the rows, or the error that they would give in memory."""
        if self.fault is not None:
            raise self.fault._replace(first_row=self.fault.first_row + bool(origin)).error(origin)
        check_total_count(origin, self.counts_name, self.rows)
        check_largest_weight(origin, self.weight_name, self.largest_weight)
        if not self.rows:
            raise no_rows_error(origin, self.dropped, self.weightless)
        found = {name: list(values) for name, values in self.found.items()}
        return DataProfile(
            self.rows, found, self.score_keys, self.score_ranges, lambda: self.row_sums
        )

    def slice_values(self) -> dict[str, tuple[Label, ...]]:
        return {key: slice_values(name, list(seen)) for (key, name), seen in self.slices.items()}

    def _extend_values(self, later: Survey) -> None:
        # A column of ids is refused before its values fill the memory.
        for name, values in later.found.items():
            self.found.setdefault(name, {}).update(values)
            if len(self.found[name]) > MAX_CLASSES:
                naming.sorted_labels({name: list(self.found[name])})
        for column, values in later.slices.items():
            self.slices.setdefault(column, {}).update(values)
            if len(self.slices[column]) > MAX_CLASSES:
                self.slice_values()

    def _extend_numbers(self, later: Survey) -> None:
        known = self if self.rows else later
        if known.score_keys != later.score_keys:
            raise InputError(
                f"One batch has {len(known.score_keys):,} scores in a row, and another has "
                f"{len(later.score_keys):,}. Give every row the same number of values."
            )
        self.score_keys = later.score_keys
        self.score_ranges = list(map(_spanning, known.score_ranges, later.score_ranges))
        self.score_types = list(map(np.promote_types, known.score_types, later.score_types))
        self.row_sums = _spanning(self.row_sums, later.row_sums)
        self.largest_weight = max(self.largest_weight, later.largest_weight)
        self.weight_name, self.counts_name = later.weight_name, later.counts_name


def _spanning(first: Range, second: Range) -> Range:
    return min(first[0], second[0]), max(first[1], second[1])
