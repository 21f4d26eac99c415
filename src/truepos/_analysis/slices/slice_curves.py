"""A curve for each slice, as one table."""

from __future__ import annotations

from typing import Any

import numpy as np

from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, option, quote
from truepos._types import Label


def slices_of(ev: ModelAnalysis, column: Any) -> dict[Label, ModelAnalysis]:
    if not isinstance(column, str):
        raise InputError(f"{option('by')} is {quote(column)}. Name one slice column.")
    if not ev.slices:
        raise InputError(
            f"There are no slices. Give {option('by', column)} when the model is evaluated, too."
        )
    return dict(ev.slices[column])


def curves_by(ev: ModelAnalysis, column: Any, kind: str, **options: Any) -> ColumnTable:
    """The slices' tables one under another, after a first column `slice`."""
    slices = slices_of(ev, column)
    for value, sliced in slices.items():
        sliced.require_labels(f"The curve of the slice {quote(value)}")
    tables = [sliced.curve(kind, **options) for sliced in slices.values()]
    labels = np.array(list(slices), object).repeat([len(table) for table in tables])
    stacked = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    return ColumnTable({"slice": labels} | stacked)
