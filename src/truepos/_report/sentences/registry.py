"""Finds the words for a message. A writer is named for its code, and takes its values by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from truepos._message import Note
from truepos._report.language import _

Writer = TypeVar("Writer", bound=Callable[..., str])

_WRITERS: dict[str, Callable[..., str]] = {}
# These are public, unlike the codes of notes and verdicts.
FINDING_CODES: set[str] = set()


def wording(writer: Writer) -> Writer:
    """Registers the writer of a note or verdict."""
    if _WRITERS.setdefault(writer.__name__, writer) is not writer:
        raise ValueError(f"The code {writer.__name__} already has a sentence.")
    return writer


def finding(writer: Writer) -> Writer:
    """Registers the writer of a finding."""
    FINDING_CODES.add(writer.__name__)
    return wording(writer)


def sentence(message: Note) -> str:
    """The message in the current language."""
    if isinstance(message, str):
        return _(message)
    return _WRITERS[message.code](**dict(message.values))
