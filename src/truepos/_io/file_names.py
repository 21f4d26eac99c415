"""Outputs are passed around, so they name files without folders. Errors name them as typed."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import PurePath
from typing import Any

from truepos._message import Message
from truepos._phrase import Phrase


def short_names(paths: Sequence[str]) -> dict[str, str]:
    """Each path's file name, with only as many folders as tell it from its namesakes."""
    namesakes: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        namesakes[PurePath(path).name].append(path)
    names: dict[str, str] = {}
    for name, group in namesakes.items():
        names |= zip(group, distinct_ends(group) if len(group) > 1 else [name], strict=True)
    return names


def distinct_ends(paths: Sequence[str]) -> list[str]:
    """The paths' last parts, as few as tell them apart, and no folder that they all are in."""
    whole = [PurePath(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links stay)
    shared = len(set.intersection(*(set(path.parents) for path in whole)))
    below = [path.parts[shared:] for path in whole]
    depth = next(
        depth for depth in count(1) if len({parts[-depth:] for parts in below}) == len(set(below))
    )
    return [PurePath(*parts[-depth:]).as_posix() for parts in below]


def with_short_names(value: Any, names: Mapping[str, str]) -> Any:
    """A path, or a phrase, message or tuple that holds paths, with the files' short names."""
    if isinstance(value, Message):
        return Message(value.code, **{k: with_short_names(v, names) for k, v in value.values})
    if isinstance(value, Phrase):
        values = {key: with_short_names(part, names) for key, part in value.values.items()}
        return Phrase(value.template, **values)
    if type(value) is tuple:
        return tuple(with_short_names(item, names) for item in value)
    return names.get(value, value) if isinstance(value, str) else value
