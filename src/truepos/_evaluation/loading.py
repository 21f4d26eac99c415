"""From the arguments of a call to all its rows, in memory and clean."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NamedTuple

from truepos._errors import InputError, option, plural
from truepos._evaluation.context import Provenance
from truepos._evaluation.settle import Choices
from truepos._inputs.arrays import array_batch
from truepos._inputs.batch import Batch
from truepos._inputs.clean import CleanBatch, clean
from truepos._sources import Selection, Source, open_source
from truepos._types import MissingPolicy


class Request(NamedTuple):
    """Values for each row or, with `data`, the names of its columns."""

    y_true: Any
    y_pred: Any
    y_score: Any
    sample_weight: Any
    counts: Any
    by: Any
    unit: Any
    data: Any
    missing: MissingPolicy

    def open(self, choices: Choices) -> AbstractContextManager[Source]:
        selection = Selection(*self[:7])
        return open_source(self.data, selection, self.missing, choices.labels, choices.clustering)

    def batch(self) -> Batch:
        if self.y_true is None:
            raise InputError(f"There is no truth. Give the true labels as {option('y_true')}.")
        extras = {name: getattr(self, name) for name in ("sample_weight", "counts", "by", "unit")}
        return array_batch(self.y_true, self.y_pred, self.y_score, **extras)


def cleaned(
    batch: Batch, missing: MissingPolicy, provenance: Provenance
) -> tuple[CleanBatch, Provenance]:
    rows = clean(batch, missing).require_rows()
    return rows, with_rows_left_out(provenance, rows.dropped, rows.weightless)


def provenance_of(source: Source) -> Provenance:
    """Ask once the rows are read, since reading can add notes."""
    columns = [
        (role, column if isinstance(column, str) else column[1])
        for role, chosen in vars(source.selection).items()
        for column in ([chosen] if isinstance(chosen, str) else chosen or ())
    ]
    return Provenance(source.origin, source.paths, tuple(columns), tuple(source.notes))


def with_rows_left_out(provenance: Provenance, dropped: int, weightless: int) -> Provenance:
    notes = [f"Left out {plural(weightless, 'row')} with a weight or count of 0."] * (
        weightless > 0
    )
    return replace(provenance, dropped=dropped, notes=(*provenance.notes, *notes))
