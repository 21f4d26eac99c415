"""Which column plays which role."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from truepos._errors import InputError, listing, option, quote
from truepos._sources import conventions
from truepos._sources.names import Header
from truepos._sources.slots import KEYED_ROLES, SINGLE_ROLES, Slot, roles_of
from truepos._sources.spelling import tidy

Item: TypeAlias = str | tuple[str, str]

_ARGUMENTS = conventions.ARGUMENTS | {"weight": "sample_weight"}


@dataclass(frozen=True)
class Selection:
    """Columns by role. An item is a name, a `*` pattern, `NAME=COLUMN` or a (name, column) pair.

    Once resolved, every item is a pair of the `Batch` key and the column's exact name.
    """

    truth: Sequence[Item] = ()
    pred: Sequence[Item] = ()
    score: Sequence[Item] = ()
    weight: str | None = None
    counts: str | None = None
    by: Sequence[Item] = ()
    unit: str | None = None


class Resolved(NamedTuple):
    selection: Selection
    from_truth_file: frozenset[Slot]
    notes: list[str]


class _Found(NamedTuple):
    role: str
    key: str
    column: str
    header: Header


def resolve(
    selection: Selection, main: Header, truth_file: Header | None = None, key: str | None = None
) -> Resolved:
    """Finds every item's columns, and fills empty roles by convention."""
    finder = _Finder(main, truth_file, key)
    items = list(_items(selection))
    named = [finder.named(role, item) for role, item in items]
    # The more a pattern spells out, the earlier it picks: `*` gets what `pred_*` leaves.
    patterns = [place for place, found in enumerate(named) if not found]
    for place in sorted(patterns, key=lambda place: -len(items[place][1])):
        named[place] = finder.matching(*items[place])
    roles = {role for role, _ in items}
    chosen: dict[str, str] = {}
    if "truth" not in roles:
        header = truth_file or main
        alone = truth_file is not None
        chosen |= conventions.conventional_truth(header, finder.taken(header), alone=alone)
    if not roles & {"pred", "score"}:
        chosen |= conventions.conventional_outputs(main, finder.taken(main))
    named += [finder.named(role, column) for role, column in chosen.items()]

    slots = _by_slot([found for group in named for found in group])
    fields = roles_of({slot: found.column for slot, found in slots.items()})
    fields |= {role: tuple(fields[role].items()) for role in KEYED_ROLES}
    return Resolved(
        Selection(**fields),
        frozenset(slot for slot, found in slots.items() if found.header is truth_file),
        [conventions.note_on(chosen)] if chosen else [],
    )


class _Finder:
    """Looks in the right file for each role, and remembers the columns that have one."""

    def __init__(self, main: Header, truth_file: Header | None, key: str | None) -> None:
        self._main, self._truth_file = main, truth_file
        self._found = [
            _Found("key", key, header.names[header.place(key)], header)
            for header in (main, truth_file)
            if header and key is not None
        ]

    def taken(self, header: Header, roles: Sequence[str] | None = None) -> set[str]:
        return {
            found.column
            for found in self._found
            if found.header is header and (roles is None or found.role in roles)
        }

    def named(self, role: str, item: Any) -> list[_Found]:
        """The one column that an item names; none if it is a pattern."""
        readings: list[tuple[str | None, str]] = [item]
        if isinstance(item, str):
            splits = [place for place, letter in enumerate(item) if letter == "=" and place]
            readings = [(None, item), *((tidy(item[:at]), item[at + 1 :]) for at in splits)]
        for key, name in readings:
            for header in self._headers(role):
                if (place := header.find(name)) is not None:
                    column = header.names[place]
                    return self._keep(
                        role, [(tidy(column) if key is None else key, column)], header
                    )
        if isinstance(item, str) and "*" in item:
            return []
        raise self._lacks(role, readings[-1][1])

    def matching(self, role: str, pattern: str) -> list[_Found]:
        for header in self._headers(role):
            taken = self.taken(header, None if pattern == "*" else ("truth", "pred", "score"))
            if matches := [match for match in header.matching(pattern) if match[1] not in taken]:
                return self._keep(role, matches, header)
        raise self._lacks(role, pattern)

    def _keep(self, role: str, pairs: list[tuple[str, str]], header: Header) -> list[_Found]:
        found = [_Found(role, key, column, header) for key, column in pairs]
        self._found += found
        return found

    def _headers(self, role: str) -> list[Header]:
        if self._truth_file is None or role in ("pred", "score"):
            return [self._main]
        return [self._truth_file] if role == "truth" else [self._main, self._truth_file]

    def _lacks(self, role: str, name: str) -> InputError:
        return InputError(" ".join(str(header.lacks(name)) for header in self._headers(role)))


def _items(selection: Selection) -> Iterator[tuple[str, Any]]:
    for role in (*KEYED_ROLES, *SINGLE_ROLES):
        given = getattr(selection, role)
        if isinstance(given, Mapping):
            given = list(given.items())
        elif role in SINGLE_ROLES or not isinstance(given, list | tuple):
            given = [] if given is None else [given]
        for item in given:
            if isinstance(item, tuple) and len(item) == 2:
                yield role, (str(item[0]), _column_name(role, item[1]))
            else:
                yield role, _column_name(role, item)


def _column_name(role: str, name: object) -> str:
    if isinstance(name, str | int):
        return str(name)
    raise InputError(
        f"With data=, {_option(role)} names a column, but it is a {type(name).__name__}. "
        "Give the column's name, or leave data= out and give values for every argument."
    )


def _by_slot(columns: list[_Found]) -> dict[Slot, _Found]:
    slots: dict[Slot, _Found] = {}
    for found in columns:
        found.header.place(found.column)  # refuses a name that the header repeats
        slot = Slot(found.role, found.key if found.role in KEYED_ROLES else "")
        if slot in slots:
            both = listing([slots[slot].column, found.column])
            if found.role in SINGLE_ROLES:
                raise InputError(f"{_option(found.role)} matches {both}. Name one column.")
            raise InputError(
                f"{_option(found.role)} has two columns called {quote(found.key)}: {both}. "
                "Give each once, or name them apart as NAME=COLUMN."
            )
        slots[slot] = found
    return slots


def _option(role: str) -> str:
    return option(_ARGUMENTS.get(role, role))
