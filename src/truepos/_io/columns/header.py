"""Finds columns by name and by pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from truepos._data.containers.records import FieldPath
from truepos._data.inference.column_names import suggested_role
from truepos._data.labels.spelling import tidy
from truepos._errors import InputError, listing, on_command_line, quote, suggestion

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
# What pandas calls an index that has no name: in Parquet, in CSV, and once it has read that CSV.
SAVED_INDEX = "__index_level_0__"
_SAVED_INDEX_NAMES = (SAVED_INDEX, "", "unnamed: 0")
_LISTED_COLUMNS = 30
_NUMBERED_COPY = re.compile(r"(.+)#([1-9]\d{0,5})", re.DOTALL)


@lru_cache(4096)
def loose(name: str) -> str:
    """A name without letter case, outer spaces and accent composition."""
    return tidy(name).casefold()


def is_index(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name.strip()))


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
    # The fields inside columns of records. They are among `names`, as in `reply.label`.
    paths: Mapping[str, FieldPath] = field(default_factory=dict)

    def with_paths(self, paths: Iterable[FieldPath]) -> Header:
        """A column that is really called `reply.label` wins over that field."""
        inner: dict[str, FieldPath] = {}
        for path in paths:
            if loose(name := ".".join(path)) not in self._loose_positions:
                inner.setdefault(name, path)
        if not inner:
            return self
        return replace(self, names=[*self.names, *inner], paths={**self.paths, **inner})

    def stored(self, position: int) -> tuple[int, FieldPath]:
        """The position of the column that is or holds this one, and the path from its name."""
        path = self.paths.get(self.names[position])
        return (
            (position, (self.names[position],))
            if path is None
            else (self.names.index(path[0]), path)
        )

    @property
    def subject(self) -> str:
        return self.origin or "The data"

    @cached_property
    def named(self) -> list[str]:
        """The columns, without an unnamed index and without fields."""
        return [name for name in self.names if not (is_index(name) or name in self.paths)]

    def positions(self, name: str) -> list[int]:
        """Every column of this name: the exact name first, then a loose match, then `name#2`.

        A saved index answers to its name in any format.
        """
        alike = self._loose_positions.get(loose(name), [])
        if not alike and loose(name) in _SAVED_INDEX_NAMES:
            first = [0] if self.names and loose(self.names[0]) in _SAVED_INDEX_NAMES else []
            return self._loose_positions.get(SAVED_INDEX, first)
        if not alike and (copy := _NUMBERED_COPY.fullmatch(name.strip())):
            copies, number = self.positions(copy[1]), int(copy[2])
            return copies[number - 1 : number] if len(copies) > 1 else []
        return [position for position in alike if self.names[position] == name] or alike

    def find(self, name: str) -> int | None:
        """The first column of this name. Whoever reads it must check that any copies are equal."""
        return next(iter(self.positions(name)), None)

    def key_columns(self, key: str) -> list[str]:
        """The columns of a key, which may be several, as in `id+epoch`."""
        parts = key.split("+")
        return parts if self.find(key) is None and all(map(str.strip, parts)) else [key]

    def exact(self, name: str) -> str:
        """A column's name as the header spells it, unless that would name other columns too."""
        spelled = self.names[self.position(name)]
        if len(alike := list({tidy(self.names[at]): None for at in self.positions(name)})) > 1:
            raise InputError(
                f"{self.subject} has {len(alike)} columns named {quote(name)} but for letter "
                f"case. Name one exactly: {listing(alike, last='or')}."
            )
        return spelled if self.positions(spelled) == self.positions(name) else name

    def unequal_copies(self, name: str) -> InputError:
        positions, name = self.positions(name), tidy(name)
        picks = [f"{name}#{number}" for number in range(1, len(positions) + 1)]
        return InputError(
            f"{self.subject} has {len(positions)} columns named {quote(name)} (columns "
            f"{listing([at + 1 for at in positions])}), and they differ. Pick one as "
            f"{listing(picks, last='or')}."
        )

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
        for names in (dict.fromkeys(self.named), self.paths):
            for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
                matches = [(re.fullmatch(expression, tidy(name), flags), name) for name in names]
                if found := [(_starred(match), name) for match, name in matches if match]:
                    return found
        return []

    def lacks(self, name: str) -> InputError:
        kind = "that matches " if "*" in name else ""
        problem = f"{self.subject} has no column {kind}{quote(name)}."
        if any(loose(cell) == loose(name) for row in self.rows_below for cell in row):
            advice = " A lower row holds that text: if it is the header, remove the rows above it."
        elif "," in name and all(self.positions(part) for part in name.split(",")):
            way = "repeat the flag" if on_command_line.get() else "give a list"
            advice = f" To name several columns, {way}."
        else:
            advice = suggestion(name, map(tidy, [*self.named, *self.paths]))
        return InputError(f"{problem}{advice} {self.inventory()}")

    def inventory(self) -> str:
        names = [tidy(name) for name in (*self.named, *self.paths)]
        if len(names) > _LISTED_COLUMNS:
            # Tools append their predictions, so the list must not lose those first.
            names.sort(key=lambda name: suggested_role(name) is None)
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
