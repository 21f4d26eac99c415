"""What pandas keeps only in a file's metadata: a range index, periods and ordered categories."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from truepos._errors import InputError
from truepos._io import arrow
from truepos._io.columns.header import SAVED_INDEX, described, is_index
from truepos._io.formats.added_columns import Added, counting
from truepos._io.tables import Cells
from truepos._types import Array

_PERIOD = re.compile(r"period\[\d*(\w+)(?:-(\w+))?\]")
# NumPy's unit for each frequency whose periods are numbered as NumPy's times are.
_UNITS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m"}
_UNITS |= {"s": "s", "S": "s", "ms": "ms", "us": "us", "ns": "ns"}
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# The last day of the week numbered 0, where weeks end on Sunday.
_END_OF_WEEK_ZERO = np.datetime64("1969-12-28")


class PandasTypes:
    """The metadata of a Parquet or Arrow file. It is empty unless pandas wrote the file."""

    def __init__(self, origin: str, schema: Any) -> None:
        self._origin = origin
        # A named `RangeIndex`, which has no column.
        self._indexes: dict[str, Added] = {}
        # One that has no name.
        self.range_index: range | None = None
        # By column: the frequency of its periods, and where in the year or week they end.
        self.periods: dict[str, tuple[str, str | None]] = {}
        # By column: the number of its ordered categories, where Parquet keeps only the numbers.
        self.ordered_numbers: dict[str, int] = {}
        # The columns can be read without metadata that some other program has garbled.
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            self._describe(json.loads(schema.metadata[b"pandas"]), schema)

    def index_columns(self, key: str | None) -> dict[str, Added]:
        """The range indexes as columns. One with no name is a column only where it is the key."""
        if self.range_index is None or key is None or not is_index(key):
            return self._indexes
        return {SAVED_INDEX: counting(self.range_index.start, self.range_index.step)}

    def restorer(self, name: str, span: Callable[[str], range]) -> Callable[[Cells], Cells]:
        """Gives a column's cells the meaning that they had in the frame.

        `span` gives the whole numbers from a column's least value to its greatest.
        """
        if name in self.periods:
            return partial(self._period_names, name)
        # The file has lost the unused categories, but their number shows if they fill the gaps.
        if (
            name in self.ordered_numbers
            and 0 < len(steps := span(name)) <= self.ordered_numbers[name]
        ):
            return partial(_on_scale, steps)
        return lambda cells: cells

    def _describe(self, metadata: Mapping[str, Any], schema: Any) -> None:
        for index in metadata["index_columns"]:
            if isinstance(index, dict) and index["name"] is not None:
                start, step = int(index["start"]), int(index["step"])
                self._indexes[str(index["name"])] = counting(start, step)
            elif isinstance(index, dict):
                self.range_index = range(*(int(index[key]) for key in ("start", "stop", "step")))
        types = dict(zip(schema.names, schema.types, strict=True))
        for column in metadata["columns"]:
            name, details = column["field_name"], column["metadata"] or {}
            kind = types.get(name, pa.null())
            period = _PERIOD.fullmatch(str(column["numpy_type"]))
            if period and getattr(kind, "storage_type", kind) == pa.int64():
                self.periods[name] = period[1], period[2]
            elif details.get("ordered") and pa.types.is_integer(kind):
                self.ordered_numbers[name] = int(details["num_categories"])

    def _period_names(self, name: str, cells: Any) -> Cells:
        """Periods as pandas prints them, such as 2024-01 and 2024Q1."""
        coded = getattr(cells, "storage", cells).dictionary_encode()
        if not len(coded.dictionary):
            return pa.nulls(len(coded), pa.string())
        texts = self._spelled(name, arrow.values(coded.dictionary))
        return pa.DictionaryArray.from_arrays(coded.indices, arrow.from_texts(texts))

    def _spelled(self, name: str, numbers: Array) -> list[str]:
        frequency, end = self.periods[name]
        if frequency == "Q":
            return [f"{1970 + number // 4}Q{number % 4 + 1}" for number in numbers.tolist()]
        if frequency == "W":
            last_days = _END_OF_WEEK_ZERO + 7 * numbers + _WEEKDAYS.index(end or "SUN")
            return [f"{day - 6}/{day}" for day in last_days]
        if frequency not in _UNITS:
            raise InputError(
                f'{self._origin}: {described(name)} holds periods of the frequency "{frequency}". '
                "Save them as text, with astype(str)."
            )
        times = numbers.astype(f"M8[{_UNITS[frequency]}]")
        times = times.astype("M8[m]") if _UNITS[frequency] == "h" else times
        return [str(time).replace("T", " ") for time in times]


def _on_scale(steps: range, cells: Any) -> Cells:
    codes = arrow.values(cells).astype(np.int64) - steps.start
    scale = arrow.from_numpy(np.arange(steps.start, steps.stop))
    indices = pa.Array.from_buffers(pa.int64(), len(codes), [_validity(cells), pa.py_buffer(codes)])
    return pa.DictionaryArray.from_arrays(indices, scale, ordered=True)


def _validity(cells: Any) -> Any:
    missing = arrow.nulls(cells)
    return None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
