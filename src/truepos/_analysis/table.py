"""A small table of named columns."""

from __future__ import annotations

from collections.abc import Iterator, KeysView, Mapping
from math import isnan
from typing import Any

from truepos._errors import UnknownKeyError, listing, quote
from truepos._types import Array


class ColumnTable:
    """Named NumPy columns of one length."""

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self._columns = dict(columns)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns, in order."""
        return tuple(self._columns)

    def keys(self) -> KeysView[str]:
        """The names of the columns, as a dict gives them.

        Returns:
            A view of the names.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 0, 1, 0, 1, 1], y_score=[0.1, 0.2, 0.3, 0.6, 0.7, 0.9])
            >>> list(ev.curve("pr").keys())[:3]
            ['threshold', 'recall', 'precision']
        """
        return self._columns.keys()

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            raise UnknownKeyError(
                f"There is no column {quote(name)}. The columns are {listing(self.columns, 20)}."
            )
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        """The number of rows."""
        return len(next(iter(self._columns.values())))

    def __repr__(self) -> str:
        def cells(name: str, column: Array) -> list[str]:
            texts = [name, *(_cell(value) for value in column[:20].tolist())]
            return [text.rjust(max(map(len, texts))) for text in texts]

        columns = [cells(name, column) for name, column in self._columns.items()]
        lines = ["  ".join(row) for row in zip(*columns, strict=True)]
        return "\n".join(lines + [f"… {len(self):,} rows in all"] * (len(self) > 20))


def _cell(value: Any) -> str:
    return float_text(value) if isinstance(value, float) else repr(value)


def float_text(value: float) -> str:
    """Four digits, or all of a whole number: a column of counts is of floats if any may be NaN."""
    if isnan(value):
        return "undefined"
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.4g}"
