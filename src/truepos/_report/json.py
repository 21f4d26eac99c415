"""Strict JSON, written a piece at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import isfinite, isnan
from typing import Any

from truepos._analysis.table import ColumnTable
from truepos._report.csv import ROWS_AT_ONCE
from truepos._report.escaping import ACTIVE

_ACTIVE = re.compile(f"[{ACTIVE}]")
_NESTED = (dict, list, Iterator)
_PLAIN = (str, int, float, type(None))
_ITEMS_AT_ONCE = 128


class Shared(dict[str, Any]):
    """A part that stands in many places of a document, and is put into text once."""


def json_pieces(document: Any, *, ascii_only: bool = False) -> Iterator[str]:
    """Whatever holds only plain values takes one line. An iterator is written as a list."""
    yield from _Writer(ascii_only).pieces(document, "\n")
    yield "\n"


class _Writer:
    """Each call of the encoder is slow, so a list of like records is encoded a field at a time."""

    def __init__(self, ascii_only: bool) -> None:
        encoder = partial(json.JSONEncoder, ensure_ascii=ascii_only, allow_nan=False)
        self._on_one_line = encoder().encode
        self._on_a_line_each = encoder(separators=("\n", ": ")).encode
        # Each part is kept with its text, so that its id is not used again.
        self._shared: dict[tuple[int, str], tuple[str, Shared]] = {}

    def pieces(self, value: Any, indent: str) -> Iterator[str]:
        inner = indent + "  "
        if _is_flat(value):
            yield self._line(value)
        elif isinstance(value, dict):
            for index, (key, member) in enumerate(value.items()):
                yield f"{',' if index else '{'}{inner}{self._line(key)}: "
                yield from self.pieces(member, inner)
            yield indent + "}"
        else:
            yield "["
            items, lead = iter(value), inner
            while some := list(islice(items, _ITEMS_AT_ONCE)):
                yield lead
                lead = "," + inner
                yield lead.join(self._texts(some, inner))
            yield indent + "]"

    def _line(self, value: Any) -> str:
        return _inert(self._on_one_line(value))

    def _text(self, value: Any, indent: str) -> str:
        if type(value) is not Shared:
            return "".join(self.pieces(value, indent))
        if (place := (id(value), indent)) not in self._shared:
            self._shared[place] = "".join(self.pieces(value, indent)), value
        return self._shared[place][0]

    def _texts(self, values: Sequence[Any], indent: str) -> list[str]:
        if _all_are(values, _PLAIN):
            # The encoder escapes any line end inside a text.
            return _inert(self._on_a_line_each(values))[1:-1].split("\n")
        return self._records(values, indent) or [self._text(value, indent) for value in values]

    def _records(self, values: Sequence[Any], indent: str) -> list[str] | None:
        """The texts of dicts that have the same keys and layout; None for any other values."""
        if set(map(type, values)) != {dict} or len(set(map(tuple, values))) > 1:
            return None
        if not values[0] or not _all_are(values[0], str):
            return None
        inner, fields = indent + "  ", list(zip(*map(dict.values, values), strict=True))
        members = [self._line(key).replace("%", "%%") + ": %s" for key in values[0]]
        if all(_all_are(field, _PLAIN) for field in fields):
            template = "{" + ", ".join(members) + "}"
        elif any(_all_are(field, _NESTED) for field in fields):
            template = "{" + ",".join(inner + member for member in members) + indent + "}"
        else:
            return None
        texts = zip(*(self._texts(field, inner) for field in fields), strict=True)
        return list(map(template.__mod__, texts))


def _inert(text: str) -> str:
    if text.isascii() and "\x7f" not in text:
        return text
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _all_are(values: Iterable[Any], kinds: type | tuple[type, ...]) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def _is_flat(value: Any) -> bool:
    if not isinstance(value, dict | list):
        return not isinstance(value, Iterator)
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    return not any(issubclass(kind, _NESTED) for kind in kinds)


def table_records(table: ColumnTable) -> Iterator[dict[str, Any]]:
    """The table's rows, made a few at a time."""

    def strict(name: str, value: Any) -> Any:
        """As in a report, an infinite threshold or slice is text."""
        if not isinstance(value, float) or isfinite(value):
            return value
        return str(value) if name in ("threshold", "slice") and not isnan(value) else None

    for start in range(0, len(table), ROWS_AT_ONCE):
        columns = [
            [strict(name, value) for value in table[name][start : start + ROWS_AT_ONCE].tolist()]
            for name in table
        ]
        yield from (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))
