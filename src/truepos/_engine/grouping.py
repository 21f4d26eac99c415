"""Splits rows into groups, such as slices, in one shuffle however many there are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from truepos._data.chunks import Chunks, ChunkStore, Deferred
from truepos._data.roles import ColumnRole
from truepos._data.rows import Rows
from truepos._kernels import code_counts
from truepos._kernels.twins import code_type
from truepos._types import Array

# A page, a tally and the rows' cells, for two models.
_RECENT = 6


class Group(NamedTuple):
    code: int
    rows: Chunks[Rows]
    # Rows as they are stored, and as their counts make them.
    length: int
    row_count: int


class _Piece(NamedTuple):
    """One chunk's rows for one page, by group: so many of the `first` group and of each next."""

    rows: Rows
    lengths: Array
    first: int


def split(rows: Chunks[Rows], role: ColumnRole, groups: int) -> Iterator[Group]:
    """Each group that has rows, which keep their order. Equal groupings give aligned chunks.

    A large group gets pages of its own. Small ones share a page, and are read from it here.
    """
    sizes = np.array(list(rows.collect(partial(_sizes, role, groups))))
    lengths, counts = sizes[:, 0], sizes[:, 1].sum(axis=0).tolist()
    plan = _pages_of(lengths)
    job = partial(_pieces, role, groups, count := int(plan.max()) + 1)
    pages = rows.exchange(job, count, rows.beside(plan)).keep(partial(_page, groups))
    store = rows.store if rows.in_memory else ChunkStore(_RECENT)
    fetch: Callable[[int], Callable[[], Rows]] = cache(lambda page: pages.pick([page]).only)
    filled = [0] * count
    for code, length in enumerate(lengths.sum(axis=0).tolist()):
        first, last = plan[[0, -1], code].tolist()
        if first < last:
            yield Group(code, pages.pick(range(first, last + 1)), length, counts[code])
        elif length:
            stretch = slice(filled[first], filled[first] + length)
            group_rows = Deferred(Rows.take, Deferred(store.recent, fetch(first)), stretch)
            yield Group(code, Chunks(store, [store.defer(group_rows)]), length, counts[code])
            filled[first] += length


def _sizes(role: ColumnRole, groups: int, rows: Rows) -> list[Array]:
    lengths = code_counts(rows.others[role], groups)
    if rows.counts is None:
        return [lengths, lengths]
    return [lengths, np.bincount(rows.others[role], rows.counts, groups).astype(np.int64)]


def _pages_of(lengths: Array) -> Array:
    """The page for each chunk's rows of each group. No page is longer than the longest chunk."""
    plan, limit = np.empty(lengths.shape, np.int32), lengths.sum(axis=1).max()
    page = filled = 0
    for group, total in enumerate(lengths.sum(axis=0).tolist()):
        if total and filled and filled + total > limit:
            page, filled = page + 1, 0
        if total <= limit:
            plan[:, group], filled = page, filled + total
            continue
        for chunk, length in enumerate(lengths[:, group].tolist()):
            if filled + length > limit:
                page, filled = page + 1, 0
            plan[chunk, group], filled = page, filled + length
        filled = limit
    return plan


def _pieces(role: ColumnRole, groups: int, count: int, rows: Rows, plan: Array) -> list[_Piece]:
    others = {other: held for other, held in rows.others.items() if other.name != role.name}
    rows, starts = replace(rows, others=others).grouped(rows.others[role], groups)
    firsts, lengths = np.searchsorted(plan, np.arange(count + 1)).tolist(), np.diff(starts)
    return [
        _Piece(rows.take(slice(*starts[[first, end]].tolist())), lengths[first:end], first)
        for first, end in pairwise(firsts)
    ]


def _page(groups: int, pieces: list[_Piece]) -> Rows:
    if len(pieces) == 1:
        return pieces[0].rows
    codes = np.arange(groups, dtype=code_type(groups))
    runs = [codes[first : first + len(lengths)].repeat(lengths) for _, lengths, first in pieces]
    return Rows.join([piece.rows for piece in pieces]).grouped(np.concatenate(runs), groups)[0]
