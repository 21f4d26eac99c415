"""From the arguments of a call to all its rows, in memory and clean."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NamedTuple

from truepos._data.arrays import array_batch
from truepos._data.batch import Batch
from truepos._data.clean import CleanBatch, clean
from truepos._data.inference import Choices
from truepos._engine.context import Provenance
from truepos._errors import InputError, option
from truepos._io import Selection, Source, open_source
from truepos._message import Message
from truepos._types import MissingPolicy


class Request(NamedTuple):
    """Each role's values or, with `data`, the names of its columns."""

    roles: dict[str, Any]
    data: Any
    missing: MissingPolicy
    compared: bool = False

    def open(self, choices: Choices) -> AbstractContextManager[Source]:
        selection = Selection(compared=self.compared, **self.roles)
        return open_source(self.data, selection, self.missing, choices.labels, choices.clustering)

    def batch(self) -> Batch:
        if self.roles["truth"] is None:
            raise InputError(f"There is no truth. Give the true labels as {option('y_true')}.")
        return array_batch(self.roles, self.compared)


def cleaned(
    batch: Batch, missing: MissingPolicy, provenance: Provenance
) -> tuple[CleanBatch, Provenance]:
    rows = clean(batch, missing).require_rows()
    return rows, with_rows_left_out(provenance, rows.dropped, rows.weightless)


def provenance_of(source: Source) -> Provenance:
    """Ask once the rows are read, since reading can add notes."""
    columns = [(role.name, column) for role, column in source.columns.items()]
    return Provenance(source.origin, source.paths, tuple(columns), tuple(source.notes))


def with_rows_left_out(provenance: Provenance, dropped: int, weightless: int) -> Provenance:
    notes = [Message("weightless_rows", rows=weightless)] if weightless else []
    return replace(provenance, dropped=dropped, notes=(*provenance.notes, *notes))
