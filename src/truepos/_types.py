"""Type aliases that every layer shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = "NDArray[Any]"
# Names of the data's columns, or their values: a frame, a dict, a matrix or one column.
Columns: TypeAlias = "str | Sequence[str] | Mapping[str, ArrayLike] | ArrayLike"
Label: TypeAlias = bool | int | float | str
MissingPolicy: TypeAlias = Literal["raise", "drop"]
