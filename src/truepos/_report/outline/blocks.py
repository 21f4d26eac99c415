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
    # "<" for each column of words and ">" for each of numbers; the last goes for all after it.
    align: str = "<>"
    notes: Sequence[str] = ()

    def is_numeric(self, column: int) -> bool:
        return self.align[min(column, len(self.align) - 1)] == ">"


Block: TypeAlias = Heading | Bullets | Grid
