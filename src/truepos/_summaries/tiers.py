"""Keeps a long run of additions from being quadratic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def tiered(
    parts: Iterable[T], size: Callable[[T], int], merge: Callable[[Sequence[T]], T]
) -> tuple[T, ...]:
    """Merges parts only once 16 are of like size."""
    tiers: dict[int, list[T]] = {}
    for part in parts:
        tiers.setdefault(size(part).bit_length() // 4, []).append(part)
    return tuple(
        part for tier in tiers.values() for part in (tier if len(tier) < 16 else [merge(tier)])
    )
