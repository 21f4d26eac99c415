"""The slices, folds and classes that lost every row, to a missing value or a weight of 0.

Only a batch that loses rows is looked at, so clean input pays nothing.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from truepos._data.batch import Batch
from truepos._data.chunks import Chunks
from truepos._data.clean import CleanBatch
from truepos._data.labels.options import Meanings
from truepos._data.roles import ColumnRole
from truepos._data.slice_specs import MISSING
from truepos._limits import MAX_SLICES
from truepos._load.group_names import crossed_name, named_groups
from truepos._message import Message
from truepos._types import Array, Label

GROUP_ROLES = ("by", "fold", "repeat")


class Group(NamedTuple):
    """One value of a column. `column` is the name of a slice column, and otherwise empty."""

    role: str
    column: str
    value: Label


# An ordered set.
Groups: TypeAlias = dict[Group, None]


def groups_in(batch: Batch, roles: Collection[str]) -> Groups:
    """The groups that have rows here."""
    return {g: None for *_, groups in groups_of_rows(batch, roles) for g in groups.values()}


def groups_of_rows(
    batch: Batch, roles: Collection[str]
) -> Iterator[tuple[Array, str, dict[int, Group]]]:
    """For each column: every row's code, its name, and the groups of the codes that have one.

    Several true columns are labels, which a row may lack, and so no groups.
    """
    columns: dict[tuple[str, str], list[ColumnRole]] = {}
    for role in batch.columns:
        if role.name in roles and (role.name != "truth" or len(batch.keyed("truth")) == 1):
            columns.setdefault((role.name, role.key if role.name == "by" else ""), []).append(role)
    for (name, column), parts in columns.items():
        codes, values = _values_in(batch, parts)
        yield codes, column, {code: Group(name, column, value) for code, value in values.items()}


def emptied(given: Groups, kept: Chunks[CleanBatch], meanings: Meanings) -> tuple[Group, ...]:
    """Those of the given groups that no kept row is in."""
    if not given:
        return ()
    roles = {group.role for group in given}
    found = kept.collect(partial(_kept_groups, roles))
    # Dask hands back a named tuple of plain values as a plain tuple.
    left = {Group(*group) for groups in found for group in groups}

    def spelled(group: Group) -> Group:
        if group.role != "truth":
            return group
        return group._replace(value=meanings.key(meanings.renamed(group.value)))

    left = set(map(spelled, left))
    return tuple(group for group in given if spelled(group) not in left)


def emptied_notes(groups: Collection[Group]) -> Iterator[Message]:
    """A note for each column that has any."""
    for role, column in dict.fromkeys((group.role, group.column) for group in groups):
        values = tuple(g.value for g in groups if (g.role, g.column) == (role, column))
        yield Message("emptied", role=role, column=column, values=values)


def _kept_groups(roles: Collection[str], chunk: CleanBatch) -> Groups:
    return groups_in(chunk.batch, roles)


def _values_in(batch: Batch, parts: list[ColumnRole]) -> tuple[Array, dict[int, Label]]:
    codes, names = zip(*(named_groups(role, batch) for role in parts), strict=True)
    sizes, found = list(map(len, names)), {}
    # A column of so many groups is refused later on.
    if max(sizes) > MAX_SLICES + 1 or prod(sizes) >= 2**63:
        return np.zeros(len(batch), np.uint8), {}
    if len(parts) == 1:
        joint, places = np.arange(sizes[0]), codes[0]
    else:
        joint, places = np.unique(np.ravel_multi_index(codes, sizes), return_inverse=True)
    present = np.flatnonzero(np.bincount(places))
    cells = zip(present.tolist(), *np.unravel_index(joint[present], sizes), strict=True)
    for code, *indices in cells:
        values = [of_part[index] for of_part, index in zip(names, indices, strict=True)]
        # A row with no group empties none, and a set of labels is no class.
        if MISSING not in values and not isinstance(values[0], tuple):
            found[code] = values[0] if len(parts) == 1 else crossed_name(values)
    return places, found
