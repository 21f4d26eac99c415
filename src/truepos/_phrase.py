"""English text that the inner layers make, and that a report can still translate."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from truepos._errors import quote


class Phrase(str):
    """The filled-in template, which remembers its parts for `_report.language`.

    A literal template is extracted for translation. A value that is itself a phrase is translated
    too, and any other, such as a label, is left as it is.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Phrase:
        if isinstance(template, Phrase):
            return template
        phrase = super().__new__(cls, template.format(**values) if values else template)
        phrase.template, phrase.values = template, values
        return phrase


def listed(items: Sequence[str], most: int = 8, *, either: bool = False) -> str:
    """`a, b and 12 more`."""
    shown = list(items[:most])
    if len(items) > most:
        shown.append(Phrase("{count:,} more", count=len(items) - most))
    if len(shown) == 1:
        return shown[0]
    start = reduce(lambda a, b: Phrase("{items}, {next}", items=a, next=b), shown[:-1])
    if either:
        return Phrase("{items} or {last}", items=start, last=shown[-1])
    return Phrase("{items} and {last}", items=start, last=shown[-1])


def quoted(values: Sequence[object], most: int = 8, *, either: bool = False) -> str:
    """`"a", "b" and 12 more`."""
    return listed([quote(value) for value in values], most, either=either)


def clauses(parts: Iterable[str | None]) -> str | None:
    """Those that are not empty, with semicolons between them."""
    kept = [part for part in parts if part]
    if not kept:
        return None
    return reduce(lambda a, b: Phrase("{clause}; {next}", clause=a, next=b), kept)


def plain(text: str | None) -> str | None:
    """An exact `str`, for data that other libraries serialise: YAML refuses a subclass."""
    return None if text is None else str(text)
