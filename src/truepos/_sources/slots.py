"""A batch as one flat mapping, so that code can treat every role alike."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from truepos._inputs.batch import Batch, LabelColumn, NumberColumn
from truepos._types import Array

KEYED_ROLES = ("truth", "pred", "score", "by")
SINGLE_ROLES = ("weight", "counts", "unit")


class Slot(NamedTuple):
    """A place in a `Batch`: the field, and the key if that field is a mapping."""

    role: str
    key: str = ""

    @property
    def holds_numbers(self) -> bool:
        return self.role in ("score", "weight", "counts")

    @property
    def holds_classes(self) -> bool:
        return self.role in ("truth", "pred")


Column: TypeAlias = LabelColumn | NumberColumn
Chunk: TypeAlias = dict[Slot, Column]


def slots_of(holder: Any) -> dict[Slot, Any]:
    """What a `Batch` or a resolved `Selection` holds in each slot."""
    keyed = {
        Slot(role, key): held
        for role in KEYED_ROLES
        for key, held in dict(getattr(holder, role)).items()
    }
    single = {Slot(role): getattr(holder, role) for role in SINGLE_ROLES}
    return keyed | {slot: held for slot, held in single.items() if held is not None}


def roles_of(slots: Mapping[Slot, Any]) -> dict[str, Any]:
    """The reverse of `slots_of`, as keyword arguments."""
    roles: dict[str, Any] = {role: {} for role in KEYED_ROLES}
    for slot, held in slots.items():
        if slot.role in KEYED_ROLES:
            roles[slot.role][slot.key] = held
        else:
            roles[slot.role] = held
    return roles


def batch_of(chunk: Mapping[Slot, Column], origin: str | None, row_numbers: int | Array) -> Batch:
    return Batch(**roles_of(chunk), origin=origin, row_numbers=row_numbers)


def row_count(batch: Batch) -> int:
    return max(map(len, slots_of(batch).values()), default=0)


def rows_at(column: Column, rows: slice | Array) -> Column:
    missing = None if column.missing is None else column.missing[rows]
    if missing is not None and not missing.any():
        missing = None
    if isinstance(column, LabelColumn):
        return replace(column, codes=column.codes[rows], missing=missing)
    return replace(column, values=column.values[rows], missing=missing)
