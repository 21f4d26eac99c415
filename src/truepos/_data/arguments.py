"""The types of the public functions' data arguments. The Python reference describes each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from truepos._types import Label

T = TypeVar("T")


class Frame(Protocol):
    """A table of pandas, Polars, Arrow or Dask, none of which need be installed."""

    @property
    def columns(self) -> Iterable[object]: ...


LabelLike: TypeAlias = Label | np.generic
# A mapping is invariant in its keys, so a narrower type would refuse dict[str, T] or dict[int, T].
ByLabel: TypeAlias = Mapping[Any, T]
Column: TypeAlias = ArrayLike | Sequence[object] | str
Columns: TypeAlias = Column | Frame | ByLabel[Column]
