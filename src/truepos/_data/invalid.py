"""Predictions that are empty or no class."""

from __future__ import annotations

from dataclasses import replace
from heapq import nsmallest

from truepos._data.meanings import Meanings
from truepos._data.profile import DataProfile
from truepos._data.task import Task
from truepos._message import Message

_EXAMPLES = 4


def answered(profile: DataProfile, meanings: Meanings) -> DataProfile:
    """Where answers may be invalid, they add no class."""
    if not meanings.invalid:
        return profile
    distinct = {
        role: own._replace(values={}) if role.name == "pred" else own
        for role, own in profile.distinct.items()
    }
    return replace(profile, distinct=distinct)


def with_invalid(task: Task, profile: DataProfile) -> Task:
    classes = set(task.labels)
    answers = (v for own in profile.keyed("pred").values() for v in own.values if v not in classes)
    # A cell that is empty, or holds several labels, is a tuple.
    shown = (", ".join(map(str, own)) if isinstance(own, tuple) else own for own in answers)
    examples = tuple(nsmallest(_EXAMPLES, shown, key=lambda own: (len(str(own)), str(own))))
    notes = (Message("invalid_answers", examples=examples),) * bool(examples)
    return replace(task, allows_invalid=True, invalid_answers=examples, notes=task.notes + notes)
