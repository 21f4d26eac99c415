"""The parts of an outline. Their text is raw: each writer escapes it in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Heading:
    title: str
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class Bullets:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A table. The first column names the row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # For each column "<" if it holds words, ">" numbers, and "[" numbers set to the left.
    # The last goes for all after it.
    kinds: str = "<>"
    notes: Sequence[str] = ()

    def is_words(self, column: int) -> bool:
        return self._kind(column) == "<"

    def is_right_aligned(self, column: int) -> bool:
        return self._kind(column) == ">"

    def _kind(self, column: int) -> str:
        return self.kinds[min(column, len(self.kinds) - 1)]


Block: TypeAlias = Heading | Bullets | Grid
