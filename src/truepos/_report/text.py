"""Lays a report out as plain text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from truepos._report.escaping import encodable, visible
from truepos._report.model import Report
from truepos._report.passages import Passage, passages_of
from truepos._report.wrapping import wrapped

WIDTH = 80
_GAP = "  "
# A column of words wraps, down to this width, before its table is split.
_NARROWEST_WORDS = 24


def render_text(report: Report, encoding: str = "utf-8") -> str:
    passages = map(_Layout(encoding).lines, passages_of(report))
    return "\n".join("".join(f"{line.rstrip()}\n" for line in lines) for lines in passages)


class _Layout:
    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def lines(self, passage: Passage) -> Iterator[str]:
        for text in filter(None, [passage.title, *passage.paragraphs]):
            yield from self._paragraph(text)
        for item in passage.bullets:
            yield from self._paragraph(item, "- ")
        if passage.grid:
            yield from self._grid(passage)
        for note in passage.notes:
            yield from self._paragraph(note, "* ")

    def _safe(self, text: str) -> str:
        return encodable(visible(text), self._encoding)

    def _paragraph(self, text: str, mark: str = "") -> Iterator[str]:
        for number, line in enumerate(wrapped(self._safe(text), WIDTH - len(mark))):
            yield (" " * len(mark) if number else mark) + line

    def _grid(self, passage: Passage) -> Iterator[str]:
        rows = [[self._safe(cell) for cell in row] for row in passage.grid]
        widths = _fitted(
            passage, [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        )
        rows.insert(1, ["-" * width for width in widths])
        for number, columns in enumerate(_side_by_side(widths)):
            yield from [""] * (number > 0)
            for row in rows if any(passage.grid[0]) else rows[2:]:
                cells = [wrapped(row[column], widths[column]) for column in columns]
                for line in zip_longest(*cells, fillvalue=""):
                    yield _GAP.join(
                        _padded(cell, widths[column], passage.alignments[column] == "right")
                        for cell, column in zip(line, columns, strict=True)
                    )


def _fitted(passage: Passage, widths: list[int]) -> list[int]:
    """Narrows the widest columns of words while the table is too wide."""
    beside_first = WIDTH - len(_GAP) - min(widths[0], _NARROWEST_WORDS)
    widths = [min(width, beside_first) for width in widths]
    words = [column for column in range(len(widths)) if passage.alignments[column] == "words"]
    while words and _span(widths) > WIDTH:
        widest = max(words, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_WORDS:
            break
        widths[widest] -= 1
    return widths


def _side_by_side(widths: Sequence[int]) -> list[list[int]]:
    """The columns in groups that fit the screen, each led by the first."""
    groups = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and _span([widths[i] for i in (*groups[-1], column)]) > WIDTH:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _padded(cell: str, width: int, right: bool) -> str:
    spaces = " " * (width - cell_len(cell))
    return spaces + cell if right else cell + spaces
