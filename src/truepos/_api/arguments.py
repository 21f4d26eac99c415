"""The types that the public calls add to those of `_data.arguments`."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from truepos._data.arguments import ByLabel, Column, Columns, Frame
from truepos._io.files import Files

if TYPE_CHECKING:
    from numpy.random import Generator
else:
    # NumPy loads its random numbers on first use, and few reports need them.
    Generator = object

Batch: TypeAlias = Frame | ByLabel[Column]
Data: TypeAlias = str | PathLike[str] | Files | Batch | Iterable[Batch | str | PathLike[str]]
Models: TypeAlias = ByLabel[Columns] | Column | Frame
# Its keys are metrics or their names; see ByLabel for why that is left unsaid.
Limits: TypeAlias = Mapping[Any, float]
Seed: TypeAlias = int | Generator | None
