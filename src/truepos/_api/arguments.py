"""The types that `evaluate` and `compare` add to those of `_data.arguments`."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

from truepos._data.arguments import ByLabel, Column, Columns, Frame
from truepos._io.files import Files

if TYPE_CHECKING:
    from numpy.random import Generator
else:
    # NumPy loads its random numbers on first use, and few reports need them.
    Generator = object

Batch: TypeAlias = Frame | ByLabel[Column]
Data: TypeAlias = str | PathLike[str] | Files | Batch | Iterable[Batch | str | PathLike[str]]
Models: TypeAlias = Mapping[str, Columns] | Columns
Seed: TypeAlias = int | Generator | None
