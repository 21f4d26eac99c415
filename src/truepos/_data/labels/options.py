"""What the user said that the values of the columns mean."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from truepos._data.labels.classes import given_label
from truepos._data.labels.extraction import checked_pattern
from truepos._data.labels.spelling import number_in, plain_spelling, tidy
from truepos._data.plain import plain_label
from truepos._errors import InputError, listing, option, quote
from truepos._types import Label

ScoreType: TypeAlias = Literal["probability", "logit", "confidence", "reversed", "as_given"]
TaskName: TypeAlias = Literal["multiclass", "multilabel", "clustering", "spans"]
# The value of an empty cell, where an option gives it a meaning.
BLANK: Any = ()
_RESPELLING = ("ignore", "extract", "invalid", "rename", "ignore_case", "label_sep")


@dataclass(frozen=True)
class Meanings:
    """The options that say what values mean. A field is named as its argument, if it has one."""

    score_type: ScoreType | None = None
    ignore: tuple[Label, ...] = ()
    invalid: bool = False
    rename: tuple[tuple[Label, Label], ...] = ()
    # None where it was not said whether labels that differ only in case are one.
    ignore_case: bool | None = None
    label_sep: str | None = None
    task: TaskName | None = None
    # Whether `counts=False` says that each row is one case, whatever the table looks like.
    rows_are_cases: bool = False
    # Whether the data are files, whose cells are typed from their text, and so these labels too.
    from_files: bool = False
    # Whether a row with an empty truth is one that was not labelled, and still counts.
    reweights: bool = False
    extract: re.Pattern[str] | None = None
    # The words that a first reading showed to stand for no value, each with its column's role.
    absent_words: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def checked(cls, given: Mapping[str, Any], from_files: bool) -> Meanings:
        """The meanings that the arguments of `evaluate` or `compare` give."""
        _require_one_of("score_type", given, get_args(ScoreType))
        _require_one_of("invalid", given, ("wrong",))
        _require_one_of("task", given, get_args(TaskName))
        if not isinstance(ignore_case := given["ignore_case"], bool | np.bool_ | None):
            raise InputError(f"ignore_case is {quote(ignore_case)}. Give True or False.")
        if (sep := given["label_sep"]) is not None and not (isinstance(sep, str) and sep):
            raise InputError(
                f"{option('label_sep')} is {quote(sep)}. Give the text between two labels, "
                'such as "|".'
            )
        meanings = cls(
            given["score_type"],
            _ignored(given["ignore"]),
            given["invalid"] is not None or given.get("extract") is not None,
            _renamed(given["rename"]),
            None if ignore_case is None else bool(ignore_case),
            sep,
            given["task"],
            given["counts"] is False,
            from_files,
            given["missing"] == "reweight",
            checked_pattern(given.get("extract")),
        )
        clashes = {
            "clustering": ("extract", "invalid", "label_sep"),
            "multiclass": ("label_sep",),
            "multilabel": ("extract",),
            "spans": ("extract", "invalid", "ignore_case", "score_type"),
        }
        for name in clashes.get(meanings.task or "", ()):
            if getattr(meanings, name):
                raise InputError(
                    f"{option(name)} has no meaning with {option('task', meanings.task)}. "
                    "Leave one out."
                )
        if meanings.extract and meanings.label_sep:
            raise InputError(
                f"{option('extract')} finds one class in a reply, so {option('label_sep')} has no "
                "part. Leave one out."
            )
        return meanings

    @property
    def given(self) -> list[str]:
        """The options that need the rows themselves."""
        return [name for name in ("score_type", *_RESPELLING) if getattr(self, name)]

    @property
    def respells(self) -> bool:
        """Whether a cell may hold something other than a class in its final spelling."""
        by_task = self.task in ("multiclass", "spans")
        return by_task or any(getattr(self, name) for name in _RESPELLING)

    def key(self, value: Label) -> Label:
        """What a value shares with those that match it: `"-1"` and `"-1.0"` match -1."""
        if not isinstance(value, str):
            return value
        text = plain_spelling(tidy(value))
        if (number := number_in(text)) is not None and str(number).lower() == text:
            return number
        return text.casefold() if self.ignore_case else text

    def renamed(self, value: Label) -> Label:
        return self._new_names.get(self.key(value), value)

    def ignores(self, cell: Any) -> bool:
        """Whether a true cell is left out, under its old name or its new one."""
        if not self.ignore:
            return False
        if isinstance(cell, tuple):
            return all(map(self.ignores, cell)) if cell else "" in self.ignore
        return not self._ignored_keys.isdisjoint(map(self.key, (cell, self.renamed(cell))))

    @cached_property
    def _new_names(self) -> dict[Label, Label]:
        return {self.key(old): new for old, new in self.rename}

    @cached_property
    def _ignored_keys(self) -> set[Label]:
        return set(map(self.key, self.ignore))


def _require_one_of(name: str, given: Mapping[str, Any], allowed: tuple[str, ...]) -> None:
    if (value := given[name]) is not None and not (isinstance(value, str) and value in allowed):
        raise InputError(
            f"{option(name)} is {quote(value)}. Use {listing(allowed, last='or')}, or leave it out."
        )


def _ignored(given: Any) -> tuple[Label, ...]:
    """An empty cell is "", however it was named."""

    def label(value: Any) -> Label:
        empty = not isinstance(value, Iterable) and np.ndim(value) == 0 and _is_missing(value)
        return "" if empty else given_label(value, "ignore")

    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    several = several and getattr(given, "ndim", 1) > 0
    return tuple(map(label, given if several else [given]))


def _is_missing(value: Any) -> bool:
    try:
        return plain_label(value) is None
    except TypeError:
        return False


def _renamed(given: Any) -> tuple[tuple[Label, Label], ...]:
    if given is None:
        return ()
    if not isinstance(given, Mapping):
        raise InputError(
            f"rename is {quote(given)}. Give a dict from old names to new ones, such as "
            '{"LABEL_1": "spam"}.'
        )
    pairs = tuple((given_label(k, "rename"), given_label(v, "rename")) for k, v in given.items())
    for old, new in pairs:
        if new == "":
            raise InputError(
                f"{option('rename')} gives {quote(old)} no new name. Give one, or leave its rows "
                f"out with {option('ignore')}."
            )
    return pairs
