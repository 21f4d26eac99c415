"""Opens a file as the format that its first bytes show, whatever its extension."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from truepos._errors import InputError, quote
from truepos._io.files import STANDARD_INPUT, Files
from truepos._io.tables import Input, Table
from truepos._io.workspace import Workspace

# The first bytes of each binary format, and its reader: a `Table` made from an `Input`. A reader's
# module is imported only when it is used.
_READERS = {
    b"PAR1\x15": "parquet.ParquetTable",
    b"\x93NUMPY": "npy.NpyTable",
    b"PK\x03\x04": "workbook.WorkbookTable",
    b"\xd0\xcf\x11\xe0": "workbook.WorkbookTable",
}
_UNSUPPORTED = {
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
_GZIP = b"\x1f\x8b"
_JSON_START = re.compile(r'\s*(\[\s*(\{|\]\s*$|\[)|\{\s*["}])')
_REMARK = re.compile(r"(?:(?:```|//|#).*\n)+")


def open_table(
    workspace: Workspace, name: str, files: Files, declared: Collection[str], origin: str = ""
) -> Table:
    origin = origin or ("standard input" if name == STANDARD_INPUT else name)
    try:
        source = Input(origin, _rereadable(workspace, name), files, workspace, declared)
        with source.path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise InputError(
            f"{origin} cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from None
    for mark, reader in _READERS.items():
        if start.startswith(mark):
            module, _, table = reader.partition(".")
            return getattr(import_module(f"truepos._io.{module}"), table)(source)
    for mark, kind in _UNSUPPORTED.items():
        if start.startswith(mark):
            raise InputError(
                f"{origin} is {kind}. Save it as CSV, JSON Lines, Parquet, xlsx or .npy."
            )
    return _text_table(source, gzipped=start.startswith(_GZIP))


def _text_table(source: Input, gzipped: bool) -> Table:
    text = source.text(gzipped)
    if _JSON_START.match(text.start):
        from truepos._io.json_records import JsonTable

        return JsonTable(source, text)
    if (remark := _REMARK.match(text.start)) and _JSON_START.match(text.start, remark.end()):
        raise InputError(
            f"{source.origin} starts with {quote(remark[0].strip())}, which is not JSON. "
            "Remove comments and code fences."
        )
    from truepos._io.delimited import DelimitedTable

    return DelimitedTable(source, text)


def _rereadable(workspace: Workspace, name: str) -> Path:
    """The file itself, or a copy if it is a pipe."""
    path, piped = Path(name), name == STANDARD_INPUT
    if not piped and path.is_file():
        return path.absolute()
    if piped and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Nothing is piped to standard input. Pipe a file in, or give its path.")
    from shutil import copyfileobj

    with (
        nullcontext(sys.stdin.buffer) if piped else path.open("rb") as stream,
        workspace.writing() as copy,
        copy.open("wb") as file,
    ):
        copyfileobj(stream, file)
    return copy
