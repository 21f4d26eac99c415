"""Opens a file as the format that its first bytes show, whatever its extension."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from truepos._errors import InputError, quote
from truepos._io.delimited import DelimitedTable
from truepos._io.files import STANDARD_INPUT, Files
from truepos._io.tables import Table
from truepos._io.text import TextFile
from truepos._io.typed_tables import ArrayTable, JsonTable, ParquetTable
from truepos._io.workbook import sheet_as_text
from truepos._io.workspace import Workspace

_JSON_START = re.compile(r'\ufeff?\s*(\[\s*(\{|\]\s*$|\[)|\{\s*["}])')
_REMARK = re.compile(r"(?:(?:```|//|#).*\n)+")
_OTHER_FORMATS = {
    b"ARROW1": "an Arrow or Feather file",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
    b"SQLite format": "an SQLite database",
    b"\x89HDF": "an HDF5 file",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"%PDF": "a PDF document",
}


def open_table(
    workspace: Workspace, name: str, files: Files, declared: Collection[str], origin: str = ""
) -> Table:
    origin = origin or ("standard input" if name == STANDARD_INPUT else name)
    try:
        path = _rereadable(workspace, name)
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise InputError(
            f"{origin} cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from None
    if start.startswith(b"PAR1\x15"):
        return ParquetTable(workspace, origin, path)
    if start.startswith(b"\x93NUMPY"):
        return ArrayTable(origin, path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        text, notes = sheet_as_text(workspace, origin, path, files.sheet)
        table = DelimitedTable(workspace, text, declared, delimiter=",")
        table.notes = [*notes, *table.notes]
        table.header = replace(table.header, advice=" ".join(notes))
        return table
    for mark, kind in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise InputError(
                f"{origin} is {kind}. Save it as CSV, JSON Lines, Parquet, xlsx or .npy."
            )
    gzipped = start.startswith(b"\x1f\x8b")
    text = TextFile(workspace, origin, path, gzipped, files.encoding).as_utf8()
    opening = text.start().decode(errors="replace")
    if _JSON_START.match(opening):
        return JsonTable(workspace, text)
    if (remark := _REMARK.match(opening)) and _JSON_START.match(opening, remark.end()):
        raise InputError(
            f"{origin} starts with {quote(remark[0].strip())}, which is not JSON. "
            "Remove comments and code fences."
        )
    return DelimitedTable(workspace, text, declared)


def _rereadable(workspace: Workspace, name: str) -> Path:
    """The file itself, or a copy if it is a pipe or has a name that DuckDB cannot take."""
    path, piped = Path(name), name == STANDARD_INPUT
    if not piped and path.is_file() and _is_plain(path.resolve()):
        return path.resolve()
    if piped and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Nothing is piped to standard input. Pipe a file in, or give its path.")
    with (
        nullcontext(sys.stdin.buffer) if piped else path.open("rb") as stream,
        workspace.writing() as copy,
        copy.open("wb") as file,
    ):
        shutil.copyfileobj(stream, file)
    return copy


def _is_plain(path: Path) -> bool:
    name = os.fsencode(path.as_posix()).decode(errors="replace")
    return path.is_file() and "\ufffd" not in name and "\\" not in name
