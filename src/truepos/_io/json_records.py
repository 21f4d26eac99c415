"""JSON Lines, or one array of records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json

from truepos._errors import InputError
from truepos._io import arrow
from truepos._io.json_parser import RecordParser, unreadable
from truepos._io.ledger import Ledger
from truepos._io.names import Header
from truepos._io.parallel import map_ahead
from truepos._io.tables import Cells, Input, Kind, Table, Wanted
from truepos._io.text import TextFile

_SAMPLED_RECORDS = 20_000
_BLOCK_SIZE = 2**20
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


class JsonTable(Table):
    """Like a CSV file's cells, the values are typed by their content.

    Arrow's parser takes the blocks of lines in which each wanted key has one type. It refuses
    arrays of records and mixed types, which Python's parser takes.
    """

    def __init__(self, source: Input, file: TextFile) -> None:
        self.origin, self._file = source.origin, replace(file)
        self._is_array = file.start.lstrip().startswith("[")
        self._estimate = file.estimated_count("{" if self._is_array else "\n")
        self._examples = self._first_values()
        if not self._examples:
            raise self._unreadable("it has no data rows")
        self.header = Header(self.origin, list(self._examples))
        self.kinds = list(map(_kind, self._examples.values()))

    def estimated_rows(self) -> int:
        return self._estimate

    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        keys = [self.header.names[column.position] for column in wanted]
        parser, schema = RecordParser(self.origin, self._is_array), self._schema(keys)
        for block, table in map_ahead(partial(self._typed_lines, schema), self._blocks()):
            if table is not None and not parser.unfinished:
                parser.line += len(table)
                ledger.records += len(table)
                yield [_booleans_as_text(table.column(key).chunk(0)) for key in keys]
            elif records := parser.feed(block):
                ledger.records += len(records)
                yield [self._cells(records, column) for column in wanted]
        parser.finish()

    def _blocks(self) -> Iterator[str]:
        # An array of any size may be on one line.
        return self._file.blocks(_BLOCK_SIZE, whole_lines=not self._is_array)

    def _first_values(self) -> dict[str, Any]:
        """A value of each key in the first records: one that is not empty, or a fraction."""
        examples: dict[str, Any] = {}
        parser, seen = RecordParser(self.origin, self._is_array), 0
        for block in self._blocks():
            records = parser.feed(block)[: _SAMPLED_RECORDS - seen]
            for record in records:
                for key, value in record.items():
                    known = examples.get(key)
                    if known is None or known == [] or (type(known), type(value)) == (int, float):
                        examples[key] = value
            if (seen := seen + len(records)) == _SAMPLED_RECORDS:
                return examples
        parser.finish()
        return examples

    def _schema(self, keys: Sequence[str]) -> Any:
        def arrow_type(value: Any) -> Any:
            is_list = _kind(value) == "list"
            return pa.list_(pa.float64()) if is_list else _ARROW_TYPES.get(type(value), pa.string())

        if not all(map(str.isprintable, keys)):  # JSON allows half of a surrogate pair
            return None
        return pa.schema({key: arrow_type(self._examples[key]) for key in keys})

    def _typed_lines(self, schema: Any, block: str) -> tuple[str, Any]:
        """The block, and its records as a table if each line is one that fits the schema."""
        lines = block.count("\n")
        if self._is_array or schema is None or block.count("\n{") + block.startswith("{") != lines:
            return block, None
        buffer = arrow.buffer_of(block)
        try:
            table = json.read_json(
                pa.BufferReader(buffer),
                json.ReadOptions(use_threads=False, block_size=buffer.size + 1),
                json.ParseOptions(schema, unexpected_field_behavior="ignore"),
            )
        except pa.ArrowInvalid:
            return block, None
        return block, table if len(table) == lines else None

    def _cells(self, records: list[dict[str, Any]], column: Wanted) -> Cells:
        key = self.header.names[column.position]
        values = [record.get(key) for record in records]
        if self.kinds[column.position] == "list":
            return self._lists(values, column.name)
        if not {dict, list}.isdisjoint(map(type, values)):
            raise self._unreadable(f"{column.name} mixes single values with lists or records")
        return arrow.from_texts(list(map(_as_text, values)))

    def _lists(self, values: list[Any], name: str) -> Cells:
        try:
            lengths = [0 if value is None else len(value) for value in values]
            flat = np.array([number for value in values for number in value or ()], float)
            if flat.ndim == 1 and {list, type(None)}.issuperset(map(type, values)):
                return arrow.from_lists(flat, lengths)
        except (TypeError, ValueError, OverflowError):
            pass
        raise self._unreadable(f"{name} mixes lists of numbers with other values")

    def _unreadable(self, reason: str) -> InputError:
        return unreadable(self.origin, reason)


def _as_text(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _booleans_as_text(cells: Any) -> Any:
    return cells.cast(pa.string()) if pa.types.is_boolean(cells.type) else cells


def _kind(value: Any) -> Kind:
    if isinstance(value, list) and {int, float, type(None)}.issuperset(map(type, value)):
        return "list"
    return "nested" if isinstance(value, list | dict) else "text"
