"""Parquet, JSON and NumPy files."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from truepos._data.batch import Chunk
from truepos._data.columns import label_column, number_column
from truepos._data.roles import ColumnRole
from truepos._errors import InputError
from truepos._io.names import Header
from truepos._io.tables import Field, QueriedTable, Table, Wanted
from truepos._io.text import TextFile
from truepos._io.workspace import QueryError, Workspace, literal, path_literal
from truepos._limits import MAX_LINE_BYTES

_PLAIN_NUMBER = r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE"
_DECIMAL = r"DECIMAL\(\d+,\d+\)"
_ROWS_PER_BATCH = 2**17
_SAMPLED_RECORDS = 20_000
_CELLS_PER_CHUNK = 2**21


class ParquetTable(QueriedTable):
    def __init__(self, workspace: Workspace, origin: str, path: Path) -> None:
        super().__init__(workspace, origin)
        self._scan = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
        try:
            schema = workspace.rows(f"DESCRIBE FROM {self._scan}")
            self._rows = int(workspace.rows(f"SELECT count(*) FROM {self._scan}")[0][0])
            tree = workspace.rows(
                f"SELECT name, num_children FROM parquet_schema({path_literal(path)})"
            )
        except QueryError as error:
            raise self.explained(error) from None
        # DuckDB would rename one of "p_a" and "p_A", so the names come from the file.
        self.header = Header(origin, _top_level_names(tree))
        self.fields = [_parquet_field(f"#{place}", row[1]) for place, row in enumerate(schema, 1)]

    def estimated_rows(self) -> int:
        return self._rows

    def keep_only(self, rows: range) -> None:
        self._scan += f" WHERE file_row_number >= {rows.start} AND file_row_number < {rows.stop}"

    def scan(self, places: Collection[int]) -> str:
        return self._scan

    def chunks(self, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        self.workspace.make_room(8 * len(wanted) * min(self._rows, _ROWS_PER_BATCH), self.origin)
        return super().chunks(wanted)


class JsonTable(QueriedTable):
    """JSON Lines, or an array of records. Like a CSV's cells, its values are typed by content."""

    def __init__(self, workspace: Workspace, file: TextFile) -> None:
        super().__init__(workspace, file.origin)
        self._file = file.tidied() if file.has_byte_order_mark() else file
        # Whole records, since DuckDB's columns would merge the keys "p_a" and "p_A".
        self._records = (
            f"read_json_objects({self._file.arguments()}, format = 'auto', "
            f"maximum_object_size = {MAX_LINE_BYTES})"
        )
        try:
            [(structure,)] = workspace.rows(
                "SELECT json_group_structure(json) "
                f"FROM (FROM {self._records} LIMIT {_SAMPLED_RECORDS})"
            )
        except QueryError as error:
            raise self.explained(error) from None
        types = json.loads(structure or "null")
        if not isinstance(types, dict):
            raise self.explained(QueryError("it is not a series of records"))
        self.header = Header(self.origin, list(types))
        self.fields = [_json_field(f"c{place}", kind) for place, kind in enumerate(types.values())]

    def estimated_rows(self) -> int | None:
        return self._file.estimated_count(b"{")

    def scan(self, places: Collection[int]) -> str:
        keys = (self.header.names[place].replace("~", "~0").replace("/", "~1") for place in places)
        pointers = ", ".join(literal(f"/{key}") for key in keys)
        columns = ", ".join(f"cells[{n}] AS c{place}" for n, place in enumerate(places, 1))
        return (
            f"(SELECT {columns} FROM (SELECT json ->> [{pointers}] AS cells FROM {self._records}))"
        )

    def explained(self, error: QueryError) -> InputError:
        self._file.check_encoding()
        reason = re.sub(r' in file ".*?"', "", error.reason)
        return InputError(
            f"{self.origin} cannot be read as JSON ({reason}). "
            "Give one record on each line, or one array of records."
        )


class ArrayTable(Table):
    """A .npy vector or matrix, whose columns are named 0, 1, 2 and so on."""

    def __init__(self, origin: str, path: Path) -> None:
        self.origin, self._path = origin, path
        array = self._mapped()
        if array.ndim not in (1, 2) or array.dtype.kind not in "biufUS":
            raise InputError(
                f"{origin} holds an array of {array.dtype} with the shape {array.shape}. "
                "Save a vector or a matrix of numbers or text."
            )
        self._rows, width = len(array), array.shape[1] if array.ndim == 2 else 1
        self.header = Header(origin, [str(place) for place in range(width)])
        self.fields = [Field("string" if array.dtype.kind in "US" else "number")] * width

    def estimated_rows(self) -> int:
        return self._rows

    def chunks(self, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        step = max(1, _CELLS_PER_CHUNK // len(self.fields))
        for start in range(0, self._rows, step):
            # Mapped afresh each time, so that the pages already read leave memory.
            rows = self._mapped().reshape(self._rows, -1)[start : start + step]
            yield {
                role: (number_column if role.holds_numbers else label_column)(
                    np.array(rows[:, column.place], rows.dtype.newbyteorder("=")), column.name
                )
                for role, column in wanted.items()
            }

    def _mapped(self) -> np.ndarray:
        try:
            return np.load(self._path, mmap_mode="r", allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise InputError(
                f"{self.origin} cannot be read ({str(error).rstrip('.')}). "
                "Save a vector or a matrix of numbers or text."
            ) from None


def _top_level_names(tree: list[tuple[Any, ...]]) -> list[str]:
    """The root's children, from (name, number of children) in depth-first order."""
    names, descendants = [], 0
    for name, children in tree[1:]:
        if descendants:
            descendants -= 1
        else:
            names.append(name)
        descendants += children or 0
    return names


def _json_field(column: str, structure: Any) -> Field:
    if isinstance(structure, str):
        return Field("text", column)
    if structure in (["DOUBLE"], ["BIGINT"], ["UBIGINT"]):
        return Field("list", f"{column}::DOUBLE[]")
    return Field("nested", column)


def _parquet_field(column: str, sql_type: str) -> Field:
    if re.fullmatch(_PLAIN_NUMBER, sql_type):
        return Field("number", column)
    if sql_type.endswith(",0)"):  # whole decimals may be long ids, which keep every digit
        return Field("text", f"{column}::VARCHAR")
    if re.fullmatch(_DECIMAL, sql_type):
        return Field("number", f"{column}::DOUBLE")
    if re.fullmatch(rf"({_PLAIN_NUMBER}|{_DECIMAL})\[\d*\]", sql_type):
        return Field("list", f"{column}::{'FLOAT' if 'FLOAT' in sql_type else 'DOUBLE'}[]")
    if sql_type.endswith("]") or sql_type.startswith(("STRUCT", "MAP", "UNION")):
        return Field("nested", column)
    return Field("string", f"{column}::VARCHAR")
