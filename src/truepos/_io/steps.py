"""Tells a progress bar of work that follows the reading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

# Called with what is being done, the steps so far, and how many there can be if that is known.
step_progress: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "step_progress", default=None
)


def steps(
    doing: str, items: Iterable[T], total: int | None, size: Callable[[T], int] = lambda item: 1
) -> Iterator[T]:
    report = step_progress.get() or (lambda doing, done, total: None)
    report(doing, done := 0, total)
    for item in items:
        yield item
        report(doing, done := done + size(item), total)


def a_pass(results: Iterator[T], chunks: int) -> Iterator[T]:
    """One pass over rows that are past memory."""
    return steps("Summarising", results, chunks) if chunks > 1 else results
