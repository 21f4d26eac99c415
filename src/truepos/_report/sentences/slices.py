"""Findings about slices."""

from __future__ import annotations

from truepos._errors import quote
from truepos._report.language import _, ngettext
from truepos._report.sentences.registry import finding
from truepos._report.sentences.words import (
    paragraph,
    with_limits,
)
from truepos._types import Label
from truepos.metrics._registry import find


@finding
def slice_worse(
    column: str,
    label: Label,
    rows: int,
    key: str,
    figures: tuple[float, float, float],
    rest: float,
    slices: int,
) -> str:
    return paragraph(
        ngettext(
            "The model is clearly worse where {column} is {label} ({rows:,} row).",
            "The model is clearly worse where {column} is {label} ({rows:,} rows).",
            rows,
        ).format(column=column, label=quote(label), rows=rows),
        _(
            "{metric} is {value} there, against {rest:.3f} elsewhere: more than chance explains "
            "among {slices:,} slices."
        ).format(metric=_(find(key).title), value=with_limits(*figures), rest=rest, slices=slices),
    )


@finding
def more_slices_worse(slices: int) -> str:
    return ngettext(
        "{slices:,} more slice is clearly worse as well.",
        "{slices:,} more slices are clearly worse as well.",
        slices,
    ).format(slices=slices)
