"""Finds columns by name and by pattern."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from truepos._data.spelling import tidy
from truepos._errors import InputError, listing, quote, suggestion

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_LISTED_COLUMNS = 30


def loose(name: str) -> str:
    """A name without letter case, outer spaces and accent composition."""
    return tidy(name).casefold()


def described(column: str) -> str:
    return f"column {quote(tidy(column))}"


@dataclass(frozen=True)
class Header:
    """The column names of one file or frame."""

    origin: str | None
    names: Sequence[str]
    # The first rows of a text file, in case the real names are among them.
    rows_below: Sequence[Sequence[str]] = ()
    # Said after the list of columns, when they are not the ones wanted.
    advice: str = ""
    # Whether the names are only the columns' numbers.
    numbered: bool = False

    @property
    def subject(self) -> str:
        return self.origin or "The data"

    @cached_property
    def named(self) -> list[str]:
        """The columns, without an unnamed index."""
        return [name for name in self.names if not _INDEX_NAME.fullmatch(name.strip())]

    def find(self, name: str) -> int | None:
        """The position of a column: the exact name first, then a loose match."""
        alike = self._loose_positions.get(loose(name), [])
        positions = [position for position in alike if self.names[position] == name] or alike
        if len(positions) > 1:
            raise InputError(
                f"{self.subject} has {len(positions)} columns named {quote(name)} "
                f"(columns {listing([at + 1 for at in positions])}). Rename all but one."
            )
        return positions[0] if positions else None

    def position(self, name: str) -> int:
        position = self.find(name)
        if position is None:
            raise self.lacks(name)
        return position

    def matching(self, pattern: str) -> list[tuple[str, str]]:
        """The part that the stars match, and the column, in the columns' order."""
        first, *middle, last = map(re.escape, re.split(r"\*+", tidy(pattern)))
        # Atomic groups keep a pattern of many stars from taking exponential time.
        expression = f"{first}({''.join(f'(?>.*?{part})' for part in middle)}.*){last}"
        for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
            matches = [(re.fullmatch(expression, tidy(name), flags), name) for name in self.named]
            if found := [(_starred(match), name) for match, name in matches if match]:
                return found
        return []

    def lacks(self, name: str) -> InputError:
        kind = "that matches " if "*" in name else ""
        problem = f"{self.subject} has no column {kind}{quote(name)}."
        if any(loose(cell) == loose(name) for row in self.rows_below for cell in row):
            advice = " A lower row holds that text: if it is the header, remove the rows above it."
        else:
            advice = suggestion(name, map(tidy, self.named))
        return InputError(f"{problem}{advice} {self.inventory()}")

    def inventory(self) -> str:
        names = [tidy(name) for name in self.named]
        opening = "Its only column is" if len(names) == 1 else "Its columns are"
        return f"{opening} {listing(names, _LISTED_COLUMNS)}. {self.advice}".rstrip()

    @cached_property
    def _loose_positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(loose(name), []).append(position)
        return positions


def _starred(match: re.Match[str]) -> str:
    return match[1].strip() or match.string
