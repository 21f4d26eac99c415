"""Users' text as it is set: cut in the middle, numbered, and kept from reordering its sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np
from rich.cells import cell_len

# Hebrew, Arabic and the other scripts that are written from right to left.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT = re.compile(_LETTER)
_QUOTED = re.compile(r'("[^"]*")')
_PHRASE = re.compile(rf"({_LETTER}+(?:[ _\-\u200c\u200d]*(?:{_LETTER}|\d))*)")
# Wider than this in all, a matrix's column names give way to the rows' numbers.
_HEADER_WIDTH = 48


def shortened(text: str, most: int) -> str:
    """At most about `most` columns. Both ends stay: long labels often differ only at one."""
    if len(text) <= 2 * most and cell_len(text) <= most:
        return text

    def fitting(part: str) -> str:
        return part[: np.searchsorted(np.cumsum([cell_len(c) for c in part]), most // 2)]

    return f"{fitting(text[:most])}…{fitting(text[: -most - 1 : -1])[::-1]}"


def column_numbers(rows: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Numbers for a matrix's rows and their columns, if the names are too wide for headings."""
    same = list(rows) == list(columns[: len(rows)])
    if same and len(rows) > 2 and sum(map(cell_len, rows)) > _HEADER_WIDTH:
        return [f"({number})" for number in range(1, len(rows) + 1)]
    return []


def directional_runs(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it must be isolated from its neighbours.

    Those are the quoted names, and outside quotes the phrases, that have right-to-left letters.
    """
    if text.isascii() or not _RIGHT_TO_LEFT.search(text):
        yield text, False
        return
    for index, part in enumerate(_QUOTED.split(text)):
        if index % 2 and _RIGHT_TO_LEFT.search(part) and not re.search("[<>=]", part):
            yield from (('"', False), (part[1:-1], True), ('"', False))
        else:
            yield from ((run, bool(at % 2)) for at, run in enumerate(_PHRASE.split(part)))
