"""Breaks text into lines, by the columns that its characters take."""

from __future__ import annotations

import re

from rich.cells import cell_len, chop_cells

from truepos._report.language import HAN

_OPENING = "（“‘《【"
_CLOSING = "，。、；：？！）”’》】"
# Chinese has no spaces. A line may end at any character, but not part a mark from its neighbour.
_WORD = re.compile(
    rf"""([ ]*)(
        (?:[{_OPENING}]*[{HAN}] | [{_OPENING}]*[^ {HAN}{_OPENING}{_CLOSING}]+ | [^ ])
        [{_CLOSING}]*
    )""",
    re.VERBOSE,
)


def words_of(text: str) -> list[str]:
    """The pieces between which a line may end."""
    return [word for run in text.split() for _space, word in _WORD.findall(run)]


def wrapped(text: str, width: int) -> list[str]:
    """As `textwrap.wrap`, which counts a wide character as one column."""
    if cell_len(text) <= width:
        return [text]
    lines = [""]
    for space, word in _WORD.findall(text):
        if lines[-1] and cell_len(lines[-1] + space + word) <= width:
            lines[-1] += space + word
        else:
            lines += chop_cells(word, width)
    return lines[1:] or lines
