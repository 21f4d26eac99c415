"""JSON Lines, or one array of records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from truepos._errors import InputError, quote
from truepos._io import arrow
from truepos._io.ledger import Ledger
from truepos._io.names import Header
from truepos._io.tables import Cells, Input, Kind, Table, Wanted
from truepos._io.text import TextFile
from truepos._limits import MAX_LINE_BYTES

_SAMPLED_RECORDS = 20_000
_BLOCK_SIZE = 2**20
_SPACE = re.compile(r"\s*")
_AFTER_ELEMENT = re.compile(r"\s*([,\]])\s*")


class JsonTable(Table):
    """Like a CSV file's cells, the values are typed by their content."""

    def __init__(self, source: Input, file: TextFile) -> None:
        self.origin, self._file = source.origin, file
        kinds: dict[str, Kind | None] = {}
        records = (record for block in self._records() for record in block)
        for record in islice(records, _SAMPLED_RECORDS):
            for key, value in record.items():
                if kinds.get(key) is None:
                    kinds[key] = _kind(value)
        if not kinds:
            raise self._unreadable("it has no data rows")
        self.header = Header(self.origin, list(kinds))
        self.kinds = [kind or "text" for kind in kinds.values()]

    def estimated_rows(self) -> int:
        return self._file.estimated_count("{")

    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        for records in filter(None, self._records()):
            ledger.records += len(records)
            yield [self._cells(records, column) for column in wanted]

    def _cells(self, records: list[dict[str, Any]], column: Wanted) -> Cells:
        key = self.header.names[column.position]
        values = [record.get(key) for record in records]
        if self.kinds[column.position] == "list":
            return self._lists(values, column.name)
        if not {dict, list}.isdisjoint(map(type, values)):
            raise self._unreadable(f"{column.name} mixes single values with lists or records")
        return arrow.from_texts(["" if value is None else str(value) for value in values])

    def _lists(self, values: list[Any], name: str) -> Cells:
        try:
            lengths = [0 if value is None else len(value) for value in values]
            flat = np.array([number for value in values for number in value or ()], float)
            if flat.ndim == 1 and {list, type(None)}.issuperset(map(type, values)):
                return arrow.from_lists(flat, lengths)
        except (TypeError, ValueError, OverflowError):
            pass
        raise self._unreadable(f"{name} mixes lists of numbers with other values")

    def _records(self) -> Iterator[list[dict[str, Any]]]:
        """The records of each block. One that a block cuts in two waits for the next."""
        decode = json.JSONDecoder().raw_decode
        text, line, problem = "", 1, ""
        in_array = opening = self._file.sample.lstrip().startswith("[")
        for block in self._file.blocks(_BLOCK_SIZE):
            text, records, at = text + block, [], 0
            if opening:
                at, opening = text.index("[") + 1, False
            while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
                try:
                    record, end = decode(text, at)
                except (ValueError, RecursionError) as error:
                    place = getattr(error, "pos", at)
                    where = line + text.count("\n", 0, min(place, len(text) - 1))
                    problem = f"{getattr(error, 'msg', 'A value is too large')}, in line {where:,}"
                    if text[place:].strip():
                        raise self._unreadable(problem) from None
                    break
                if not isinstance(record, dict):
                    raise self._unreadable(f"{quote(text[at:end])} is not a record")
                if in_array:
                    if (mark := _AFTER_ELEMENT.match(text, end)) is None:
                        problem = "a comma or the closing bracket is missing"
                        break
                    in_array, end = mark[1] == ",", mark.end()
                records.append(record)
                at = end
            text, line = text[at:], line + text.count("\n", 0, at)
            if len(text) > MAX_LINE_BYTES:
                raise self._unreadable(problem)
            yield records
        if text or in_array:
            raise self._unreadable(problem if text else "it is cut short")

    def _unreadable(self, reason: str) -> InputError:
        return InputError(
            f"{self.origin} cannot be read as JSON ({reason}). "
            "Give one record on each line, or one array of records."
        )


def _kind(value: Any) -> Kind | None:
    if value is None or value == []:
        return None
    if isinstance(value, list) and {int, float, type(None)}.issuperset(map(type, value)):
        return "list"
    return "nested" if isinstance(value, list | dict) else "text"
