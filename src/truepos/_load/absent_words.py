"""Words such as `NA` among numerals, in a container that types them all as text.

They are missing there as in CSV. Only all the rows can show that no other word occurs, so the data
are then read again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import product

from truepos._data.inference.tasks import Choices
from truepos._data.labels.spelling import ABSENT_WORDS, number_in
from truepos._data.labels.vocabulary import vocabulary_role
from truepos._data.roles import ColumnRole
from truepos._load.loaded import Loaded
from truepos._load.request import Request
from truepos._load.storing import stored
from truepos._types import Label


def stored_without_absent_words(request: Request, choices: Choices) -> Loaded:
    loaded = stored(request, choices)
    words = _absent_words(loaded, choices)
    # What can be read only once keeps its words, and is refused with the options for them.
    if not words or not request.can_be_read_again:
        return loaded
    del loaded
    meanings = replace(choices.meanings, absent_words=words)
    return stored(request, replace(choices, meanings=meanings))


def _absent_words(loaded: Loaded, choices: Choices) -> frozenset[tuple[str, str]]:
    meanings = choices.meanings
    if loaded.is_graded or choices.clustering:
        return frozenset()
    # An answer that may be invalid needs no other reading.
    roles = ["truth"] if meanings.invalid else ["truth", "pred"]
    columns: dict[ColumnRole, list[tuple[str, Collection[Label]]]] = defaultdict(list)
    for profile, role in product(loaded.scan.profiles.values(), roles):
        shared = vocabulary_role(ColumnRole(role), meanings.respells)
        columns[shared] += [(role, column.values) for column in profile.keyed(role).values()]
    declared, absent = set(choices.declared), set()
    for alike in columns.values():
        if all(_is_numeral_or_absent(cell) for _, cells in alike for cell in cells):
            found = {(role, str(cell)) for role, cells in alike for cell in cells}
            words = {(role, cell) for role, cell in found if number_in(cell) is None}
            # A word that is listed as a class makes the others words among text.
            if words != found and not any(word in (choices.labels or ()) for _, word in words):
                absent |= {(role, word) for role, word in words if word not in declared}
    return frozenset(absent)


def _is_numeral_or_absent(cell: Label) -> bool:
    return isinstance(cell, str) and (number_in(cell) is not None or cell.lower() in ABSENT_WORDS)
