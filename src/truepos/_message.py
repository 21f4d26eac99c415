"""What a result says beside its figures, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from truepos._types import Label


@dataclass(frozen=True, init=False)
class Message:
    """A finding, note or verdict as a code with values. `_report.sentences` words it.

    The values are plain and hashable: numbers, text, tuples and other messages.
    """

    code: str
    values: tuple[tuple[str, Any], ...]

    def __init__(self, code: str, /, **values: Any) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    def __getitem__(self, name: str) -> Any:
        return dict(self.values)[name]


class Classes(NamedTuple):
    """Classes that a message speaks of."""

    labels: tuple[Label, ...]
    # Whether it is the positive class; None for several classes, or if none is positive.
    positive: bool | None = None


# Text is shown as it is, unless it is a `Phrase` that the catalogue has.
Note: TypeAlias = Message | str
