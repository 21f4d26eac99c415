"""Lets a function of an analysis run once, without the analysis importing it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class Cached:
    def once(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(self, *arguments)`, kept for as long as this object is."""
        key = (function, *arguments)
        if key not in self._results:
            self._results[key] = function(self, *arguments)
        return self._results[key]

    @cached_property
    def _results(self) -> dict[Hashable, Any]:
        return {}
