"""One sheet of a workbook, as a CSV file."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any

from truepos._errors import InputError, listing, option, quote, suggestion
from truepos._io.names import loose
from truepos._io.text import TextFile
from truepos._io.workspace import Workspace


def sheet_as_text(
    workspace: Workspace, origin: str, path: Path, sheet: str | None
) -> tuple[TextFile, list[str]]:
    """The sheet, and a note if it was one of several."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            tried = names if sheet is None else [_sheet_name(origin, names, str(sheet))]
            sheets = (workbook.get_sheet_by_name(name) for name in tried)
            chosen = next((found for found in sheets if found.height), None)
    except CalamineError as error:
        raise InputError(
            f"{origin} cannot be read as a workbook ({error}). "
            "Save it as xlsx with no password or, if it is an archive, unpack it."
        ) from None
    if chosen is None:
        part = "" if sheet is None else f": sheet {quote(sheet)}"
        raise InputError(f"{origin}{part} is empty. Check the step that wrote it.")
    with workspace.writing() as copy, copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text, lineterminator="\n").writerows(
            map(_cell, row) for row in chosen.iter_rows()
        )
    note = (
        f"Sheet {quote(chosen.name)} of {origin} was read, out of {listing(names)}. "
        f"Choose another with {option('sheet')}."
    )
    return TextFile(workspace, origin, copy), [note] if len(tried) > 1 else []


def _sheet_name(origin: str, names: list[str], wanted: str) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if loose(name) == loose(wanted):
            return name
    raise InputError(
        f"{origin} has no sheet {quote(wanted)}.{suggestion(wanted, names)} "
        f"Its sheets are {listing(names, 30)}."
    )


def _cell(value: Any) -> Any:
    """A workbook keeps 1 as 1.0, which would rename a column or a class."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
