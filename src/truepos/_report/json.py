"""Strict JSON, written a piece at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from truepos._report.escaping import ACTIVE

_ACTIVE = re.compile(f"[{ACTIVE}]")
_NESTED = (dict, list, Iterator)


def json_pieces(document: Any, *, ascii_only: bool = False) -> Iterator[str]:
    """Whatever holds only plain values takes one line. An iterator is written as a list."""
    encode = json.JSONEncoder(ensure_ascii=ascii_only, allow_nan=False).encode

    def line(value: Any) -> str:
        return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encode(value))

    def pieces(value: Any, indent: str) -> Iterator[str]:
        if _is_flat(value):
            yield line(value)
            return
        keyed = isinstance(value, dict)
        yield "{" if keyed else "["
        for place, item in enumerate(value):
            yield f"{',' * (place > 0)}{indent}  {line(item) + ': ' if keyed else ''}"
            yield from pieces(value[item] if keyed else item, indent + "  ")
        yield indent + ("}" if keyed else "]")

    yield from pieces(document, "\n")
    yield "\n"


def _is_flat(value: Any) -> bool:
    if not isinstance(value, dict | list):
        return not isinstance(value, Iterator)
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    return not any(issubclass(kind, _NESTED) for kind in kinds)
