"""Refuses files that are matched by position where their ids show another order."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from truepos._data.batch import NumberColumn
from truepos._data.inference.column_names import names_a_case_id
from truepos._data.labels.spelling import number_in
from truepos._errors import InputError, on_command_line, option, quote
from truepos._io import arrow
from truepos._io.align.indexes import may_be_reordered, with_range_indexes
from truepos._io.align.keys import held_keys, key_columns
from truepos._io.align.matching import Keys, found_in, shares_within
from truepos._io.columns.header import is_index
from truepos._io.conversion import as_text
from truepos._io.ledger import Ledger
from truepos._io.stack import Stack
from truepos._io.tables import Cells, Wanted
from truepos._io.workspace import Workspace
from truepos._types import Array

# Among the columns that are not named like ids, this many are looked at, in this many rows.
_MOST_UNNAMED, _FIRST_ROWS = 50, 1_000


class _Comparison(NamedTuple):
    """What two columns of ids show, row by row."""

    # The first row in which they differ, from 0; None if they never do.
    first_difference: int | None
    # Whether the one is always the other plus one, as when they count from 0 and from 1.
    one_apart: bool
    # Whether either of them is 0, 1, 2 and so on.
    one_counts_rows: bool


def refuse_other_order(
    workspace: Workspace, first: Stack, other: Stack, not_ids: Collection[str], room: int
) -> None:
    """Looks at every row of the columns that hold ids in both."""
    if may_be_reordered([*first.tables, *other.tables]):
        first, other = with_range_indexes(first), with_range_indexes(other)
    errors = []
    for name, named_as_ids in _shared_ids(first, other, not_ids):
        for respell in (_as_spelled, _digits) if named_as_ids else (_as_spelled,):
            ids = [
                held_keys(workspace, stack, name, room // 8, _keys(stack, name, respell))
                for stack in (first, other)
            ]
            if ids[0].rows != ids[1].rows:
                return  # The error about the numbers of rows says more.
            if not named_as_ids and _may_be_ranks(ids[0], room):
                break
            row, one_apart, one_counts_rows = _compare(*ids)
            # Two columns that count the rows agree whatever the order of the rows.
            if row is None and not one_counts_rows and _is_unique(ids[0], room):
                return
            if row is None or one_apart:
                break
            # A fresh index shares numbers with a subset's by chance, so it must share them all.
            exactly = not named_as_ids or (one_counts_rows and is_index(name))
            if _same_cases(ids[0], ids[1], room // 2, exactly):
                errors.append(_other_order(name, row, *ids))
                break
    if errors:
        raise errors[0]


def _shared_ids(first: Stack, other: Stack, not_ids: Collection[str]) -> Iterator[tuple[str, bool]]:
    """The columns that are named like ids, and then those whose values identify the first rows.

    Each comes with whether it is of the first kind.
    """

    def is_shared(name: str) -> bool:
        return all(
            len(places := table.header.positions(name)) == 1
            and table.kinds[places[0]] in ("text", "string", "number")
            for table in (*first.tables, *other.tables)
        )

    table = first.tables[0]
    shared = [name for name in table.header.names if name not in not_ids and is_shared(name)]
    named = [name for name in shared if is_index(name) or names_a_case_id(name)]
    yield from ((name, True) for name in named)
    unnamed = sorted(
        (name for name in shared if name not in named),
        key=lambda name: table.kinds[table.header.position(name)] == "number",
    )[:_MOST_UNNAMED]
    wanted = [Wanted.of(table.header, name) for name in unnamed]
    parts = table.read(wanted, Ledger()) if wanted else ()
    for name, cells in zip(unnamed, next(iter(parts), ()), strict=False):
        words = list(map(as_text, cells[:_FIRST_ROWS].tolist()))
        # Fractions are measures, which are not worth a pass.
        if len(set(words)) == len(words) > 2 and not any(
            isinstance(number_in(word.strip()), float) for word in words
        ):
            yield name, False


def _as_spelled(cells: Cells) -> Cells:
    return cells


def _keys(stack: Stack, name: str, respell: Callable[[Cells], Cells]) -> Iterator[NumberColumn]:
    for column in key_columns(stack, name, respell):
        if column.missing is not None:
            column = replace(column, values=np.where(column.missing, -1, column.values))
        yield column


def _digits(cells: Cells) -> Cells:
    """Only the digits of ids, so that `7`, `007` and `img_7.jpg` are one."""
    import pyarrow.compute as pc

    if isinstance(cells, np.ndarray):
        cells = arrow.from_texts(list(map(as_text, cells.tolist())))
    if not pa.types.is_string(cells.type):
        return cells
    return pc.replace_substring_regex(cells, r"^\D*0*(\d+)(?:\D+|\.\w+)?$", r"\1")


def _compare(first: Keys, other: Keys) -> _Comparison:
    first_difference, start = None, 0
    offsets: set[int] = set()
    counts_rows = np.ones(2, bool)
    for ours, theirs in _in_step(first, other):
        offset = theirs - ours
        if first_difference is None and offset.any():
            first_difference = start + int((offset != 0).argmax())
        offsets |= {int(offset.min()), int(offset.max())}
        rows = np.arange(start, start := start + len(ours))
        counts_rows &= [np.array_equal(ours, rows), np.array_equal(theirs, rows)]
    return _Comparison(first_difference, offsets in ({1}, {-1}), bool(counts_rows.any()))


def _in_step(first: Keys, other: Keys) -> Iterator[tuple[Array, Array]]:
    """Parts of one length from two columns that have as many rows."""
    other_parts, theirs = iter(other.parts()), np.empty(0, np.int64)
    for ours in first.parts():
        while len(ours):
            if not len(theirs):
                theirs = next(other_parts)
            if length := min(len(ours), len(theirs)):
                yield ours[:length], theirs[:length]
            ours, theirs = ours[length:], theirs[length:]


def _one_share(ids: Keys, room: int) -> Array:
    """As many of the ids as fit, sorted. They are picked by value, so alike in every file."""
    return ids.sorted_share(0, shares_within(room, ids.rows))[0]


def _is_unique(ids: Keys, room: int) -> bool:
    keys = _one_share(ids, room)
    return bool(len(keys) and (keys[1:] != keys[:-1]).all())


def _may_be_ranks(ids: Keys, room: int) -> bool:
    """Whether no number is above the number of rows. Two models' ranks differ only in order."""
    keys = _one_share(ids, room)
    return bool(len(keys) and keys[0] >= 0 and keys[-1] <= ids.rows)


def _same_cases(first: Keys, other: Keys, room: int, exactly: bool) -> bool:
    """Whether both hold the same ids or, where no id repeats, mostly the same."""
    ours, theirs = _one_share(first, room), _one_share(other, room)
    # Two models' replies may be mostly the same too, so only ids by name may differ in part.
    if (same := np.array_equal(ours, theirs)) or exactly:
        return same
    unique = all((keys[1:] != keys[:-1]).all() for keys in (ours, theirs))
    return unique and 2 * len(found_in(theirs, ours)[1]) > len(ours)


def _other_order(name: str, row: int, first: Keys, other: Keys) -> InputError:
    key = shlex.quote(name.strip()) if on_command_line.get() else name.strip()
    unrelated = "save one file without it" if is_index(name) else "rename one of the columns"
    return InputError(
        f"The rows of {first.origin} and {other.origin} are not in the same order: in data row "
        f"{row + 1:,}, {quote(name.strip()) if name.strip() else 'the index'} is "
        f"{quote(first.spelling(row))} in one and {quote(other.spelling(row))} in the other. "
        f"Match them with {option('key', key)} or, if those ids are unrelated, {unrelated}."
    )
