"""One file's columns, and how DuckDB hands them over."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from truepos._data.batch import Chunk, Column, LabelColumn, NumberColumn
from truepos._data.columns import label_column
from truepos._data.roles import ColumnRole
from truepos._errors import InputError
from truepos._io import arrow
from truepos._io.cells import ParsedNumbers
from truepos._io.names import Header
from truepos._io.workspace import QueryError, Workspace

# "text" has no type until its cells are seen; "string" is text by the file's own word.
Kind: TypeAlias = Literal["text", "string", "number", "list", "nested"]


class Wanted(NamedTuple):
    place: int
    name: str  # as a message says it


class Field(NamedTuple):
    kind: Kind
    sql: str = ""


class Table(ABC):
    origin: str
    header: Header
    fields: Sequence[Field]
    notes: Sequence[str] = ()

    @abstractmethod
    def estimated_rows(self) -> int | None: ...

    @abstractmethod
    def chunks(self, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        """The wanted columns, some rows at a time. Text is as the file has it."""


class QueriedTable(Table):
    """A file that DuckDB reads."""

    def __init__(self, workspace: Workspace, origin: str) -> None:
        self.workspace, self.origin = workspace, origin

    @abstractmethod
    def scan(self, places: Collection[int]) -> str:
        """The SQL that follows FROM, with at least the columns at these places."""

    def chunks(self, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        try:
            yield from self.chunks_from(0, wanted)
        except QueryError as error:
            raise self.explained(error) from None

    def exact_scan(self, places: Collection[int]) -> str:
        """A scan with the very rows that `chunks` gives."""
        return self.scan(places)

    def explained(self, error: QueryError) -> InputError:
        return InputError(f"{self.origin} cannot be read ({error.reason}). Save it again.")

    def chunks_from(self, start: int, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        plans = {role: self._plan(role, column) for role, column in wanted.items()}
        outputs = [sql for plan in plans.values() for sql in plan.outputs]
        places = {column.place for column in wanted.values()}
        query = f"SELECT {', '.join(outputs)} FROM {self.scan(places)}"
        with closing(self.workspace.stream(query + f" OFFSET {start}" * bool(start))) as batches:
            for batch in filter(len, batches):
                arrays = iter(batch.children)
                yield {
                    role: plan.build(*(next(arrays) for _ in plan.outputs), wanted[role].name)
                    for role, plan in plans.items()
                }

    def _plan(self, role: ColumnRole, column: Wanted) -> _Plan:
        kind, sql = self.fields[column.place]
        if kind == "nested" or (kind == "list" and role.name != "score"):
            raise InputError(
                f"{self.origin}: {column.name} holds lists or records. Save the data with one "
                "row or record for each prediction, and one value in each cell."
            )
        if kind == "list":
            return _Plan([sql], lambda array, name: NumberColumn(name, *arrow.matrix(array, name)))
        if kind == "number":
            return _Plan([sql], _numbers if role.holds_numbers else _number_labels)
        if role.holds_numbers:
            number = f"TRY_CAST({sql} AS DOUBLE)"
            return _Plan([number, f"CASE WHEN {number} IS NULL THEN {sql} END"], _parsed_numbers)
        return _Plan([sql], arrow.texts)


class _Plan(NamedTuple):
    outputs: list[str]
    build: Callable[..., Column]


def _numbers(array: Any, name: str) -> NumberColumn:
    return NumberColumn(name, *arrow.numbers(array))


def _number_labels(array: Any, name: str) -> LabelColumn:
    values, missing = arrow.numbers(array)
    if missing is not None and missing.all():
        return LabelColumn(name, np.zeros(len(values), np.uint8), (), missing)
    return label_column(values if missing is None else np.ma.masked_array(values, missing), name)


def _parsed_numbers(numbers: Any, unparsed: Any, name: str) -> ParsedNumbers:
    column = ParsedNumbers(name, arrow.numbers(numbers)[0])
    if unparsed.view().null_count == len(unparsed):
        return column
    return replace(column, unparsed=arrow.texts(unparsed, name))
