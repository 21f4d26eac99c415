"""A read-only mapping whose values are made on demand, and whose misses explain themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from truepos._errors import UnknownKeyError, listing, quote

K = TypeVar("K")
V = TypeVar("V")


class Lookup(Mapping[K, V], Generic[K, V]):
    def __init__(self, noun: str, keys: Sequence[K], make: Callable[[int], V]) -> None:
        self._noun, self._make = noun, make
        self._places = {key: place for place, key in enumerate(keys)}
        self._made: dict[int, V] = {}

    def _place(self, key: K) -> int:
        if key not in self._places:
            raise UnknownKeyError(
                f"There is no {self._noun} {quote(key)}. There are: {listing(list(self), 12)}."
            )
        return self._places[key]

    def __getitem__(self, key: K) -> V:
        place = self._place(key)
        if place not in self._made:
            self._made[place] = self._make(place)
        return self._made[place]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[K]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<by {self._noun}: {listing(list(self), 12)}>"
